"""Parser events to plain values, within the limits on nesting and alias expansion."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from bp_crossplane.manifests.events import (
    MAX_NESTING,
    ODD_SPACES,
    ParseError,
    Source,
    odd_space,
    too_deep,
)
from bp_crossplane.manifests.fields import Json, format_path
from bp_crossplane.manifests.findings import Finding
from bp_crossplane.manifests.scalars import ScalarError, key_text, resolve, resolve_tagged

MAX_ALIAS_VALUES = 500_000
_CHARACTERS_PER_VALUE = 32
_MAX_FINDINGS = 1000
_ODD_KEY = re.compile(f"[{ODD_SPACES}]")
_HIDDEN_DOCUMENT = (
    "a --- below follows a line end that is not LF or CRLF, so kubectl would drop the documents "
    "after it; save the file with LF"
)

NODE_EVENTS = (ScalarEvent, MappingStartEvent, SequenceStartEvent, AliasEvent)


def is_merge_key(event: Any) -> bool:
    return type(event) is ScalarEvent and event.value == "<<" and not event.style


class ValueReader:
    """Reads the documents of one file, which share a budget for aliases, and collects faults."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.findings: list[Finding] = []
        self.gave_up = False
        self._alias_budget = MAX_ALIAS_VALUES
        self._anchors: dict[str, Any] = {}
        self._events: Iterator[Any] = iter(())
        self._first_line = 1

    def read(self, source: Source) -> Any:
        """The document's value. None stands for an empty document, or one that cannot be read."""
        self._anchors, self._first_line = {}, source.first_line
        self._events = source.events()
        values: list[Any] = []
        try:
            for event in self._events:
                if isinstance(event, NODE_EVENTS):
                    if values:
                        raise ParseError(0, "syntax", _HIDDEN_DOCUMENT)
                    values.append(self._value(event, 0))
        except yaml.YAMLError as error:
            self.report(source.explain(error), source.first_line)
        except ParseError as error:
            self.report(error, source.first_line)
        else:
            return values[0] if values else None
        return None

    def report(self, error: ParseError, first_line: int = 1) -> None:
        line = first_line + error.line
        self.findings.append(Finding(self.file, line, "error", error.rule, str(error)))
        self.gave_up = error.rule == "limit" or len(self.findings) >= _MAX_FINDINGS

    def _fault(self, event: Any, rule: str, message: str) -> None:
        """Note a fault after which the document can still be read."""
        error = ParseError(event.start_mark.line, rule, message)
        if len(self.findings) + 1 >= _MAX_FINDINGS:
            raise error
        self.report(error, self._first_line)

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            if event.anchor in self._anchors:
                return self._expand(self._anchors[event.anchor], depth, event)
            message = "no complete anchor of this name comes earlier in the document"
            self._fault(event, "alias", f"{message}; define it, or quote text that starts with *")
            return {}
        value: Any
        if kind is ScalarEvent:
            value = self._scalar(event)
        elif depth >= MAX_NESTING:
            raise too_deep(event.start_mark.line)
        elif kind is MappingStartEvent:
            value = self._mapping(depth + 1)
        else:
            value = self._sequence(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _scalar(self, event: Any) -> Any:
        try:
            if event.tag:
                return resolve_tagged(event.value, event.tag)
            return event.value if event.style else resolve(event.value)
        except ScalarError as error:
            self._fault(event, "syntax", str(error))
            return event.value

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := next(self._events)) is not SequenceEndEvent:
            items.append(self._value(event, depth))
        return items

    def _mapping(self, depth: int) -> Json:
        mapping: Json = {}
        written: dict[str, Any] = {}
        events, read = self._events, self._value
        while type(event := next(events)) is not MappingEndEvent:
            key, value = read(event, depth), read(next(events), depth)
            if key == "<<" and is_merge_key(event):
                self._merge(mapping, value, event)
                continue
            if type(key) is not str:
                try:
                    key = key_text(key)
                except ScalarError as error:
                    self._fault(event, "syntax", str(error))
                    continue
            if not key.isascii() and not getattr(event, "style", "") and _ODD_KEY.match(key):
                self._fault(event, "syntax", odd_space(key[0]))
            if key in written:
                first = self._first_line + written[key].start_mark.line
                message = f"the key {format_path((key[:100],))} is already set on line {first}"
                fix = "remove one, or put --- between two objects"
                self._fault(event, "duplicate-key", f"{message}; {fix}")
            else:
                written[key] = event
            mapping[key] = value
        return mapping

    def _merge(self, mapping: Json, value: Any, event: Any) -> None:
        # As in Go, a merge overrides the keys above it, and earlier mappings of a list win.
        for merged in reversed(value) if isinstance(value, list) else [value]:
            if isinstance(merged, dict):
                mapping.update(merged)
            else:
                message = "<< merges only mappings; give it a mapping's alias, or a list of them"
                self._fault(event, "alias", message)

    def _expand(self, value: Any, depth: int, alias: Any) -> Any:
        """Copy an anchor's value, so that changing one place never changes another."""
        self._alias_budget -= 1 + (len(value) // _CHARACTERS_PER_VALUE if type(value) is str else 0)
        if self._alias_budget < 0:
            message = f"aliases expand to more than the limit of {MAX_ALIAS_VALUES:,} values"
            raise ParseError(alias.start_mark.line, "limit", f"{message}; use fewer aliases")
        if not isinstance(value, dict | list):
            return value
        if depth >= MAX_NESTING:
            raise too_deep(alias.start_mark.line)
        if isinstance(value, list):
            return [self._expand(item, depth + 1, alias) for item in value]
        return {
            self._expand(key, depth, alias): self._expand(item, depth + 1, alias)
            for key, item in value.items()
        }
