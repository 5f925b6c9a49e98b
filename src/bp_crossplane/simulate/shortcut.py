"""A script's call on plain data, since converting protobuf costs more than the scripts themselves.

Known differences from real messages: an integer above 2^53 keeps its digits, and NaN becomes null.
"""

from collections.abc import Mapping
from typing import Any

import orjson

from bp_crossplane.manifests import Json
from bp_crossplane.simulate.runner import CONDITION, Answer, Requirement, as_read


class PlainExchange:
    """Implements shared.core.Exchange, and collects an Answer."""

    def __init__(
        self,
        settings_json: str,
        composite: Json,
        observed: Mapping[str, Json],
        details: Mapping[str, Mapping[str, bytes]],
        found: Mapping[str, list[Json]],
    ) -> None:
        self._settings, self._composite, self._observed = settings_json, composite, observed
        self._details, self._found = details, found
        self.answer = Answer()

    def settings(self) -> Json:
        return dict(orjson.loads(self._settings))

    def composite(self) -> tuple[Json, dict[str, bytes]]:
        return as_read(self._composite), {}

    def resources(self) -> dict[str, tuple[Json, dict[str, bytes]]]:
        return {
            key: (as_read(self._observed[key]), dict(self._details.get(key, {})))
            for key in sorted(self._observed)
        }

    def require(self, key: str, api_version: str, kind: str, **match: Any) -> list[Json]:
        name, namespace = match.get("match_name") or None, match.get("namespace") or None
        labels = tuple(sorted(match.get("match_labels", {}).items()))
        self.answer.asked[key] = Requirement(api_version, kind, name, namespace, labels)
        return [as_read(each) for each in self._found.get(key, ())]

    def desire(self, key: str, resource: Json, ready: bool) -> None:
        self.answer.resources[key] = as_read(self.answer.resources.get(key, {}) | resource)

    def finish(
        self, status: Json, details: dict[str, bytes], ready: bool, reason: str, message: str
    ) -> None:
        if not all(isinstance(each, bytes) for each in details.values()):
            raise TypeError("connection details are bytes")
        answer = self.answer
        answer.status, answer.ready = as_read(status), ready
        answer.connection_details = dict(details)
        condition = {"type": CONDITION, "status": str(ready), "reason": reason}
        answer.conditions.append(condition | ({"message": message} if message else {}))

    def call_again_in(self, seconds: int) -> None:
        """A simulation has no clock."""

    def fail(self, message: str) -> None:
        self.answer.fatal = message
