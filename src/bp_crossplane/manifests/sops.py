"""Objects that SOPS has encrypted. bp holds no key, so their values stay cipher text."""

import dataclasses

from bp_crossplane.manifests.documents import Document
from bp_crossplane.manifests.fields import Json

SOPS_MARK = "ENC[AES256_GCM,"


def is_encrypted(obj: Json) -> bool:
    return "sops" in obj


def without_sops(document: Document) -> Document:
    """Drop the field that Flux drops as it decrypts."""
    if not is_encrypted(document.data):
        return document
    data = {key: value for key, value in document.data.items() if key != "sops"}
    return dataclasses.replace(document, data=data)
