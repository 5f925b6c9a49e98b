"""JSON values as a rule sees them."""

import base64
import datetime
from typing import Any

from cel_expr_python import cel

from bp_crossplane.kube.cel_library import environment
from bp_crossplane.kube.formats import parse_duration
from bp_crossplane.kube.schema import Node


def activate(node: Node, value: Any, old: Any, *, has_nul: bool) -> cel.Activation:
    """Bind `self` and `oldSelf` once for all the rules of a node. None stands for no old value."""
    if old is None:
        data = _view(node, value) if has_nul or node.is_retyped_in_cel else value
        return environment().Activation({"self": data, "previous": {}})
    before = _view(node, reordered_like(node, old, value))
    return environment().Activation(
        {"self": _view(node, value), "oldSelf": before, "previous": {"value": before}}
    )


def reordered_like(
    node: Node | None, old: Any, new: Any, kinds: tuple[str, ...] = ("set", "map")
) -> Any:
    """The old value with its unordered lists in the new value's order, where they hold the same.

    Kubernetes ignores the order of such lists when it compares them, and the runtime does not.
    """
    if node and isinstance(old, dict) and isinstance(new, dict):
        return {key: reordered_like(node.field(key), old[key], new.get(key), kinds) for key in old}
    if not (node and isinstance(old, list) and isinstance(new, list) and len(old) == len(new)):
        return old
    if node.list_type in kinds:
        by_identity = {node.identity(item): item for item in old}
        order = [node.identity(item) for item in new]
        if sorted(order) == sorted(by_identity):
            old = [by_identity[identity] for identity in order]
    return [reordered_like(node.items, *pair, kinds) for pair in zip(old, new, strict=True)]


def _view(node: Node | None, value: Any) -> Any:
    if node is None:
        return value
    if isinstance(value, dict):
        return {
            key: _view(node.field(key), item)
            for key, item in value.items()
            if item is not None or key not in node.properties
        }
    if isinstance(value, list):
        return [_view(node.items, item) for item in value]
    if isinstance(value, str):
        return _text(node.schema.get("format"), value)
    return float(value) if type(value) is int and float in node.types else value


def _text(form: str | None, text: str) -> Any:
    try:
        if form == "byte":
            return base64.b64decode(text).replace(b"\0", b"\1")
        if form in ("date", "date-time", "duration"):
            return _time(form, text)
    except ValueError:
        pass  # Left as text, it makes the rule that uses it fail.
    # The runtime cuts a string at a NUL, so another control character stands in.
    return text.replace("\0", "\1")


def _time(form: str, text: str) -> object:
    from google.protobuf import duration_pb2, timestamp_pb2

    if form == "duration":
        duration = duration_pb2.Duration()
        duration.FromTimedelta(parse_duration(text))
        return duration
    timestamp = timestamp_pb2.Timestamp()
    timestamp.FromDatetime(datetime.datetime.fromisoformat(text))
    return timestamp
