"""What is wrong and where, and the forms in which that is printed."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from typing import Literal

from bp_crossplane.errors import InputError
from bp_crossplane.manifests.fields import Json
from bp_crossplane.manifests.secrets import without_url_secrets

Severity = Literal["error", "warning"]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&#$@!]")
_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})


@dataclasses.dataclass(frozen=True, order=True)
class Finding:
    """One fault. Findings sort by file, then line."""

    file: str
    line: int
    severity: Severity
    rule: str
    message: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", without_url_secrets(self.message))

    def __str__(self) -> str:
        # One finding is one line, so a name from a file cannot pose as another finding.
        return escape_controls(f"{self.file}:{self.line}: {self.severity}: {self.message}")

    def to_json(self) -> Json:
        return dataclasses.asdict(self)


class FindingsError(InputError):
    """Input that cannot be used, with every fault that was found in it."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        # As the only argument, the list lets the error cross to another process.
        super().__init__(self.findings)

    def __str__(self) -> str:
        return format_findings(self.findings)


def escape_controls(text: str) -> str:
    """Spell out what would break a line or steer a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_markdown(text: str) -> str:
    """Make text show as itself on one line of Markdown, table cells included."""
    return _MARKDOWN.sub(r"\\\g<0>", _CONTROL.sub(" ", text))


def format_findings(findings: Iterable[Finding], format: str = "text") -> str:
    """One line for each finding, as `text`, `github` workflow commands or a `markdown` list."""
    if format not in _FORMATS:
        raise InputError(f"unknown format {format!r}; use one of {', '.join(_FORMATS)}")
    return "\n".join(map(_FORMATS[format], findings))


def _workflow_command(finding: Finding) -> str:
    file, title = (text.translate(_GITHUB_PROPERTY) for text in (finding.file, finding.rule))
    message = finding.message.translate(_GITHUB_DATA)
    command = f"::{finding.severity} file={file},line={finding.line},title={title}::{message}"
    return escape_controls(command)


def _list_item(finding: Finding) -> str:
    file, message = escape_markdown(finding.file), escape_markdown(finding.message)
    return f"- **{finding.severity}** {file}:{finding.line}: {message}"


_FORMATS: dict[str, Callable[[Finding], str]] = {
    "text": str,
    "github": _workflow_command,
    "markdown": _list_item,
}
