"""XRD and Composition sources, which are Jinja, to objects."""

import dataclasses
import posixpath
import traceback
from pathlib import Path

import jinja2

from bp_crossplane.manifests import (
    Document,
    Finding,
    FindingsError,
    parse_documents,
    read_text,
)
from bp_crossplane.workspace import Workspace

COMPOSITIONS = "platform/crossplane/compositions"


class Templates:
    """The templates of a workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.files = workspace, workspace.files(COMPOSITIONS)
        # No YAML token starts with @, and Helm's, Flux's and a ResourceSet's marks pass through.
        self._environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            variable_start_string="@{",
            variable_end_string="}@",
            block_start_string="@%",
            block_end_string="%@",
            comment_start_string="@#",
            comment_end_string="#@",
            trim_blocks=True,
            keep_trailing_newline=True,
        )

    def render(self, template: str, name: str) -> Document:
        """Render the one object of a file. Its lines are those of the template, where known."""
        path = self.files.get(template, self._workspace.root / COMPOSITIONS / template)
        file = self._workspace.display(path)
        if template not in self.files:
            advice = self._workspace.advice_on_missing(
                f"{COMPOSITIONS}/{template}", "add this file"
            )
            message = f"an API needs both an XRD and a Composition; {advice}"
            raise FindingsError([Finding(file, 1, "error", "blueprint", message)])
        try:
            text = self._environment.get_template(template).render(name=name)
        except (jinja2.TemplateError, TypeError) as error:
            raise FindingsError([self._locate(error, file)]) from error
        try:
            documents = parse_documents(text, file)
        except FindingsError as error:
            found = [in_template(finding, text, path) for finding in error.findings]
            raise FindingsError(found) from error
        if len(documents) != 1:
            message = f"the template gives {len(documents)} objects; it must give exactly one"
            raise FindingsError([Finding(file, 1, "error", "template", message)])
        documents[0].data.pop("shapes", None)
        return _Rendered(file, documents[0].data, text=text, template=path, parsed=documents[0])

    def _load(self, name: str) -> tuple[str, str, None] | None:
        path = self.files.get(posixpath.normpath(name))
        if path is None:
            return None
        return read_text(path, self._workspace.display(path)), str(path), None

    def _locate(self, error: Exception, file: str) -> Finding:
        line = 1
        for frame in traceback.extract_tb(error.__traceback__):
            if Path(frame.filename) in self.files.values():
                file, line = self._workspace.display(Path(frame.filename)), frame.lineno or 1
        problem, advice = str(error), "mend the template"
        if isinstance(error, jinja2.TemplateNotFound):
            problem = f"there is no template {error}"
            advice = self._workspace.advice_on_missing(f"{COMPOSITIONS}/{error.name}", advice)
        return Finding(file, line, "error", "template", f"{problem}; {advice}")


def in_template(finding: Finding, text: str, template: Path) -> Finding:
    """Move a finding from a line of the rendered text to the template's line that reads alike."""
    return dataclasses.replace(finding, line=_template_line(finding.line, text, template))


def _template_line(line: int, text: str, template: Path) -> int:
    rendered = [each.strip() for each in text.splitlines()]
    source = [each.strip() for each in read_text(template).splitlines()]
    wanted = rendered[line - 1] if 0 < line <= len(rendered) else None
    matches = [index for index, each in enumerate(source) if each == wanted]

    def agreement(index: int) -> int:
        before = zip(reversed(source[:index]), reversed(rendered[: line - 1]), strict=False)
        return next((count for count, (a, b) in enumerate(before) if a != b), index)

    return max(matches, key=agreement) + 1 if matches else 1


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class _Rendered(Document):
    text: str = dataclasses.field(repr=False)
    template: Path
    parsed: Document = dataclasses.field(repr=False)

    def line(self, path: tuple[str | int, ...] = ()) -> int:
        return _template_line(self.parsed.line(path), self.text, self.template)
