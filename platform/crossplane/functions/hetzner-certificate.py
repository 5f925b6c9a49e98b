"""A TLS certificate, which Hetzner manages or which is uploaded from a Secret."""

import re
from datetime import UTC, datetime

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, Json, run
from shared.drift import mirror
from shared.hetzner import NETWORK_API, Parent, hetzner_kind
from shared.hetzner_secrets import secret_content, secret_namespace, secret_text
from shared.hetzner_usages import STAYS, users
from shared.managed import terraform_literal

MANAGED = hetzner_kind(NETWORK_API, "ManagedCertificate")
UPLOADED = hetzner_kind(NETWORK_API, "Certificate")
INVALID = "InvalidCertificate"
SECONDS_BETWEEN_ISSUANCE_CHECKS = 60


def upload_fields(certificate: Parent) -> Json | None:
    """Return what only an upload reads, or None while some of it is missing."""
    xr = certificate.xr
    if not certificate.is_new:
        fields = () if certificate.adopted else ("certificate", "privateKeySecretRef")
        return mirror(certificate.sent, fields)
    if "certificateFrom" not in xr.parameters:
        xr.not_ready(INVALID, "A new certificate needs domainNames, or certificateFrom.")
        return None
    chain = secret_text(xr, "certificateFrom", invalid=INVALID)
    key = secret_text(xr, "privateKeyFrom", invalid=INVALID)
    if chain is None or key is None:
        return None
    # The chain goes into an object in the clear, and the key to Terraform with no escaping.
    if "PRIVATE KEY" in chain or terraform_literal(key) != key:
        message = "certificateFrom must hold only certificates, and privateKeyFrom only a PEM key."
        xr.not_ready(INVALID, message)
        return None
    ref = xr.parameters["privateKeyFrom"]["secretKeyRef"] | {"namespace": secret_namespace(xr)}
    return {"certificate": chain, "privateKeySecretRef": ref}


def leaf_of(chain: bytes) -> bytes:
    """Return the first certificate of a PEM chain, however its lines are broken."""
    found = re.search(rb"BEGIN CERTIFICATE-+([^-]+)", chain)
    return b"".join(found[1].split()) if found else b""


def report_validity(certificate: Parent) -> None:
    """Keep a certificate from being Ready if it has expired, or its Secret has another."""
    xr, live = certificate.xr, certificate.live
    replace = "Add a claim under a new name, refer to that one, and then remove this one."
    source = xr.parameters.get("certificateFrom")
    in_secret = leaf_of(secret_content(xr, source["secretKeyRef"])) if source else b""
    if in_secret and in_secret != leaf_of(live.get("certificate", "").encode()):
        xr.not_ready("SecretChanged", f"The Secret has another certificate than Hetzner. {replace}")
    expiry = live.get("notValidAfter")
    if expiry and datetime.fromisoformat(expiry) < datetime.now(UTC):
        xr.not_ready("Expired", f"The certificate expired at {expiry}. {replace}")


def compose_certificate(xr: Composite) -> None:
    """Ask for the certificate, and publish its ID once it is issued."""
    domains = xr.parameters.get("domainNames")
    certificate = Parent(xr, "certificate", MANAGED if domains else UPLOADED)
    if certificate.id and certificate.level == "Own":
        certificate.leave_for(users(xr, certificate.kind.kind, certificate.id, STAYS))
    is_pending = bool(domains and certificate.live and not certificate.live.get("certificate"))
    if is_pending:
        certificate.probe_every = SECONDS_BETWEEN_ISSUANCE_CHECKS
        xr.not_ready(
            "WaitingForIssuance",
            "Hetzner has not issued the certificate. Each domain's zone must be at Hetzner DNS; "
            "its console shows the cause of a failure, and can try again.",
        )
    elif certificate.live:
        report_validity(certificate)

    unread = {} if domains else upload_fields(certificate)
    if unread is None:
        certificate.withhold()
    else:
        certificate.compose({"domainNames": domains}, unread=unread)
    if not is_pending:
        xr.status["certificateId"] = certificate.published_id
        xr.status["notValidAfter"] = certificate.live.get("notValidAfter")
    certificate.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_certificate)
