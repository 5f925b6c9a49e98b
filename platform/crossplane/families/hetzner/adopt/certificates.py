"""Certificates. An uploaded one is adopted without its key, which stays at Hetzner."""

import dataclasses

from bp_crossplane.adopt import Attributes
from bp_crossplane.manifests import Json

from .common import NETWORK_GROUP, hetzner_adopter

UPLOADED = f"Certificate.{NETWORK_GROUP}"


def certificate(values: Attributes) -> Json:
    """An uploaded one lists its domains too, but a claim that did would be for a managed one."""
    if values.text("type") == "uploaded" or "private_key" in (*values.values, *values.hidden):
        return {}
    return {
        "domainNames": values.need("domain_names", sorted(values.texts("domain_names")) or None)
    }


CERTIFICATE = dataclasses.replace(
    hetzner_adopter("hcloud_uploaded_certificate", "HetznerCertificate", UPLOADED, certificate),
    variants={
        "hcloud_certificate": UPLOADED,
        "hcloud_managed_certificate": f"ManagedCertificate.{NETWORK_GROUP}",
    },
    not_carried=("private_key",),
    optional=True,
)
