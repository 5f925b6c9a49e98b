"""What the build reads from one Python file, without running it."""

import ast
import builtins
import dataclasses
import functools
import symtable
from collections.abc import Iterator
from typing import Any

from bp_crossplane.cache import kept

# A statement's line, the modules that it names, and the names that it takes from them.
Import = tuple[int, list[str], list[str]]


@dataclasses.dataclass(frozen=True)
class Source:
    """A parsed file."""

    text: str
    # The text with comment lines and docstrings blanked. Lines keep their numbers.
    terse: str
    # Its global names: those that it binds, and those that it only uses, with their first lines.
    bound: set[str]
    unbound: dict[str, int]
    imports: list[Import]
    constants: set[object]

    @property
    def has_star(self) -> bool:
        return any("*" in names for _, _, names in self.imports)


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Source:
    """Raises SyntaxError."""
    text = text.replace("\r", "\n").rstrip("\n") + "\n"
    return Source(text, **_facts(text))


@kept
def _facts(text: str) -> dict[str, Any]:
    compile(text, "<script>", "exec")
    nodes = list(ast.walk(ast.parse(text)))
    top = symtable.symtable(text, "<script>", "exec")
    symbols = [
        symbol
        for scope in _scopes(top)
        for symbol in scope.get_symbols()
        if scope is top or symbol.is_global()
    ]
    bound = {it.get_name() for it in symbols if it.is_assigned() or it.is_imported()}
    unbound = {it.get_name() for it in symbols} - bound - vars(builtins).keys()
    return {
        "terse": _terse(text, nodes),
        "bound": bound,
        "unbound": {name: _first_use(name, nodes) for name in unbound},
        "imports": [_import(it) for it in nodes if isinstance(it, ast.Import | ast.ImportFrom)],
        "constants": {it.value for it in nodes if isinstance(it, ast.Constant)},
    }


def _first_use(name: str, nodes: list[ast.AST]) -> int:
    return min((it.lineno for it in nodes if isinstance(it, ast.Name) and it.id == name), default=1)


def _import(node: ast.Import | ast.ImportFrom) -> Import:
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.Import):
        return node.lineno, names, []
    return node.lineno, ["." * node.level + (node.module or "")], names


def _terse(text: str, nodes: list[ast.AST]) -> str:
    lines = dict(enumerate(text.split("\n"), 1))
    idle = {number for number, line in lines.items() if line.lstrip().startswith("#")}
    docstrings: set[int] = set()
    for node in nodes:
        if isinstance(node, ast.Constant | ast.JoinedStr):
            idle -= _lines_of(node)
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            is_documented = len(node.body) > 1 and ast.get_docstring(node, clean=False)
            if is_documented and node.body[1].lineno not in _lines_of(node.body[0]):
                docstrings |= _lines_of(node.body[0])
    idle |= docstrings
    return "\n".join("" if number in idle else line for number, line in lines.items())


def _scopes(scope: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield scope
    for child in scope.get_children():
        yield from _scopes(child)


def _lines_of(node: ast.expr | ast.stmt) -> set[int]:
    return set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
