"""Managed resources: how to write one, and how to read what its provider reports."""

import hashlib
import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

from shared.core import EXTERNAL_NAME, Composite, Json, Observed

LONGEST_ERROR = 400
LONGEST_COMMON_WORD = 3
BETWEEN_WORDS = re.compile(r"((?:\\[nrt]|\W)+)")
# The runtime's words, and Terraform's when the hcloud plugin imports a missing target.
ABSENCES = ("external resource does not exist", "returned a resource missing an identifier")
# Colour codes, and the frame that Terraform draws round an error.
DECORATION = re.compile(r"\x1b\[[0-9;]*m|[╷│╵]")


def policies(*, create: bool = False, update: bool = False, delete: bool = False) -> list[str]:
    """Build a policy set that providers accept. LateInitialize would freeze live lists."""
    allowed = {
        "Observe": True,
        "Create": create,
        "Update": update,
        # Providers refuse Update with Delete unless Create is there too.
        "Delete": delete and (create or not update),
    }
    return [action for action, wanted in allowed.items() if wanted]


def may(observed: Observed | None, action: str) -> bool:
    """Tell whether the provider is allowed that action on the object as it stands."""
    allowed = observed.spec.get("managementPolicies", []) if observed else []
    return action in allowed or "*" in allowed


def is_absent(observed: Observed | None) -> bool:
    """Tell whether the provider looked for the resource and did not find it."""
    synced = observed.condition("Synced") if observed else {}
    message = plain_text(synced.get("message", "")) if synced.get("status") == "False" else ""
    return any(words in message for words in ABSENCES)


def has_answered(observed: Observed | None) -> bool:
    """Tell whether the provider has looked at the object's present spec, with no error."""
    return bool(observed and observed.is_true("Synced") and observed.is_current("Synced"))


def is_healthy(observed: Observed | None) -> bool:
    """Tell whether the provider has the resource, and has seen the object's present spec."""
    return bool(observed and observed.is_true("Ready") and has_answered(observed))


def plain_text(message: str) -> str:
    """Put a message on one line. Of Terraform's console output, keep only the errors."""
    text = " ".join(DECORATION.sub("", message).split())
    _, is_output, errors = text.partition(" Error: ") if "╷" in message else ("", "", "")
    return errors.removesuffix(": import failed").strip() if is_output else text


def provider_error(observed: Observed | None, secret: str = "") -> str:
    """Return the provider's last complaint on one line, without the words of `secret`."""
    for name in ("Synced", "LastAsyncOperation"):
        condition = observed.condition(name) if observed else {}
        if condition.get("status") == "False":
            message = plain_text(condition.get("message") or condition.get("reason", ""))
            return without_secret(message, secret)[:LONGEST_ERROR]
    return ""


def without_secret(message: str, secret: str) -> str:
    """Hide a secret word by word, since a message may quote only a part, or quote it with escapes.

    A short word may be the message's own, so it is hidden only beside its neighbour in the secret.
    """
    words = BETWEEN_WORDS.split(secret)[::2]
    long = {word for word in words if len(word) > LONGEST_COMMON_WORD}
    pairs = {pair for pair in itertools.pairwise(words) if all(pair)}
    pieces = BETWEEN_WORDS.split(message)
    said = ["", *pieces[::2], ""]
    pieces[::2] = [
        "***" if word in long or (before, word) in pairs or (word, after) in pairs else word
        for before, word, after in zip(said, said[1:], said[2:], strict=False)
    ]
    return re.sub(r"\*{3}(?:[^\w\s]*\*{3})+", "***", "".join(pieces))


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """Apply a change to every string in a value."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    if isinstance(value, dict):
        return {name: map_text(item, change) for name, item in value.items()}
    return value


def terraform_literal(value: Any) -> Any:
    """Escape text for an Upjet provider, which hands each string to Terraform as a template.

    Unescaped, a shell variable in cloud-init fails the plan, and a template could read the
    provider's own files. Terraform undoes the escape, so the cloud gets the user's text.
    """
    return map_text(value, lambda text: text.replace("${", "$${").replace("%{", "%%{"))


def last_sent(observed: Observed | None) -> Json:
    """Return what an object of an Upjet provider asks for now, with the escapes undone."""
    fields = observed.spec.get("forProvider", {}) if observed else {}
    plain: Json = map_text(fields, lambda text: text.replace("$${", "${").replace("%%{", "%{"))
    return plain


def object_name(xr: Composite, key: str) -> str:
    """Name an object as Crossplane would, but so that it is a valid Terraform name too."""
    metadata = xr.itself.metadata
    digest = hashlib.sha256((metadata.get("uid", "") + key).encode()).hexdigest()[:12]
    stem: str = metadata["name"].replace(".", "-")
    stem = stem if stem[0].isalpha() else f"x{stem}"
    return f"{stem[:50].rstrip('-')}-{digest}"


def managed_resource(
    xr: Composite,
    key: str,
    type_meta: tuple[str, str],
    for_provider: Json,
    allowed: Sequence[str],
    *,
    provider_config: str,
    external_name: str | None = None,
    annotations: dict[str, str] | None = None,
) -> Json:
    """Build a cluster-scoped managed resource."""
    metadata: Json = {"name": object_name(xr, key)}
    marks = (annotations or {}) | ({EXTERNAL_NAME: external_name} if external_name else {})
    if marks:
        metadata["annotations"] = marks
    return {
        "apiVersion": type_meta[0],
        "kind": type_meta[1],
        "metadata": metadata,
        "spec": {
            "managementPolicies": list(allowed),
            "deletionPolicy": "Delete" if {"Delete", "*"} & {*allowed} else "Orphan",
            "providerConfigRef": {"name": provider_config},
            "forProvider": for_provider,
        },
    }
