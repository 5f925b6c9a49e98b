"""Which names and texts may hold a secret. Every pattern here takes linear time."""

import re

_SENSITIVE_NAME = re.compile(
    r"^(string|binary)data$|user[-_]?data|cloud[-_]?init|passw|passphrase|token|secret|credential"
    r"|authorization|connection[-_]?string|[a-z_-]key$|(private|api|access|signing)[-_]?key"
    r"|^(pass|pwd|pin|auth|dsn|sig|signature)$",
    re.IGNORECASE,
)
# These name a Secret, count an LLM's tokens, or are public.
_HARMLESS_NAME = re.compile(r"Refs?$|[pP]ullSecrets?$|^(secretName|tokens|publicKey|topologyKey)$")
# A name that is given a value within a text: a flag, a header, a query or a connection string.
_NAME_IN_TEXT = re.compile(r"(?<![\w-])(?:--[\w-]++|[\w-]++(?=[\"']?[=:]))")
# Twenty letters and digits in a row, with some of each.
_TOKEN = re.compile(r"(?<![^\W_])(?=[^\W\d_]*+\d)(?=\d*+[^\W\d_])[^\W_]{20}")
_LOGIN = re.compile(r"(?<=://)(?!git@)[^/\s]*@")
_WEB_PATH = re.compile(r"(https?://[^/\s?#]*+)([^\s\"'`<>]*+)")
_HARMLESS_QUERY = re.compile(r"(?:(?:ref|version|timeout)=[^&]*+&?)*+")
_HIDDEN = "***"


def is_sensitive_name(name: str, *, is_valid: bool = True) -> bool:
    """Where a value is not valid, a secret may have been written in place of its reference."""
    return bool(_SENSITIVE_NAME.search(name)) and not (is_valid and _HARMLESS_NAME.search(name))


def is_sensitive_text(text: str) -> bool:
    """Text of several lines is some file's content, which can hold anything."""
    return (
        "\n" in text.rstrip("\n")
        or without_url_secrets(text) != text
        or any(map(is_sensitive_name, _NAME_IN_TEXT.findall(text)))
    )


def is_misplaced_text(key: str) -> bool:
    """Tell a mapping's key from a line of some script or file that has lost its indent."""
    return bool(re.search(r"[\s=@\"'`$]", key) or _TOKEN.search(key))


def without_url_secrets(text: str) -> str:
    """Hide each URL's login and query, and a path that holds a token, as a webhook's does."""
    if "://" not in text:
        return text

    def hide(url: re.Match[str]) -> str:
        path, mark, query = url[2].partition("?")
        shown = f"/{_HIDDEN}" if _TOKEN.search(path) else path
        return url[1] + shown + mark + (query if _HARMLESS_QUERY.fullmatch(query) else _HIDDEN)

    return _WEB_PATH.sub(hide, _LOGIN.sub(f"{_HIDDEN}@", text))
