"""Where each value of a document is written.

Documents are parsed again for this, since few ever have a finding or an edit.
"""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

from yaml import AliasEvent, CollectionEndEvent, MappingStartEvent, ScalarEvent

from bp_crossplane.manifests.events import Source
from bp_crossplane.manifests.fields import FieldPath
from bp_crossplane.manifests.scalars import key_text, resolve
from bp_crossplane.manifests.values import NODE_EVENTS, is_merge_key


@dataclasses.dataclass(slots=True)
class Node:
    """A value, by the parser events that begin and end it."""

    first: Any
    last: Any
    # The event of its key, if it is in a mapping.
    key: Any = None
    # The items that are written inside it.
    written: dict[str | int, "Node"] = dataclasses.field(default_factory=dict)
    # The items that it has, with those that aliases and merge keys bring.
    children: dict[str | int, "Node"] = dataclasses.field(default_factory=dict)


def line_of(source: Source, path: FieldPath) -> int:
    """The line of the deepest part of the path that a well-formed document has."""
    node = root_of(source)
    for step in path:
        if step not in node.children:
            break
        node = node.children[step]
    return source.first_line + int((node.key or node.first).start_mark.line)


@functools.lru_cache(maxsize=32)
def root_of(source: Source) -> Node:
    events = source.events()
    return _node(next(event for event in events if isinstance(event, NODE_EVENTS)), events, {})


def _node(first: Any, events: Iterator[Any], anchors: dict[str, Node]) -> Node:
    if isinstance(first, AliasEvent):
        return Node(first, first, children=anchors[str(first.anchor)].children)
    node = Node(first, first)
    if not isinstance(first, ScalarEvent):
        while not isinstance(event := next(events), CollectionEndEvent):
            item = _node(event, events, anchors)
            if isinstance(first, MappingStartEvent):
                _add_entry(node, event, _node(next(events), events, anchors))
            else:
                node.written[len(node.written)] = node.children[len(node.children)] = item
        node.last = event
    if first.anchor:
        anchors[first.anchor] = node
    return node


def _add_entry(mapping: Node, key: Any, value: Node) -> None:
    value.key = key
    if is_merge_key(key):
        for merged in reversed(value.children.values()) if 0 in value.children else [value]:
            mapping.children.update(merged.children)
    elif isinstance(key, ScalarEvent):
        name = key.value if key.style or key.tag else resolve(key.value)
        text = name if isinstance(name, str) else key_text(name)
        mapping.written[text] = mapping.children[text] = value
        return
    # No path leads to such an entry, but it takes up room in the text.
    mapping.written[len(mapping.written)] = value
