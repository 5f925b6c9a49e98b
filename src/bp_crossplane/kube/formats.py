"""The string formats that the API server checks.

Imitates kube-openapi's strfmt. Known differences: `email`, `hostname` and `duration` cover the
usual forms only, and formats of no use in infrastructure (ISBN, credit card, colours) always pass.
"""

import datetime
import re
from collections.abc import Callable

from bp_crossplane.kube.network import parse_cidr, parse_ip, parse_url

DNS_LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = re.compile(rf"{DNS_LABEL}(?:\.{DNS_LABEL})*")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME = re.compile(
    r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](.[0-9]+)?(z|[+-][0-9]{2}:[0-9]{2})", re.IGNORECASE
)
_DURATION_PART = re.compile(
    r"(?<![0-9])([0-9]++\.?[0-9]*+|\.[0-9]++) *+(ns|us|\u00b5s|ms|s|m|h|d|w)[a-z]*"
)
_SECONDS = {"ns": 1e-9, "us": 1e-6, "\u00b5s": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SECONDS |= {"d": 86400, "w": 604800}
_ALNUM = r"[^\W_]"
_HEX = "[0-9a-fA-F]"


def is_subdomain(text: str) -> bool:
    return len(text) <= 253 and bool(_SUBDOMAIN.fullmatch(text))


def is_dns_label(text: str) -> bool:
    return len(text) <= 63 and "." not in text and is_subdomain(text)


def parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    """A test for the texts that a parser takes."""

    def test(text: str) -> bool:
        try:
            parse(text)
        except ValueError:
            return False
        return True

    return test


def parse_duration(text: str) -> datetime.timedelta:
    parts = _DURATION_PART.findall(text)
    if not parts and text != "0":
        raise ValueError("not a duration")
    seconds = sum(float(count) * _SECONDS[unit] for count, unit in parts)
    return datetime.timedelta(seconds=min(seconds, 1e11) * (-1 if text[0] == "-" else 1))


def _is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text)) and parses(datetime.date.fromisoformat)(text)


def _is_date_time(text: str) -> bool:
    date, _, time = text.lower().partition("t")
    return _is_date(date) and bool(_TIME.fullmatch(time))


def _without_leading_zeros(text: str) -> str:
    """The formats ipv4 and cidr, unlike CEL, still take leading zeros."""
    return _unmapped(re.sub(r"(?<![0-9a-fA-F])0+(?=[0-9a-fA-F])", "", text))


def _unmapped(text: str) -> str:
    """Formats, unlike CEL, take an IPv4 address that is mapped into IPv6."""
    return re.sub("^::ffff:", "::fffe:", text, flags=re.IGNORECASE)


def _is_hostname(text: str) -> bool:
    if len(text.encode()) > 255 or any(len(label.encode()) > 63 for label in text.split(".")):
        return False
    dotted = rf"({_ALNUM}((-|{_ALNUM})*{_ALNUM})?\.)+[^\W\d_]{{2,}}"
    return bool(re.fullmatch(rf"{_ALNUM}-?{_ALNUM}*|{dotted}", text))


def _matches(pattern: str) -> Callable[[str], bool]:
    return lambda text: bool(re.fullmatch(pattern, text))


def _uuid(version: str, variant: str) -> tuple[Callable[[str], bool], str]:
    groups = (f"{_HEX}{{8}}", f"{_HEX}{{4}}", f"{version}{_HEX}{{3}}", f"{variant}{_HEX}{{3}}")
    return _matches("-?".join((*groups, f"{_HEX}{{12}}"))), "a UUID"


_is_ip = parses(parse_ip)
_MAC = "|".join(
    f"{_HEX}{{{digits}}}(?:{separator}{_HEX}{{{digits}}}){{{octets * 2 // digits - 1}}}"
    for separator, digits in ((":", 2), ("-", 2), (r"\.", 4))
    for octets in (6, 8, 20)
)
_BASE64 = "[A-Za-z0-9+/]"

# By the format's name without dashes: its test, and what a message calls it.
FORMATS: dict[str, tuple[Callable[[str], bool], str]] = {
    "date": (_is_date, "a date such as 2030-01-31"),
    "datetime": (_is_date_time, "a time such as 2030-01-31T12:00:00Z"),
    "duration": (parses(parse_duration), "a duration such as 1h30m"),
    "byte": (_matches(f"({_BASE64}{{4}})*{_BASE64}{{2}}(==|{_BASE64}=|{_BASE64}{{2}})"), "base64"),
    "ipv4": (lambda text: "." in text and _is_ip(_without_leading_zeros(text)), "an IPv4 address"),
    "ipv6": (lambda text: ":" in text and _is_ip(_unmapped(text)), "an IPv6 address"),
    "cidr": (
        lambda text: parses(parse_cidr)(_without_leading_zeros(text)),
        "a range such as 10.0.0.0/16",
    ),
    "mac": (_matches(_MAC), "a MAC address"),
    "hostname": (_is_hostname, "a host name"),
    "uri": (parses(parse_url), "an absolute URL"),
    "email": (_matches(r"[^@\s<>]+@[^@\s<>]+|[^@<>]*<[^@\s<>]+@[^@\s<>]+>"), "an email address"),
    "uuid": _uuid(_HEX, _HEX),
    "uuid3": _uuid("3", _HEX),
    "uuid4": _uuid("4", "[89abAB]"),
    "uuid5": _uuid("5", "[89abAB]"),
}
