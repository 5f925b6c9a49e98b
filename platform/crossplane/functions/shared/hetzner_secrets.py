"""Text that a Hetzner claim takes from a Secret."""

import base64

from shared.core import Composite, Json

CLAIM_NAMESPACE = "crossplane.io/claim-namespace"
LARGEST_TEXT = 32 * 1024


def secret_namespace(xr: Composite) -> str | None:
    """Return the claim's namespace, which a composite that another composes has in a label."""
    namespace: str | None = xr.itself.metadata.get("labels", {}).get(CLAIM_NAMESPACE)
    return xr.namespace or namespace


def secret_content(xr: Composite, ref: Json) -> bytes:
    """Return what a `secretKeyRef` names; nothing if it is missing."""
    namespace = secret_namespace(xr)
    secret = xr.fetch("v1", "Secret", ref["name"], namespace) if namespace else None
    return base64.b64decode((secret.body.get("data") or {}).get(ref["key"], "") if secret else "")


def secret_text(xr: Composite, parameter: str, *, invalid: str) -> str | None:
    """Return the text that a parameter names, or None while it is missing or `invalid`."""
    ref, namespace = xr.parameters[parameter]["secretKeyRef"], secret_namespace(xr)
    source, content = f"Key {ref['key']} of Secret {ref['name']}", secret_content(xr, ref)
    text = content.decode(errors="replace")
    if namespace is None:
        message = f"{parameter} reads a Secret in the claim's namespace, so it needs a claim."
        xr.not_ready(invalid, message)
    elif not content:
        message = f"{source} is missing or empty; create it in namespace {namespace}."
        xr.not_ready("WaitingForSecret", message)
    elif len(content) > LARGEST_TEXT or text.encode() != content:
        xr.not_ready(invalid, f"{source} must be UTF-8 text of at most 32 KiB.")
    else:
        return text
    return None
