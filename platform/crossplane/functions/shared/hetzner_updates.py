"""When the provider may update a claim's main resource.

An update is a plain `terraform apply`, which wipes what is omitted, re-creates what has vanished,
and is repeated within milliseconds if it fails. So the provider gets Update for one attempt at a
time, and each attempt follows a probe: a new read-only object. Only a new object tells which labels
a resource has, because the provider merges each report into the last.
"""

import hashlib
import json
import re
from datetime import UTC, datetime

from shared.core import GROUP, Composite, Json
from shared.hetzner_objects import HetznerKind, add_watcher, explain, reported
from shared.managed import has_answered, last_sent, may

PROGRESS = f"{GROUP}/progress"
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 10, 600
# Errors that time alone cures. Any other is Hetzner's refusal.
PASSING = re.compile(
    r"\((rate_limit_exceeded|locked|conflict|unavailable|maintenance|timeout|server_error)\b"
    r"|status code (429|5\d\d)|connection re(fused|set)|deadline exceeded|timeout|\bEOF\b"
)


class Updates:
    """The probes and attempts of one resource, remembered in an annotation on its object."""

    def __init__(self, xr: Composite, key: str, kind: HetznerKind, resource_id: str | None) -> None:
        self._xr, self._key, self._kind, self._id = xr, key, kind, resource_id
        self._observed = observed = xr.observed.get(key)
        self._state: Json = json.loads(
            observed.annotations.get(PROGRESS, "{}") if observed else "{}"
        )
        self.probe = xr.observed.get(self._probe_key)
        if found := reported(self.probe):
            self._take_in(found)

    @property
    def gone_labels(self) -> list[str]:
        """The labels that the resource's own object still lists, but the last probe did not."""
        return list(self._state.get("goneLabels", []))

    @property
    def has_failed(self) -> bool:
        """Whether the last attempt at the present change is over, and failed."""
        observed = self._observed
        return bool(
            self._state.get("attempts")
            and observed
            and self._is_idle()
            and observed.condition("LastAsyncOperation").get("status") == "False"
        )

    def refusal(self, field: str, value: str, *, is_pending: bool) -> str:
        """Return Hetzner's words if it has refused this value, for as long as it is wanted."""
        refused = self._state.pop("refused", {})
        if not is_pending:
            return ""
        if refused.get(field) != value:
            is_ours = self.has_failed and last_sent(self._observed).get(field) == value
            error = explain(self._observed, with_last_write=True) if is_ours else ""
            if not error or PASSING.search(error):
                return ""
            refused = {field: value, "error": error}
        self._state["refused"] = refused
        return str(refused["error"])

    def may_attempt(self, change: Json, *, probe_every: int | None) -> bool:
        """Tell whether the provider gets Update now for `change`, which is empty if there is none.

        Between changes, a probe is made every `probe_every` seconds.
        """
        state, observed = self._state, self._observed
        text = json.dumps(change, sort_keys=True)
        digest = hashlib.sha256(text.encode()).hexdigest()[:12] if change else None
        if state.get("change") != digest:
            state |= {"change": digest, "attempts": None, "isProbed": None}
        elif change and state.get("isProbed"):
            if not may(observed, "Update"):
                return has_answered(observed)
            if not has_answered(observed):
                return True
            # The attempt has begun, and runs to its end without the policy.
            state |= {"attempts": state.get("attempts", 0) + 1, "isProbed": None}
            return False
        wait = self._wait_before_attempt() if change else probe_every
        if self.probe or (wait is not None and self._is_older_than(wait)):
            add_watcher(self._xr, self._probe_key, self._key, self._kind, {}, self._id)
        return False

    def annotations(self) -> dict[str, str]:
        """Return the memory, to put on the resource's object."""
        state = {name: value for name, value in self._state.items() if value}
        return {PROGRESS: json.dumps(state, sort_keys=True)} if state else {}

    @property
    def _probe_key(self) -> str:
        return f"{self._key}-probe-{self._state.get('probes', 0) + 1}"

    def _take_in(self, found: Json) -> None:
        listed = reported(self._observed).get("labels") or {}
        self._state |= {
            "probes": self._state.get("probes", 0) + 1,
            "probedAt": self.probe.metadata.get("creationTimestamp") if self.probe else None,
            "goneLabels": sorted(listed.keys() - (found.get("labels") or {}).keys()),
            "isProbed": bool(self._state.get("change")),
        }
        self.probe = None

    def _is_idle(self) -> bool:
        observed = self._observed
        is_busy = observed and observed.condition("AsyncOperation").get("status") == "False"
        return has_answered(observed) and not may(observed, "Update") and not is_busy

    def _wait_before_attempt(self) -> int | None:
        attempts: int = self._state.get("attempts") or 0
        # After a first attempt that went well, the probe only confirms it.
        if attempts == 0 or (attempts == 1 and self._is_idle() and not self.has_failed):
            return 0
        return int(min(FIRST_RETRY_SECONDS * 2 ** (attempts - 1), LAST_RETRY_SECONDS))

    def _is_older_than(self, seconds: int) -> bool:
        """Tell if the last probe is that old. In a preview nothing has an age."""
        born = self._observed.metadata.get("creationTimestamp") if self._observed else None
        since = self._state.get("probedAt") or born
        age = (datetime.now(UTC) - datetime.fromisoformat(since)).total_seconds() if since else 0
        return seconds == 0 or age >= seconds
