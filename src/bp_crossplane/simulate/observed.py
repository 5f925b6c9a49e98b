"""Objects that a user gives as the cluster's, which no API server has checked."""

import base64
from collections.abc import Iterable

from bp_crossplane.blueprint.offerings.shapes import OBJECT, TEXT, Place, Shape
from bp_crossplane.manifests import Document, Finding, FindingsError, Json


def _holding(**fields: Json) -> Json:
    return OBJECT | {"properties": fields}


_TEXTS = {"type": "object", "additionalProperties": TEXT}
_READ = {
    "metadata": _holding(
        labels=_TEXTS, annotations=_TEXTS, ownerReferences={"type": "array", "items": OBJECT}
    ),
    "spec": _holding(forProvider=OBJECT, writeConnectionSecretToRef=OBJECT),
    "status": _holding(
        atProvider=_holding(id=TEXT),
        conditions={"type": "array", "items": _holding(status=TEXT, message=TEXT)},
    ),
}
_BASE64 = TEXT | {
    "description": "Encode it as base64, or move it to stringData.",
    "pattern": "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$",
}
_SECRET = {"data": {"type": "object", "additionalProperties": _BASE64}, "stringData": _TEXTS}


def check_observed(documents: Iterable[Document]) -> None:
    """Refuse what a script would misread, such as an unquoted ID or `status: True`."""
    secret, other = (Shape("observed", _holding(**it)) for it in (_READ | _SECRET, _READ))
    findings: list[Finding] = []
    for document in documents:
        obj = document.data
        if obj.get("metadata") is None:
            message = "this object has no metadata; give it as `bp render` or kubectl prints it"
            findings.append(document.finding((), "observed", message))
        shape = secret if obj.get("kind") == "Secret" else other
        shape.read(obj, Place(document, (), findings))
    if findings:
        raise FindingsError(findings)


def as_stored(obj: Json) -> Json:
    """Move a Secret's `stringData` into its `data`, as an API server does."""
    if obj.get("kind") != "Secret" or not obj.get("stringData"):
        return obj
    encoded = {key: base64.b64encode(it.encode()).decode() for key, it in obj["stringData"].items()}
    return obj | {"data": (obj.get("data") or {}) | encoded}
