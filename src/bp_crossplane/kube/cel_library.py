"""The CEL environment of a validation rule, on the C++ runtime.

Imitates k8s.io/apiserver/pkg/cel/library at 1.34. Known differences:

- IPs, CIDRs and URLs are canonical strings, since the runtime has no opaque types, and `self` is
  dynamic. So some ill-typed rules compile here that the server refuses when the CRD is created.
- `quantity`, `semver`, `format.*` and `transformMap` are missing: such a rule does not compile.
- A rule sees U+0001 for each NUL in a string.
- `findAll` leaves out empty matches, and lets `^` match again after each match.
- Cost is neither estimated nor limited.
"""

import functools
import itertools
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs, quote

import jsonschema_rs
from cel_expr_python import cel

from bp_crossplane.kube.formats import parses
from bp_crossplane.kube.network import contains, parse_cidr, parse_ip, parse_url

_EXTENSIONS = ("optional", "regex", "sets", "strings", "two-var-comprehensions")
# The runtime's own versions differ from Go's or are slow, and it takes no further overloads.
RENAMED_FUNCTIONS = {
    "int": "goInt",
    "indexOf": "goIndexOf",
    "lastIndexOf": "goLastIndexOf",
    "matches": "goMatches",
    "split": "goSplit",
    "substring": "goSubstring",
}

_BOOL, _INT, _TEXT, _LIST = cel.Type.BOOL, cel.Type.INT, cel.Type.STRING, cel.Type.LIST
_CAPTURE = re.compile(r"(\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*+\]?)|\((?:\?P?<\w+>|(?!\?))")
_ESCAPED = r"\\[-dnsS./$^*+?(){}|\[\]\\]"
_PLAIN_PATTERN = re.compile(
    rf"(?:{_ESCAPED}|\[\^?+(?:{_ESCAPED}|[^\[\]\\])++\]|\((?:\?:|(?!\?))"
    r"|\{(?:0|[1-9]\d*)(?:,(?:[1-9]\d*)?)?\}|[^\[\]\\({}])*+"
)
_LOOPBACK = ("127.0.0.0/8", "::1/128")
_UNSPECIFIED = ("0.0.0.0/32", "::/128")
_LINK_LOCAL = ("169.254.0.0/16", "fe80::/10")
_MULTICAST = ("224.0.0.0/4", "ff00::/8", "255.255.255.255/32")
_LINK_LOCAL_MULTICAST = ("224.0.0.0/24", *(f"ff{flags:x}2::/16" for flags in range(16)))

_Overload = tuple[str, list[cel.Type], cel.Type, Callable[..., Any]]


class CelError(Exception):
    """An expression that does not compile, or that fails when it runs."""


@functools.cache
def environment() -> cel.Env:
    overloads: dict[str, list[cel.Overload]] = {}
    for is_member, table in ((False, _functions()), (True, _methods())):
        for name, parameters, result, function in table:
            known = overloads.setdefault(name, [])
            known.append(
                cel.Overload(f"{name}_{len(known)}", result, parameters, is_member, function)
            )
    extensions = "".join(f"- name: {name}\n" for name in _EXTENSIONS)
    return cel.NewEnv(
        config=cel.NewEnvConfigFromYaml(f"extensions:\n{extensions}"),
        variables=dict.fromkeys(("self", "oldSelf", "previous"), cel.Type.DYN),
        functions=[cel.FunctionDecl(name, known) for name, known in overloads.items()],
    )


@functools.cache
def compile_expression(source: str) -> cel.Expression:
    try:
        return environment().compile(source)
    except RuntimeError as error:
        first_line = str(error).partition("\n")[0]
        raise CelError(re.sub(r"^\w+: (ERROR: <input>:\S+ )?", "", first_line)) from error


def search(pattern: str, text: str) -> bool:
    """Whether an RE2 pattern matches anywhere in the text, in linear time."""
    if text.isascii() and text.isprintable() and (matches := _precompiled(pattern)):
        return matches(text)
    return _search_with_re2(pattern, text)


