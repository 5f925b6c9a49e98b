"""One document's text as a stream of parser events, whether it is YAML or JSON.

Working on events keeps libyaml from recursing, so no nesting can overflow its stack.
"""

import dataclasses
import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import yaml

MAX_NESTING = 100

ODD_SPACES = "\u00a0\u2000-\u200b\u202f\u2060\u3000"

_PASTED = re.compile(rf" *+(?:- ?)?(?:[\w./-]++:)?([{ODD_SPACES}])")
_SEPARATOR = re.compile(r"^---(.*)\n", re.MULTILINE)
_JSON_START = re.compile(r"\s*\{")
_JSON_SPACE = re.compile(r"[ \t\r\n]*")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]\n]|[^\s,:{}\[\]]+')
_SURROGATE = re.compile("[\ud800-\udfff]")


class ParseError(Exception):
    """A fault that ends the reading of a document. `line` counts from 0 within that document."""

    def __init__(self, line: int, rule: str, message: str) -> None:
        super().__init__(message)
        self.line, self.rule = line, rule


def odd_space(character: str) -> str:
    """Explain a character that looks like a space or like nothing, and that YAML takes for text."""
    name = f"{unicodedata.name(character).lower()} (U+{ord(character):04X})"
    return f"this line has a {name}, as pasted text does; type it again, with plain spaces"


def too_deep(line: int) -> ParseError:
    message = f"values nest deeper than the limit of {MAX_NESTING} levels; flatten them"
    return ParseError(line, "limit", message)


@dataclasses.dataclass(frozen=True, slots=True)
class Source:
    """The text of one document, and the line of its file on which that text starts."""

    text: str
    first_line: int
    is_json: bool = False

    def events(self) -> Iterator[Any]:
        if self.is_json:
            return _json_events(self.text)
        return iter(yaml.CSafeLoader(self.text).get_event, None)

    def explain(self, error: yaml.YAMLError) -> ParseError:
        """Put libyaml's complaint in words that give the fix, without quoting the file."""
        if isinstance(error, yaml.reader.ReaderError):
            line = self.text.encode()[: error.position].count(b"\n")
            message = "this line has a control character; remove it, or escape it in double quotes"
            return ParseError(line, "syntax", message)
        assert isinstance(error, yaml.MarkedYAMLError) and error.problem_mark
        lines = self.text.split("\n")
        line, problem = error.problem_mark.line, str(error.problem)
        if "nesting depth" in problem:
            return too_deep(line)  # Newer libyaml looks ahead, and has a limit of its own.
        here = lines[line] if line < len(lines) else ""
        if "tab character" in problem or here[error.problem_mark.column :].startswith("\t"):
            return ParseError(line, "tab", "YAML does not allow a tab here; indent with spaces")
        if here.lstrip().startswith(("```", "~~~")):
            return ParseError(line, "syntax", "this is a Markdown code fence; remove the line")
        # libyaml notices such a key only on one of the next lines.
        first = error.context_mark.line if error.context_mark else line
        for number in sorted({first, *range(max(line - 2, 0), min(line + 1, len(lines)))}):
            if number < len(lines) and (found := _PASTED.match(lines[number])):
                return ParseError(number, "syntax", odd_space(found[1]))
        # An unclosed quote or bracket, or a key without a colon, is noticed only further on.
        if error.context_mark and (line >= len(lines) - 1 or "expected ':'" in problem):
            line = error.context_mark.line
        line = min(line, len(lines) - 2)
        context = f" {error.context}" if error.context else ""
        fix = "check the indentation and brackets, and quote text that has special characters"
        return ParseError(line, "syntax", f"not valid YAML: {problem}{context}; {fix}")


def split(text: str) -> Iterator[Source | ParseError]:
    """Cut a file into documents as kubectl does, so that a fault in one spares the others."""
    if _JSON_START.match(text) and (sources := _split_json(text)):
        yield from sources
        return
    if not text.endswith("\n"):
        text += "\n"
    start, line = 0, 1
    for separator in _SEPARATOR.finditer(text):
        yield Source(text[start : separator.start()], line)
        line += text.count("\n", start, separator.end())
        start = separator.end()
        if separator[1].strip()[:1] not in ("", "#"):
            message = "only a comment may follow --- on its line; move the rest to the next line"
            yield ParseError(line - 2, "syntax", message)
    yield Source(text[start:], line)


def _split_json(text: str) -> list[Source]:
    """The values of a JSON stream, or nothing if the text has to be read as YAML."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    sources, start, line = [], 0, 1
    while (space := _JSON_SPACE.match(text, start)) and space.end() < len(text):
        try:
            _, end = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError):
            return []
        sources.append(Source(text[start:end], line, is_json=True))
        line += text.count("\n", start, end)
        start = end
    return sources


def _json_events(text: str) -> Iterator[yaml.Event]:
    """Events for valid JSON, some of which libyaml would refuse: surrogate pairs, long keys."""
    mark = yaml.Mark("", 0, 0, 0, None, 0)
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            mark = yaml.Mark("", 0, mark.line + 1, 0, None, 0)
        elif token == "{":
            yield yaml.MappingStartEvent(None, None, True, mark)
        elif token == "[":
            yield yaml.SequenceStartEvent(None, None, True, mark)
        elif token == "}":
            yield yaml.MappingEndEvent(mark)
        elif token == "]":
            yield yaml.SequenceEndEvent(mark)
        elif token[0] == '"':
            value = _SURROGATE.sub("\ufffd", json.loads(token))
            yield yaml.ScalarEvent(None, None, (False, True), value, mark, style='"')
        else:
            yield yaml.ScalarEvent(None, None, (True, False), token, mark)
