"""Objects that bp makes from a source, whose findings lead back to that source's lines."""

import dataclasses
from pathlib import Path

from bp_crossplane.manifests import Document, FieldPath, read_text


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class Templated(Document):
    """An XRD or a Composition, with the text that its template gave."""

    text: str = dataclasses.field(repr=False)
    template: Path

    def line(self, path: FieldPath = ()) -> int:
        return template_line(Document.line(self, path), self.text, self.template)


class Generated(Document):
    """An offering's XRD or Composition. `root` is its definition, which has its spec's fields."""

    __slots__ = ()

    def line(self, path: FieldPath = ()) -> int:
        return super().line(path[1:])


def template_line(line: int, text: str, template: Path) -> int:
    """Find a line of the rendered text in its template: the same words, after the most alike."""
    rendered = [each.strip() for each in text.splitlines()]
    source = [each.strip() for each in read_text(template).splitlines()]
    wanted = rendered[line - 1] if 0 < line <= len(rendered) else None
    matches = [index for index, each in enumerate(source) if each == wanted]

    def agreement(index: int) -> int:
        before = zip(reversed(source[:index]), reversed(rendered[: line - 1]), strict=False)
        return next((count for count, (a, b) in enumerate(before) if a != b), index)

    return max(matches, key=agreement) + 1 if matches else 1
