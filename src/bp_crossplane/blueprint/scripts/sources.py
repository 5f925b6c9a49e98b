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
        self._tree = ast.parse(self.text)
        compile(self._tree, "<script>", "exec")
        self._nodes = list(ast.walk(self._tree))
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
        self.constants = {it.value for it in self._nodes if isinstance(it, ast.Constant)}

    def line_of(self, name: str) -> int:
        uses = (it.lineno for it in self._nodes if isinstance(it, ast.Name) and it.id == name)
        return min(uses, default=1)

    @functools.cached_property
    def entry(self) -> str | None:
        """The name `build`, if `compose` is nothing but shared.core's `run(req, rsp, build)`."""
        found: dict[str, str] = {}
        for node in self._tree.body:
            match node:
                case ast.ImportFrom(module="shared.core"):
                    found |= {it.asname or it.name: it.name for it in node.names}
                case ast.FunctionDef(name="compose", decorator_list=[], args=arguments):
                    match node.body[1:] if ast.get_docstring(node) else node.body:
                        case [ast.Expr(ast.Call(ast.Name(run), [*given, ast.Name(build)], []))]:
                            names = [it.arg for it in arguments.args]
                            is_passed_on = [*map(ast.unparse, given)] == names
                            is_ours = found.get(run) == "run" and self._bindings(run) == 1
                            if is_passed_on and is_ours and self._bindings("compose") == 1:
                                return build
        return None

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

    def _bindings(self, name: str) -> int:
        count = 0
        for node in self._nodes:
            match node:
                case ast.Name(bound, ast.Store()) | ast.FunctionDef(bound):
                    count += bound == name
                case ast.alias():
                    count += (node.asname or node.name) == name
        return count


parse = functools.lru_cache(maxsize=256)(Source)


def _scopes(scope: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield scope
    for child in scope.get_children():
        yield from _scopes(child)


def _lines_of(node: ast.expr | ast.stmt) -> set[int]:
    return set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
