"""provider-hetzner's managed resources: how to ask for one, and what to say of it."""

import re
from typing import NamedTuple

from shared.core import GROUP, Composite, Json, Observed
from shared.drift import difference
from shared.kinds import facts
from shared.managed import (
    is_absent,
    last_sent,
    managed_resource,
    may,
    policies,
    provider_error,
    terraform_literal,
)

NETWORK_API = "network.hetzner.crossplane.io/v1alpha1"
SERVER_API = "server.hetzner.crossplane.io/v1alpha1"
LOAD_BALANCER_API = "loadbalancer.hetzner.crossplane.io/v1alpha1"
# Marks a second object for one resource, and holds the key of the first.
WATCHES = f"{GROUP}/watches"
LARGEST_ID = 2**53 - 1
# What a person can do about an error, by a part of its text.
ADVICE = {
    "uniqueness_error": (
        "If an interrupted attempt of this claim made the resource that has the name, give the "
        "claim its ID in crossplane.io/external-name, and state management. If not, choose "
        "another name."
    ),
    "unauthorized": "Put a valid token in the Secret of the ProviderConfig.",
    "token_readonly": "Give the ProviderConfig a token that may write, or lower management.",
    "ip_not_available": "Choose a privateIp that is free, and in one of the network's subnets.",
    "resource_limit_exceeded": "Ask Hetzner to raise the project's limit.",
}


class HetznerKind(NamedTuple):
    """A kind of the provider. Changing a fixed field would replace the resource."""

    api_version: str
    kind: str
    fixed: tuple[str, ...] = ()
    mirrored: tuple[str, ...] = ()
    name_field: str = "name"


def hetzner_kind(api_version: str, kind: str) -> HetznerKind:
    """Describe a kind as its table in kinds/ does."""
    table = facts(api_version, kind)
    return HetznerKind(api_version, kind, table.fixed, table.reset_if_omitted, table.name_field)


def as_id(text: str | None) -> str | None:
    """Return the text if it is a Hetzner ID. The provider would look anything else up by name."""
    valid = text and re.fullmatch(r"[1-9][0-9]{0,15}", text) and int(text) <= LARGEST_ID
    return text if valid else None


def add_hetzner(
    xr: Composite,
    key: str,
    kind: HetznerKind,
    fields: Json,
    allowed: list[str],
    *,
    ready: bool,
    external_name: str | None = None,
    annotations: dict[str, str] | None = None,
) -> None:
    """Ask for one of the provider's objects."""
    resource = managed_resource(
        xr,
        key,
        (kind.api_version, kind.kind),
        terraform_literal(fields),
        allowed,
        provider_config=xr.spec["providerConfigRef"]["name"],
        external_name=external_name,
        annotations=annotations,
    )
    xr.add(key, resource, ready=ready)


def add_watcher(
    xr: Composite, key: str, watched: str, kind: HetznerKind, fields: Json, name: str | None
) -> Observed | None:
    """Ask for a read-only second object for a resource, and return it once it is there."""
    marks = {WATCHES: watched}
    add_hetzner(
        xr, key, kind, fields, policies(), ready=True, external_name=name, annotations=marks
    )
    watcher = xr.observed.get(key)
    # One that is being deleted had this key before, and its report is old.
    return None if watcher and "deletionTimestamp" in watcher.metadata else watcher


def reported(observed: Observed | None) -> Json:
    """Return what Hetzner has for an object; nothing if that is not known to exist."""
    if observed is None or is_absent(observed):
        return {}
    found: Json = observed.status.get("atProvider") or {}
    return found if found.get("id") else {}


def explain(observed: Observed | None, *, with_last_write: bool) -> str:
    """Return the provider's complaint and what to do about it, or nothing.

    The provider keeps a failed write's error for good, so the caller says if it still matters.
    """
    if observed is None or not observed.is_current("Synced"):
        return ""
    if observed.is_true("Synced") and not with_last_write:
        return ""
    error = provider_error(observed, secret=last_sent(observed).get("userData", ""))
    advice = [text for code, text in ADVICE.items() if code in error]
    return " ".join([f"{error.rstrip('.:')}.", *advice]) if error else ""


def report_unhealthy(xr: Composite, key: str, observed: Observed | None) -> None:
    """Say why an object is not healthy yet."""
    is_creating = may(observed, "Create")
    if is_absent(observed) and not is_creating:
        xr.not_ready("NotFound", f"Hetzner has no such {key} in this project.")
    elif not is_absent(observed) and (error := explain(observed, with_last_write=is_creating)):
        xr.not_ready("ProviderError", f"The provider reports for {key}: {error}")
    else:
        xr.not_ready("Waiting", f"Waiting for the provider to report on {key}.")


def report_pending(
    xr: Composite, key: str, observed: Observed | None, names: list[str], *, tried: bool = True
) -> None:
    """Say which changes have not reached Hetzner yet."""
    fields = ", ".join(difference(name, None, None)["field"] for name in names)
    error = explain(observed, with_last_write=tried)
    cause = f" The last attempt failed: {error}" if error else ""
    xr.not_ready("WaitingForUpdate", f"Changing {fields} of {key}.{cause}")
