"""A platform's request, and the checks of its form."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

from bp_crossplane.broker.answers import RefusalError
from bp_crossplane.cluster import Json

MOST_BODY_BYTES = 64 * 1024
_DEEPEST = 32
# Any other field is ignored, as the specification demands.
_TEXTS = (
    *("service_id", "plan_id", "organization_guid", "space_guid"),
    *("app_guid", "predecessor_binding_id"),
)
_OBJECTS = ("parameters", "context", "bind_resource", "previous_values", "maintenance_info")


@dataclasses.dataclass(frozen=True)
class Call:
    principal: str
    instance_id: str
    binding_id: str
    query: Mapping[str, str]
    # The body's fields. A request without a body has its service and plan in the query.
    fields: Json = dataclasses.field(repr=False)

    @property
    def accepts_incomplete(self) -> bool:
        return self.query.get("accepts_incomplete", "").lower() == "true"

    @property
    def operation(self) -> str | None:
        return self.query.get("operation") or None

    @property
    def service_id(self) -> str:
        return str(self.fields.get("service_id", ""))

    @property
    def parameters(self) -> Json:
        return dict(self.fields.get("parameters", {}))

    @property
    def binding_attributes(self) -> Json:
        """What a second request for a binding must repeat."""
        names = ("parameters", "bind_resource", "app_guid")
        return {name: self.fields[name] for name in names if self.fields.get(name)}

    def require(self, *names: str) -> None:
        if self.query.get("accepts_incomplete", "true").lower() not in ("true", "false"):
            raise RefusalError(400, "accepts_incomplete must be true or false")
        if lacking := [name for name in names if not self.fields.get(name)]:
            raise RefusalError(400, f"the request lacks {' and '.join(lacking)}")


def parse_body(content: bytes) -> Json:
    """Return the fields of a body. One that is null counts as absent."""
    try:
        body = json.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise RefusalError(400, "the body must be a JSON object, in UTF-8")
    _check_storable(body, _DEEPEST)
    fields = {name: body[name] for name in (*_TEXTS, *_OBJECTS) if body.get(name) is not None}
    for name, value in fields.items():
        if not isinstance(value, str if name in _TEXTS else dict):
            raise RefusalError(400, f"{name} must be {'text' if name in _TEXTS else 'an object'}")
    return fields


def _check_storable(value: Any, depth: int) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise RefusalError(400, "the body has a number that is not finite")
    if isinstance(value, dict | list):
        if not depth:
            raise RefusalError(400, f"the body is nested more than {_DEEPEST} levels deep")
        for item in value.values() if isinstance(value, dict) else value:
            _check_storable(item, depth - 1)