@functools.lru_cache(maxsize=1024)
def _precompiled(pattern: str) -> Callable[[str], bool] | None:
    """The runtime compiles a pattern on each use, which would be most of admission's time.

    Rust's engine is as linear, and agrees with RE2 on the plain syntax and printable ASCII.
    """
    if not _PLAIN_PATTERN.fullmatch(pattern) or re.search("&&|--|~~", pattern):
        return None
    _search_with_re2(pattern, "")  # RE2 decides whether the pattern is valid.
    try:
        options = jsonschema_rs.RegexOptions()
        return jsonschema_rs.Draft7Validator({"pattern": pattern}, pattern_options=options).is_valid
    except ValueError:
        return None


def _search_with_re2(pattern: str, text: str) -> bool:
    # The runtime cuts a string at a NUL, so another control character stands in.
    return bool(_apply("self.matches(previous)", text.replace("\0", "\1"), pattern))


def _apply(source: str, text: str, pattern: str) -> Any:
    result = compile_expression(source).eval(data={"self": text, "previous": pattern})
    if result.type() == cel.Type.ERROR:
        raise CelError(result.value())
    return result.plain_value()


def _without_groups(pattern: str) -> str:
    """The runtime extracts a pattern's group where Kubernetes gives the whole match."""
    return _CAPTURE.sub(lambda match: match[1] or "(?:", pattern)


def _find(text: str, pattern: str) -> str:
    return str(_apply("regex.extract(self, previous).orValue('')", text, _without_groups(pattern)))


def _find_all(text: str, pattern: str, limit: int = -1) -> list[str]:
    matches: list[str] = _apply("regex.extractAll(self, previous)", text, _without_groups(pattern))
    return matches if limit < 0 else matches[:limit]


def _go_int(value: str | float) -> int:
    if isinstance(value, str) and not re.fullmatch(r"[-+]?0*[0-9]{1,19}", value):
        raise ValueError("not an integer")
    if not -(2**63) <= int(value) < 2**63:
        raise ValueError("integer overflow")
    return int(value)


def _index_of(text: str, part: str, start: int = 0, *, last: bool = False) -> int:
    if start < 0:
        raise ValueError("index out of range")
    if not part:
        return start
    return text.rfind(part, 0, start + len(part)) if last else text.find(part, start)


