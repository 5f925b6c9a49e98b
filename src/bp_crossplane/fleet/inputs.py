"""What a sovereign's inputs must look like, as a schema that admission can judge them by."""

from bp_crossplane.fleet.references import REGISTRY, REGISTRY_FORM
from bp_crossplane.kube import Kind
from bp_crossplane.manifests import Json

_TEXT: Json = {"type": "string", "minLength": 1}
_ANY: Json = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def _mapping(*required: str, **properties: Json) -> Json:
    return {"type": "object", "required": list(required), "properties": properties}


def _rule(rule: str, message: str) -> Json:
    return {"x-kubernetes-validations": [{"rule": rule, "message": message}]}


_NAMED = _mapping("name", name=_TEXT)
_ANCHORED = _TEXT | _rule(
    "self.startsWith('^') && self.endsWith('$')",
    "would also trust any identity that contains it; start it with ^ and end it with $",
)
_IDENTITY = _mapping("issuer", "subject", issuer=_ANCHORED, subject=_ANCHORED)
_INPUTS = _ANY | _mapping(
    "name",
    "cloud",
    name=_TEXT,
    cloud=_TEXT,
    values=_ANY,
    version=_TEXT,
    registry=_TEXT
    | _rule(
        f"self.matches(r'{REGISTRY}')",
        f"is not a registry; write {REGISTRY_FORM}",
    ),
    registryTLS=_mapping(certSecretRef=_NAMED),
    pullSecrets={"type": "array", "items": _NAMED},
    signer=_mapping(
        matchOIDCIdentity={"type": "array", "minItems": 1, "items": _IDENTITY}
        | _rule(
            "size(self) <= 1",
            "has several entries, so Flux would verify no chart; keep one, and join the patterns "
            "as ^(first|second)$",
        ),
        secretRef=_NAMED,
    )
    | _rule(
        "has(self.matchOIDCIdentity) != has(self.secretRef)",
        "must say whose signature to trust; give either matchOIDCIdentity or secretRef",
    ),
    source=_mapping(
        "kind",
        "name",
        kind=_TEXT | {"enum": ["GitRepository", "OCIRepository", "Bucket"]},
        name=_TEXT,
        namespace=_TEXT,
    ),
    path=_TEXT,
    decryption=_mapping(
        "provider", provider=_TEXT | {"enum": ["sops"]}, secretRef=_NAMED, serviceAccountName=_TEXT
    ),
    postBuild=_mapping(
        substitute={"type": "object", "additionalProperties": {"type": "string"}},
        substituteFrom={
            "type": "array",
            "items": _mapping(
                *("kind", "name"),
                kind=_TEXT | {"enum": ["ConfigMap", "Secret"]},
                name=_TEXT,
                optional={"type": "boolean"},
            ),
        },
    ),
    healthChecks={
        "type": "array",
        "items": _mapping(
            *("apiVersion", "kind", "current"),
            **dict.fromkeys(("apiVersion", "kind", "current", "inProgress", "failed"), _TEXT),
        ),
    },
    crossplaneRepository=_mapping(
        "url",
        url=_TEXT,
        type=_TEXT | {"enum": ["default", "oci"]},
        secretRef=_NAMED,
        certSecretRef=_NAMED,
    )
    | _rule(
        "self.url.matches('^' + (has(self.type) && self.type == 'oci' ? 'oci' : 'https?') "
        "+ '://[^/@ ]+(/[^ ]*)?$')",
        "needs a url of https://HOST/PATH, or of oci://HOST/PATH with type: oci; a login goes in "
        "secretRef",
    ),
    crossplaneValues=_ANY,
)
INPUT_NAMES = frozenset(_INPUTS["properties"])

PROVIDER = Kind(
    "fluxcd.controlplane.io/v1",
    "ResourceSetInputProvider",
    namespaced=True,
    schema=_ANY | _mapping("spec", spec=_ANY | _mapping("defaultValues", defaultValues=_INPUTS)),
)
