"""An ID may hold any character, and an object's name may not."""

import hashlib
import re

_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DERIVED = re.compile(r"osb-[0-9a-f]{32}")
# A UUID has 36 characters. Offerings add to the name, to make a namespace or a Helm release.
_LONGEST_KEPT = 40


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def names_of(identifier: str) -> list[str]:
    """Return the name that a new object gets, and then any that VSHN's broker would have given."""
    derived = f"osb-{digest(identifier)}"
    is_name = len(identifier) <= 63 and re.fullmatch(rf"{_LABEL}(?:\.{_LABEL})*", identifier)
    if not is_name or _DERIVED.fullmatch(identifier):
        return [derived]
    is_handy = len(identifier) <= _LONGEST_KEPT and "." not in identifier
    return [identifier] if is_handy else [derived, identifier]


def is_label_value(text: str) -> bool:
    return len(text) <= 63 and bool(
        re.fullmatch(r"[a-zA-Z0-9]([-\w.]*[a-zA-Z0-9])?", text, re.ASCII)
    )
