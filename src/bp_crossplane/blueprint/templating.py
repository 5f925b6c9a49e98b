"""XRD and Composition sources, which are Jinja, to objects."""

import dataclasses
import functools
import posixpath
import re
import traceback
from pathlib import Path
from typing import Any

import jinja2

from bp_crossplane.blueprint.documents import Templated, template_line
from bp_crossplane.blueprint.places import COMPOSITIONS
from bp_crossplane.blueprint.scripts.running import compiled
from bp_crossplane.cache import recalled
from bp_crossplane.manifests import Document, FindingsError, parse_source
from bp_crossplane.workspace import Workspace, is_installed

# No YAML token starts with @, and the marks of Helm, Flux, GitHub and a shell pass through.
DIALECT: dict[str, Any] = {
    "variable_start_string": "@{",
    "variable_end_string": "}@",
    "block_start_string": "@%",
    "block_end_string": "%@",
    "comment_start_string": "@#",
    "comment_end_string": "#@",
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "keep_trailing_newline": True,
}


class _Environment(jinja2.Environment):
    def compile(self, source: Any, name: Any = None, filename: Any = None, *_: Any) -> Any:
        """Jinja's Python for a template is the same wherever the template's file is."""
        translate: Any = functools.partial(super().compile, source, name, filename, raw=True)
        return compiled(recalled((__name__, source, name), translate), filename, "exec")


class Templates:
    """The templates of a workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.files = workspace, workspace.files(COMPOSITIONS)
        self._environment = _Environment(loader=jinja2.FunctionLoader(self._load), **DIALECT)

    def render(self, template: str, name: str) -> Document:
        """Render the one object of a file. Its lines are those of the template, where known."""
        if template not in self.files:
            problem = "an API needs both an XRD and a Composition, each named *.yaml"
            raise self._workspace.missing(f"{COMPOSITIONS}/{template}", "blueprint", problem)
        path = self.files[template]
        file = self._workspace.display(path)
        try:
            text = self._environment.get_template(template).render(name=name)
        except FindingsError:  # A file could not be read.
            raise
        except Exception as error:  # An expression can raise anything.
            raise self._fault(error, path) from error
        try:
            documents = parse_source(text, file)
        except FindingsError as error:
            raise FindingsError(
                dataclasses.replace(it, line=template_line(it.line, text, path))
                for it in error.findings
            ) from error
        if len(documents) != 1:
            message = f"the template gives {len(documents)} objects; it must give exactly one"
            raise self._workspace.fault(path, "template", message)
        [parsed] = documents
        parsed.data.pop("shapes", None)
        return Templated(file, parsed.data, parsed.source, parsed.root, text=text, template=path)

    def _load(self, name: str) -> tuple[str, str, None] | None:
        path = self.files.get(posixpath.normpath(name))
        return (self._workspace.read_text(path), str(path), None) if path else None

    def _fault(self, error: Exception, path: Path) -> FindingsError:
        line, problem, advice = 1, str(error), "mend the template"
        for frame in traceback.extract_tb(error.__traceback__):
            # What one of our partials misses is for the workspace's own file to give.
            is_to_blame = is_installed(path) or not is_installed(Path(frame.filename))
            if Path(frame.filename) in self.files.values() and is_to_blame:
                path, line = Path(frame.filename), frame.lineno or 1
        if isinstance(error, jinja2.TemplateNotFound):
            problem = f"there is no template {error}"
            advice = self._workspace.advice_on_missing(f"{COMPOSITIONS}/{error.name}", advice)
        elif block := re.search(r"TemplateReference object' has no attribute '(\w+)", problem):
            problem, advice = f"there is no block {block[1]}", "add it"
        return self._workspace.fault(path, "template", f"{problem}; {advice}", line)