def _split(text: str, separator: str, limit: int = -1) -> list[str]:
    if limit == 0:
        return []
    if separator:
        return text.split(separator, limit - 1)
    return [*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else list(text)


def _substring(text: str, start: int, end: int | None = None) -> str:
    if not 0 <= start <= (len(text) if end is None else end) <= len(text):
        raise ValueError("index out of range")
    return text[start:end]


def _position(items: list[Any], wanted: Any, *, last: bool = False) -> int:
    found = [index for index, item in enumerate(items) if item == wanted]
    return found[-1 if last else 0] if found else -1


def _within(*ranges: str) -> Callable[[str], bool]:
    return lambda ip: any(contains(parse_cidr(cidr), parse_ip(ip)) for cidr in ranges)


def _url(text: str) -> str:
    parse_url(text)
    return text


def _host(url: str) -> str:
    return parse_url(url).netloc.rpartition("@")[2]


def _port(url: str) -> str:
    port = re.search(r":([0-9]*)$", _host(url))
    return port[1] if port else ""


def _escaped_path(url: str) -> str:
    path = parse_url(url).path
    return quote(path, "/%!$&'()*+,;=:@[]") if path.startswith("/") else ""


def _functions() -> list[_Overload]:
    numbers = (_TEXT, _INT, cel.Type.UINT, cel.Type.DOUBLE)
    return [
        ("isIP", [_TEXT], _BOOL, parses(parse_ip)),
        ("ip", [_TEXT], _TEXT, lambda text: str(parse_ip(text).ip)),
        ("ip.isCanonical", [_TEXT], _BOOL, lambda text: str(parse_ip(text).ip) == text),
        ("isCIDR", [_TEXT], _BOOL, parses(parse_cidr)),
        ("cidr", [_TEXT], _TEXT, functools.lru_cache(8192)(lambda t: str(parse_cidr(t)))),
        ("goMatches", [_TEXT, _TEXT], _BOOL, lambda text, pattern: search(pattern, text)),
        ("isURL", [_TEXT], _BOOL, parses(parse_url)),
        ("url", [_TEXT], _TEXT, _url),
        ("goInt", [cel.Type.TIMESTAMP], _INT, lambda time: int(time.timestamp())),
        *(("goInt", [number], _INT, _go_int) for number in numbers),
    ]


def _methods() -> list[_Overload]:
    is_special = _within(*_LOOPBACK, *_UNSPECIFIED, *_LINK_LOCAL, *_MULTICAST)
    last_index_of = functools.partial(_index_of, last=True)
    last_position = functools.partial(_position, last=True)
    items = (_TEXT, _INT, _BOOL, cel.Type.DOUBLE, cel.Type.MAP, _LIST)
    one, two = [_TEXT], [_TEXT, _TEXT]
    return [
        ("family", one, _INT, lambda ip: parse_ip(ip).version),
        ("isLoopback", one, _BOOL, _within(*_LOOPBACK)),
        ("isUnspecified", one, _BOOL, _within(*_UNSPECIFIED)),
        ("isLinkLocalUnicast", one, _BOOL, _within(*_LINK_LOCAL)),
        ("isLinkLocalMulticast", one, _BOOL, _within(*_LINK_LOCAL_MULTICAST)),
        ("isGlobalUnicast", one, _BOOL, lambda ip: not is_special(ip)),
        ("containsIP", two, _BOOL, lambda cidr, ip: contains(parse_cidr(cidr), parse_ip(ip))),
        ("containsCIDR", two, _BOOL, lambda cidr, sub: contains(parse_cidr(cidr), parse_cidr(sub))),
        ("ip", one, _TEXT, lambda cidr: str(parse_cidr(cidr).ip)),
        ("masked", one, _TEXT, lambda cidr: str(parse_cidr(cidr).network)),
        ("prefixLength", one, _INT, lambda cidr: parse_cidr(cidr).network.prefixlen),
        ("getScheme", one, _TEXT, lambda url: parse_url(url).scheme),
        ("getHost", one, _TEXT, _host),
        ("getHostname", one, _TEXT, lambda url: re.sub(r":[0-9]*$", "", _host(url)).strip("[]")),
        ("getPort", one, _TEXT, _port),
        ("getEscapedPath", one, _TEXT, _escaped_path),
        ("getQuery", one, cel.Type.MAP, lambda url: parse_qs(parse_url(url).query, True)),
        ("goMatches", two, _BOOL, lambda text, pattern: search(pattern, text)),
        ("find", two, _TEXT, _find),
        ("findAll", two, _LIST, _find_all),
        ("findAll", [*two, _INT], _LIST, _find_all),
        ("goSplit", two, cel.Type.List(_TEXT), _split),
        ("goSplit", [*two, _INT], cel.Type.List(_TEXT), _split),
        ("goSubstring", [_TEXT, _INT], _TEXT, _substring),
        ("goSubstring", [_TEXT, _INT, _INT], _TEXT, _substring),
        ("goIndexOf", two, _INT, _index_of),
        ("goIndexOf", [*two, _INT], _INT, _index_of),
        ("goLastIndexOf", two, _INT, str.rfind),
        ("goLastIndexOf", [*two, _INT], _INT, last_index_of),
        *(("goIndexOf", [_LIST, item], _INT, _position) for item in items),
        *(("goLastIndexOf", [_LIST, item], _INT, last_position) for item in items),
        ("isSorted", [_LIST], _BOOL, lambda xs: all(a <= b for a, b in itertools.pairwise(xs))),
        ("sum", [_LIST], cel.Type.DYN, sum),
        ("min", [_LIST], cel.Type.DYN, min),
        ("max", [_LIST], cel.Type.DYN, max),
    ]
