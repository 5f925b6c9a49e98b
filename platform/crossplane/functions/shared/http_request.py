"""provider-http's Request: how to write one, and how to read the answer that it has stored."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from shared.core import GROUP, Composite, Json
from shared.managed import LONGEST_ERROR, has_answered, is_absent, managed_resource

REQUEST = ("http.crossplane.io/v1alpha2", "Request")
FOUND_AT = f"{GROUP}/found-at"


def json_object(text: Any) -> Json:
    """Parse text that should hold a JSON object. Anything else gives an empty one."""
    try:
        value = json.loads(text)
    except (TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def jq(program: str) -> str:
    """Put a jq program on one line, as the provider does before it runs one."""
    return " ".join(program.split())


def custom_check(logic: str) -> Json:
    """Build an `isRemovedCheck` or an `expectedResponseCheck`."""
    return {"type": "CUSTOM", "logic": jq(logic)}


def unless_answered(*codes: int) -> str:
    """Return jq that stops on any other status, so that an outage never reads as absence."""
    expected = " or ".join(f". == {code}" for code in codes)
    return f"""
        (.response.statusCode // 0) as $code
        | if $code | {expected} then .
          elif $code == 0 then error("no answer") else error("status \\($code)") end"""


def utc_time(text: Any) -> datetime | None:
    """Parse a time in RFC 3339 form."""
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (TypeError, ValueError, OverflowError):
        return None


class Exchange:
    """One Request of a composite: what it last sent, and the last answer that it stored.

    The Request's own Ready says only that something was found once, and Synced stays true through
    any 4xx or 5xx. A GET that finds nothing is not stored; the response to the next create is.
    """

    def __init__(self, xr: Composite, key: str, service: str, base_url: str) -> None:
        self.xr, self.key, self.service, self.base_url = xr, key, service, base_url
        self.observed = observed = xr.observed.get(key)
        payload = (observed.spec.get("forProvider") or {}).get("payload") if observed else None
        self.sent = json_object((payload or {}).get("body"))
        status = observed.status if observed else {}
        answer, call = status.get("response") or {}, status.get("requestDetails") or {}
        self.code: int = answer.get("statusCode") or 0
        self.body = json_object(answer.get("body"))
        cached = (status.get("cache") or {}).get("response") or {}
        self.cached_code: int = cached.get("statusCode") or 0
        self.method: str = call.get("method", "")
        self.url: str = call.get("url", "")
        self.found_at = observed.annotations.get(FOUND_AT) if observed else None

    @property
    def is_synced(self) -> bool:
        """Whether the provider got through its last reconcile, and with the present spec."""
        return has_answered(self.observed)

    @property
    def has_moved(self) -> bool:
        """Whether the service's URL has changed, and ours is yet to be found at the new one."""
        return self.found_at not in (None, self.base_url)

    def mark_found(self) -> None:
        """Remember that the stored answer shows what we made, if it came from the present URL."""
        if self.url.lower().startswith(self.base_url.lower()):
            self.found_at = self.base_url

    def report_trouble(self) -> bool:
        """Say on the claim what keeps the calls from working, and tell whether anything does."""
        synced = self.observed.condition("Synced") if self.observed else {}
        if self.has_moved:
            self.xr.not_ready(
                "ServiceMoved",
                f"What this claim made is at {self.found_at}, and has not been found at "
                f"{self.base_url}. Until it is, nothing is written, and deleting the claim leaves "
                "it. Restore the URL, or delete the claim and add it again to use the new one.",
            )
        elif synced.get("status") == "False" and not is_absent(self.observed):
            # A check's error comes after the whole text of its program.
            cause = (synced.get("message") or "").rpartition("jq error: error: ")[2]
            self._report("ProviderError", f"The call to {self.service} failed", cause)
        elif self.code >= 400:
            error = self.body.get("error")
            said = (
                [error.get("message")]
                if isinstance(error, dict)
                else [error, self.body.get("detail")]
            )
            cause = ": ".join(each for each in said if isinstance(each, str))
            self._report("Refused", f"Status {self.code} from {self.service}", cause)
        else:
            return False
        return True

    def add(
        self,
        fields: Json,
        body: Json,
        allowed: Sequence[str],
        *,
        provider_config: str,
        ready: bool,
        annotations: dict[str, str] | None = None,
    ) -> None:
        """Ask for the Request. Its programs are constant, and find the claim's text in `body`."""
        payload = {"baseUrl": self.base_url, "body": json.dumps(body, sort_keys=True)}
        resource = managed_resource(
            self.xr,
            self.key,
            REQUEST,
            {"waitTimeout": "35s", "payload": payload} | fields,
            ["Observe"] if self.has_moved else allowed,
            provider_config=provider_config,
            annotations=(annotations or {}) | ({FOUND_AT: self.found_at} if self.found_at else {}),
        )
        self.xr.add(self.key, resource, ready=ready)

    def _report(self, reason: str, what: str, cause: str) -> None:
        # An error can quote an answer, and PDM's answers hold tokens, which are UUIDs.
        cause = re.sub(r"[0-9a-f]{8}-[-0-9a-f]{4,}", "(hidden)", " ".join(cause.split()))
        cause = cause[:LONGEST_ERROR].rstrip(".")
        self.xr.not_ready(reason, f"{what}: {cause}." if cause else f"{what}.")
