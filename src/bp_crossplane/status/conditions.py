"""Reads an object's conditions, and makes a controller's words fit to be shown."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from bp_crossplane.manifests import Json, field, leaves, mappings_at, text_at
from bp_crossplane.manifests.secrets import is_sensitive_name, without_url_secrets

LONGEST_MESSAGE = 2000
# Colour codes, the frame round Terraform's errors, and whatever else could steer a terminal.
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|[╷│╵\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A UUID, or twenty letters and digits in a row with some of each.
_TOKEN = re.compile(r"[0-9a-f]{8}-[-0-9a-f]{27}|\b(?=\w*\d)(?=\w*[a-zA-Z])[a-zA-Z0-9]{20,}\b")
# A word, and the escape that may stand before it in quoted text.
_WORD = re.compile(r"((?:\\[nrt]|\\u[0-9a-f]{4})*+)(\w+)")


class Condition(NamedTuple):
    """All is empty for one that the object lacks."""

    status: str = ""
    reason: str = ""
    message: str = ""
    # Whether it speaks of an earlier spec.
    is_stale: bool = False

    @property
    def holds(self) -> bool:
        return self.status == "True" and not self.is_stale

    @property
    def fails(self) -> bool:
        return self.status == "False"


def condition(obj: Json | None, name: str) -> Condition:
    for each in mappings_at(obj, "status", "conditions"):
        if each.get("type") == name:
            is_stale = each.get("observedGeneration") not in (
                None,
                field(obj, "metadata", "generation"),
            )
            return Condition(
                text_at(each, "status"), text_at(each, "reason"), text_at(each, "message"), is_stale
            )
    return Condition()


def printable(text: str) -> str:
    """Put a text on one line, without a URL's login."""
    line = without_url_secrets(" ".join(_DECORATION.sub(" ", text).split()))
    return line if len(line) <= LONGEST_MESSAGE else f"{line[:LONGEST_MESSAGE]}..."


def provider_words(resource: Json, message: str) -> str:
    """Quote a managed resource's error, which no script has cleared of secrets."""
    if "╷" in message:  # Terraform's progress comes before its errors.
        message = message[message.index("╷") :]
    secrets = texts_in(resource, is_sensitive_name)
    long_words = [word for text in secrets for word in _words(text) if len(word) >= 4]
    line = without_secrets(_DECORATION.sub(" ", message), [*secrets, *long_words])
    return printable(_TOKEN.sub("***", line))


def texts_in(resource: Json, is_wanted: Callable[[str], bool]) -> list[str]:
    """Return the texts that a managed resource has below fields with a wanted name."""
    return [
        value
        for path, value in leaves(field(resource, "spec", "forProvider"))
        if isinstance(value, str) and any(is_wanted(str(step)) for step in path)
    ]


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """Hide any two words that follow each other in a secret, and a secret of one word.

    It goes by words, since an error may quote only a part, or quote it with escapes.
    """
    split = list(map(_words, secrets))
    alone = {words[0] for words in split if len(words) == 1}
    pairs = {pair for words in split for pair in pairwise(words)}
    found = list(_WORD.finditer(text))
    hidden = {each.start() for each in found if each[2] in alone}
    hidden |= {it.start() for a, b in pairwise(found) if (a[2], b[2]) in pairs for it in (a, b)}
    return _WORD.sub(lambda each: f"{each[1]}***" if each.start() in hidden else each[0], text)


def _words(text: str) -> list[str]:
    return [word for _, word in _WORD.findall(text)]
