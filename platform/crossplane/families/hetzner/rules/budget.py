"""The requests that polling takes of a project's hourly budget."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from bp_crossplane.blueprint import Claim
from bp_crossplane.fleet.rules import ClaimScope
from bp_crossplane.manifests import Finding, Identity, Json, field, group_of, text_at

from .estate import LABEL_FIELDS

PROVIDER = "provider-hetzner"
REQUESTS_PER_HOUR = 3600
DEFAULT_POLL_SECONDS = 600
# What one poll of a managed resource costs, by its kind, witnesses included. Others cost one.
REQUESTS_PER_POLL = {"VolumeAttachment": 2, "FloatingIPAssignment": 2}
# What a claim with labels costs besides, however often the provider polls.
LABEL_REQUESTS_PER_HOUR = 1
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_DURATION_PART = re.compile(r"(\d*\.?\d+)(ms|h|m|s)")


def requests_within_budget(scope: ClaimScope) -> Iterator[Finding]:
    """Warn of a project that has less than half of its requests left for changes and retries."""
    per_poll: Counter[str] = Counter()
    claims: dict[str, dict[Identity, Claim]] = {}
    for outcome in scope.outcomes:
        for resource in outcome.resources.values():
            if group_of(resource).endswith(".hetzner.crossplane.io"):
                # One ProviderConfig stands for one project.
                project = text_at(resource, "spec", "providerConfigRef", "name") or "default"
                per_poll[project] += REQUESTS_PER_POLL.get(resource["kind"], 1)
                claims.setdefault(project, {})[outcome.claim.identity] = outcome.claim
    for project, requests in per_poll.items():
        own, allowed = list(claims[project].values()), REQUESTS_PER_HOUR / 2
        labelled = sum(map(_has_labels, own))
        fixed = LABEL_REQUESTS_PER_HOUR * labelled
        hourly = fixed + requests * 3600 / _poll_seconds(scope.values)
        if hourly > allowed:
            minutes = math.ceil(requests * 60 / max(allowed - fixed, 1))
            message = (
                f"at rest the claims of ProviderConfig {project} make about {hourly:,.0f} of the "
                f"{REQUESTS_PER_HOUR:,} requests an hour that Hetzner allows a project; put "
                f"--poll={minutes}m or more in values.packages.runtimes.{PROVIDER}.args, or use "
                "several projects"
            )
            yield own[0].document.finding((), "request-budget", message, "warning")


def _has_labels(claim: Claim) -> bool:
    return any(field(claim.obj, "spec", "parameters", name) for name in ("labels", *LABEL_FIELDS))


def _poll_seconds(values: Json | None) -> float:
    """Read the provider's --poll, a Go duration that follows = or is the next argument."""
    arguments = " ".join(field(values, "packages", "runtimes", PROVIDER, "args") or ())
    given = re.search(r"(?:^| )--poll[= ](\S+)", arguments)
    parts = _DURATION_PART.findall(given[1]) if given else []
    return sum(float(number) * _SECONDS[unit] for number, unit in parts) or DEFAULT_POLL_SECONDS
