"""Addresses, ranges and URLs as Kubernetes' CEL library parses them.

Each parser raises ValueError without the text it was given, which may be a secret.
"""

import functools
import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

_PREFIX_LENGTH = re.compile(r"0|[1-9][0-9]{0,2}")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_AUTHORITY = re.compile(
    r"([\w.~!$&'()*+,;=:%@-]*@)?(\[[^\]]*\]|([\w.~!$&'()*+,;=:<>\"-]|[^\x00-\x7f]|%[89A-Fa-f].|%25)*)"
    r"(:[0-9]*)?"
)


# An address and a prefix length. The address may have host bits; an IP is a range of one.
Range = ipaddress.IPv4Interface | ipaddress.IPv6Interface


def contains(outer: Range, inner: Range) -> bool:
    return outer.network.prefixlen <= inner.network.prefixlen and inner in outer.network


@functools.lru_cache(maxsize=8192)
def parse_ip(text: str) -> Range:
    """No zone, no leading zeros, and no IPv4 address mapped into IPv6."""
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        raise ValueError("not an IP address") from None
    if "%" in text or getattr(address, "ipv4_mapped", None) is not None:
        raise ValueError("not a plain IP address")
    return ipaddress.ip_interface(address)


@functools.lru_cache(maxsize=8192)
def parse_cidr(text: str) -> Range:
    address, _, length = text.rpartition("/")
    if not _PREFIX_LENGTH.fullmatch(length) or int(length) > parse_ip(address).max_prefixlen:
        raise ValueError("not a range in CIDR form")
    return ipaddress.ip_interface(text)


def parse_url(text: str) -> SplitResult:
    """An absolute URL or an absolute path, like Go's ParseRequestURI."""
    scheme = _SCHEME.match(text)
    if re.search(r"[\x00-\x1f\x7f]", text) or not (scheme or text.startswith("/") or text == "*"):
        raise ValueError("not a URL")
    rest = text[scheme.end() if scheme else 0 :].partition("?")[0]
    if rest.startswith("/") and _BAD_ESCAPE.search(rest):
        raise ValueError("not a URL")
    if scheme and rest.startswith("//"):
        authority = rest[2:].partition("/")[0]
        _, colon, port = authority.rpartition("@")[2].rpartition("]")[2].rpartition(":")
        if not _AUTHORITY.fullmatch(authority) or (colon and not re.fullmatch("[0-9]*", port)):
            raise ValueError("not a URL")
    try:
        return urlsplit(text)
    except ValueError:
        raise ValueError("not a URL") from None
