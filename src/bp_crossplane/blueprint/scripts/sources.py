"""What the build reads from one Python file, without running it."""

import ast
import builtins
import functools
import symtable
from collections.abc import Iterator


class Source:
    """A parsed file. Raises SyntaxError."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\r", "\n").rstrip("\n") + "\n"
        compile(self.text, "<script>", "exec")
        self._nodes = list(ast.walk(ast.parse(self.text)))
        top = symtable.symtable(self.text, "<script>", "exec")
        symbols = [
            symbol
            for scope in _scopes(top)
            for symbol in scope.get_symbols()
            if scope is top or symbol.is_global()
        ]
        # Its global names: those that it binds, and those that it only uses.
        self.bound = {it.get_name() for it in symbols if it.is_assigned() or it.is_imported()}
        self.unbound = {it.get_name() for it in symbols} - self.bound - vars(builtins).keys()
        self.imports = [it for it in self._nodes if isinstance(it, ast.Import | ast.ImportFrom)]
        self.has_star = any(alias.name == "*" for it in self.imports for alias in it.names)
        self.constants = {it.value for it in self._nodes if isinstance(it, ast.Constant)}

    def line_of(self, name: str) -> int:
        uses = (it.lineno for it in self._nodes if isinstance(it, ast.Name) and it.id == name)
        return min(uses, default=1)

    @functools.cached_property
    def terse(self) -> str:
        """The text with comment lines and docstrings blanked. Lines keep their numbers."""
        lines = dict(enumerate(self.text.split("\n"), 1))
        idle = {number for number, line in lines.items() if line.lstrip().startswith("#")}
        docstrings: set[int] = set()
        for node in self._nodes:
            if isinstance(node, ast.Constant | ast.JoinedStr):
                idle -= _lines_of(node)
            elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                is_documented = len(node.body) > 1 and ast.get_docstring(node, clean=False)
                if is_documented and node.body[1].lineno not in _lines_of(node.body[0]):
                    docstrings |= _lines_of(node.body[0])
        idle |= docstrings
        return "\n".join("" if number in idle else line for number, line in lines.items())


parse = functools.lru_cache(maxsize=256)(Source)


def _scopes(scope: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield scope
    for child in scope.get_children():
        yield from _scopes(child)


def _lines_of(node: ast.expr | ast.stmt) -> set[int]:
    return set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
