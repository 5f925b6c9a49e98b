"""Changes objects where their authors wrote them, and touches no other character."""

import dataclasses
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from bp_crossplane.manifests.documents import Document, parse_documents
from bp_crossplane.manifests.events import Source
from bp_crossplane.manifests.fields import Json
from bp_crossplane.manifests.findings import FindingsError
from bp_crossplane.manifests.positions import Node, root_of
from bp_crossplane.manifests.writer import dump

# All that YAML counts as the end of a line.
_LINE_END = re.compile("[\n\r\x85\u2028\u2029]")
_ANCHOR = re.compile(r"(&\S+\s+)?")

# From where to where, and the text to put there.
_Splice = tuple[int, int, str]


@dataclasses.dataclass(slots=True)
class _Span:
    """A value's place in the text. A collection ends where its last item does."""

    start: int
    end: int
    # Of a block collection's keys or dashes; None for anything else.
    indent: int | None = None
    children: dict[str | int, "_Span"] | None = None
    last_item_end: int | None = None


def with_changes(text: str, changes: Sequence[tuple[Document, Json]]) -> str:
    """Return a file's text with each document made into its new value.

    A new value may change scalars, add keys, and add items at the end of lists.
    """
    by_source: dict[Source, list[tuple[Document, Json]]] = defaultdict(list)
    for document, value in changes:
        assert document.source
        by_source[document.source].append((document, value))
    ended = text if text.endswith("\n") else text + "\n"
    line_starts = [0, *(match.end() for match in re.finditer("\n", ended))]
    splices = []
    for source, its_changes in by_source.items():
        start = ended.index(source.text, line_starts[source.first_line - 1])
        splices.append((start, start + len(source.text), _changed_source(source, its_changes)))
    changed = _spliced(ended, splices)
    return changed if text.endswith("\n") else changed.removesuffix("\n")


def _changed_source(source: Source, changes: list[tuple[Document, Json]]) -> str:
    """Edit one YAML document, then read it again: an anchor may have carried the edit further."""
    first = changes[0][0]
    wanted: Mapping[Any, Json] = {document.root: value for document, value in changes}
    try:
        root = _locate(source.text)
        splices: list[_Splice] = []
        for document, value in changes:
            node = root
            for step in document.root:
                node = (node.children or {})[step]
            splices += _splices(source.text, node, document.data, value)
        changed = _spliced(source.text, splices)
        before = parse_documents(source.text, first.file) if first.root else [first]
        expected = [wanted.get(each.root, each.data) for each in before]
        if [each.data for each in parse_documents(changed, first.file)] == expected:
            return changed
    except (LookupError, FindingsError, yaml.YAMLError):
        pass
    message = (
        "bp cannot change this claim without changing something else, as happens where an anchor "
        "shares its fields; write them out, or make the change yourself"
    )
    raise FindingsError([first.finding(("spec",), "edit", message)])


def _splices(text: str, node: _Span, old: Any, new: Any) -> Iterator[_Splice]:
    if isinstance(new, list) and node.children is not None:
        yield _addition(text, node, new[len(old) :])
    elif isinstance(new, dict) and node.children is not None:
        changed = {key: value for key, value in new.items() if key not in old or old[key] != value}
        for key in [key for key in changed if key in node.children]:
            child, value = node.children[key], changed.pop(key)
            if node.indent is not None and isinstance(value, list) and old[key] in (None, []):
                yield len(text[: child.start].rstrip(" ")), child.end, ""
                yield _lines_below(text, child, node.indent + 2, value)
            else:
                yield from _splices(text, child, old[key], value)
        # What came through a merge key is overridden by a key written after it.
        if changed:
            yield _addition(text, node, changed)
    else:
        yield _replacement(text, node, new)


def _replacement(text: str, node: _Span, new: Any) -> _Splice:
    anchor = _ANCHOR.match(text, node.start, node.end)
    start = anchor.end() if anchor else node.start
    written = text[start : node.end]
    is_word = isinstance(new, str) and new.isalpha() and dump(new) == f"{new}\n"
    if is_word and written[:1] != '"':
        replacement = f"'{new}'" if written[:1] == "'" else new
    else:
        replacement = json.dumps(new, ensure_ascii=False)
    # A key without a value has no space after its colon, and a block scalar owns its line end.
    space, line_end = "" if written else " ", "\n" if written.endswith("\n") else ""
    return start, node.end, space + replacement + line_end


def _addition(text: str, node: _Span, added: Any) -> _Splice:
    if node.indent is None:
        items = json.dumps(added, ensure_ascii=False)[1:-1]
        if node.last_item_end is None:
            return node.end - 1, node.end - 1, items
        return node.last_item_end, node.last_item_end, f", {items}"
    return _lines_below(text, node, node.indent, added)


def _lines_below(text: str, node: _Span, indent: int, added: Any) -> _Splice:
    end = text.index("\n", node.end - 1) + 1
    lines = dump(added).removesuffix("\n").split("\n")
    return end, end, "".join(f"{' ' * indent}{line}\n" for line in lines)


def _spliced(text: str, splices: list[_Splice]) -> str:
    """Apply splices. Those at one place keep their order, which is from the inside out."""
    pieces, position = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[0]):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


def _locate(text: str) -> _Span:
    line_starts = [0, *(match.end() for match in _LINE_END.finditer(text))]

    def offset(mark: Any) -> int:
        return int(line_starts[mark.line] + mark.column)

    def span_of(node: Node) -> _Span:
        span = _Span(offset(node.first.start_mark), offset(node.last.end_mark))
        if node.first is node.last:
            return span
        span.children = {key: span_of(item) for key, item in node.written.items()}
        span.last_item_end = max((item.end for item in span.children.values()), default=None)
        if span.last_item_end is not None and not node.first.flow_style:
            item = next(iter(node.written.values()))
            lead = offset((item.key or item.first).start_mark)
            lead = lead if item.key else text.rfind("-", 0, lead)
            span.indent, span.end = lead - text.rfind("\n", 0, lead) - 1, span.last_item_end
        return span

    # As YAML even if it is JSON, whose events have no columns.
    return span_of(root_of(Source(text, 1)))
