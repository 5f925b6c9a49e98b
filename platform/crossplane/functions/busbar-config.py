"""The gateway's running configuration.

provider-busbar v0.1.1 does not apply a new Config, only a later change of its text. So the
document is sent first with a trailing line break, and then without. The Config never has Delete,
because its deletion can hang and would change nothing on the gateway.
"""

import re
from collections.abc import Iterator
from typing import Any

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.busbar import BUSBAR_API, at_provider, busbar_resource, compact_json, report_provider
from shared.core import GROUP, Composite, Observed, present, run
from shared.managed import is_healthy, last_sent, policies

# One name for every claim, so that the cluster itself allows only one Config.
CONFIG_NAME = "gateway-config"
APPLIED_VERSION = f"{GROUP}/applied-version"
SECRET_FIELD = re.compile(
    r"(^|[._-])((api|access|private|secret|signing)[_-]?key|tls\.key|token|client_tokens|secret"
    r"|password|passphrase|credential|authorization)(\[\d+\]|\.literal|\.value)?$",
    re.IGNORECASE,
)
SECRET_TEXT = re.compile(
    r"PRIVATE KEY-----|\b(sk-|bbk_)[\w-]{20}|\bAKIA[A-Z0-9]{16}|://[^/@:\s]*:(?!\$\{)[^/@\s]+@"
)
VARIABLE = re.compile(r"(Bearer )?\$\{\w+\}")


def literal_secrets(value: Any, path: str) -> Iterator[str]:
    """Name each string that sits in a field for a secret, or that looks like one."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from literal_secrets(item, f"{path}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from literal_secrets(item, f"{path}[{index}]")
    elif isinstance(value, str) and value and not VARIABLE.fullmatch(value):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path)
        if SECRET_FIELD.search(words) or SECRET_TEXT.search(value):
            yield path


def other_owner(xr: Composite) -> str | None:
    """Name the claim whose Config the cluster already has."""
    existing = xr.fetch(BUSBAR_API, "Config", CONFIG_NAME)
    labels = (existing.metadata.get("labels") if existing else None) or {}
    owner: str | None = labels.get("crossplane.io/composite")
    if owner in (None, xr.itself.metadata["name"]):
        return None
    claim = [labels.get(f"crossplane.io/claim-{part}") for part in ("namespace", "name")]
    return "/".join(filter(None, claim)) or owner


def add_config(xr: Composite, document: str, marks: dict[str, str], *, ready: bool) -> None:
    """Ask for the Config."""
    config = busbar_resource(
        xr,
        "config",
        "Config",
        {"document": document},
        policies(update=True),
        external_name="config",
        annotations=marks,
    )
    config["metadata"]["name"] = CONFIG_NAME
    xr.add("config", config, ready=ready)


def apply_document(xr: Composite, observed: Observed | None, document: str) -> None:
    """Have the provider apply the document, and again after the gateway has restarted."""
    live = at_provider(observed)
    version = live.get("configVersion")
    highest = int(observed.annotations.get(APPLIED_VERSION, 1)) if observed else 1
    is_applied = live.get("document") == document
    # Every apply raises the count, and only a restart lowers it.
    is_lost = is_applied and version is not None and version < highest
    marks = {APPLIED_VERSION: str(max(version, highest))} if is_applied and version else {}
    ready = is_applied and not is_lost and is_healthy(observed)
    if is_lost:
        marks = {APPLIED_VERSION: str(highest)}
        xr.not_ready("WaitingToApply", "The gateway has restarted; applying the document again.")
    if not ready:
        report_provider(xr, "config")
    needs_change = is_lost or not live.get("document")
    add_config(xr, document + "\n" if needs_change else document, marks, ready=ready)
    xr.status["configVersion"] = None if version is None else str(version)
    xr.summary = "The gateway took the document. It does not report what it runs now."


def compose_config(xr: Composite) -> None:
    """Apply the claim's document, unless it holds a secret or another claim has the gateway."""
    observed = xr.observed.get("config")
    document = xr.parameters["document"]
    if paths := list(literal_secrets(document, "document")):
        xr.not_ready(
            "InvalidLiteralSecret",
            f"There is a literal secret at {', '.join(paths)}, so the document is not applied; "
            "write {env: NAME} or {file: /path} there, and replace the secret, which is in Git.",
        )
        if observed and (last := last_sent(observed).get("document")):
            marks = present({APPLIED_VERSION: observed.annotations.get(APPLIED_VERSION)})
            add_config(xr, last, marks, ready=False)
    elif observed is None and (holder := other_owner(xr)):
        message = f"The BusbarConfig {holder} already configures this gateway; keep one of the two."
        xr.not_ready("Conflict", message)
    else:
        apply_document(xr, observed, compact_json(document))


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_config)
