"""The claim for a resource: its name, its parameters, and its text."""

import contextlib
import copy
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable

from bp_crossplane.adopt.adopters import Adopter
from bp_crossplane.adopt.attributes import AttributeFault, without_unset
from bp_crossplane.adopt.inventory import Part, Resource
from bp_crossplane.adopt.state import printable
from bp_crossplane.blueprint import EXTERNAL_NAME, GROUP
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import CLAIMS_NAMESPACE
from bp_crossplane.manifests import Json, Level, dump, text_at

# The parts that were adopted, so that one which a user takes out of the claim stays out.
ADOPTED_PARTS = f"{GROUP}/adopted-parts"
# The lineage of the state that the claim came from, which `--take-over` asks for again.
LINEAGE = f"{GROUP}/state-lineage"

_LONGEST_NAME = 63
_FITS_IN_A_NAME = re.compile(r"[a-z0-9][-a-z0-9]{0,22}(?<!-)")
_SEPARATOR = "; "
CLAIMS_HEADER = """\
# Resources that existed before Crossplane, each named by its ID.
# Edit these claims freely, or move them to other files: `bp adopt` keeps what it finds.
"""


def claim_for(resource: Resource, name: str, provider_config: str, lineage: str) -> Json:
    """Return the claim that observes a resource."""
    annotations = {EXTERNAL_NAME: resource.id}
    parameters = _parameters(resource)
    if resource.parts:
        annotations[ADOPTED_PARTS] = _record(resource.parts.values())
    if lineage:
        annotations[LINEAGE] = lineage
    spec: Json = {"management": Level.OBSERVE.value}
    if provider_config != resource.kind.default_config:
        spec["providerConfigRef"] = {"name": provider_config}
    return {
        "apiVersion": resource.kind.api_version,
        "kind": resource.ref.kind,
        "metadata": {"name": name, "namespace": CLAIMS_NAMESPACE, "annotations": annotations},
        "spec": spec | {"parameters": parameters},
    }


def recorded_parts(claim: Json) -> list[str]:
    """Return the keys of the parts that were adopted into a claim."""
    record = text_at(claim, "metadata", "annotations", ADOPTED_PARTS)
    return record.split(_SEPARATOR) if record else []


def extended(adopter: Adopter, claim: Json, parts: list[Part]) -> Json:
    """Return an admitted claim with further parts."""
    metadata, spec = claim["metadata"], claim["spec"]
    record = _SEPARATOR.join([*recorded_parts(claim), _record(parts)])
    return claim | {
        "metadata": metadata | {"annotations": metadata["annotations"] | {ADOPTED_PARTS: record}},
        "spec": spec | {"parameters": _with_parts(adopter, spec.get("parameters", {}), parts)},
    }


def claim_name(resource: Resource, taken: set[str]) -> str:
    """Name a claim after the resource and its ID, so that the name depends on no other one."""
    adopter = resource.kind.adopter
    stem = _slug(text_at(resource.shown.values, adopter.name_attribute)) or _slug(adopter.noun)
    fits = _FITS_IN_A_NAME.fullmatch(resource.id)
    short_id = resource.id if fits else hashlib.sha256(resource.id.encode()).hexdigest()[:8]
    suffix, attempt = short_id, 1
    while (name := _joined(stem, suffix)) in taken:
        attempt += 1
        suffix = f"{short_id}-{attempt}"
    return name


def provider_config_name(provider: str, alias: str) -> str:
    return _joined(_slug(alias) or "other", _slug(provider))


def as_documents(claims: Iterable[tuple[Resource, Json]]) -> str:
    return "".join(f"---\n{_comment(resource)}{dump(claim)}" for resource, claim in claims)


def _comment(resource: Resource) -> str:
    """Say where a claim came from, and tell whoever copies it what it lacks."""
    origin = f"# {', '.join(map(str, resource.instances))}\n"
    omitted = "; ".join(resource.omitted)
    return origin + (f"# Not carried over: {printable(omitted)}\n" if omitted else "")


def _parameters(resource: Resource) -> Json:
    adopter = resource.kind.adopter
    given = (_plain(adopter, adopter.parameters(each.shown)) for each in resource.instances)
    own, *doubles = map(without_unset, given)
    if any(double != own for double in doubles):
        raise AttributeFault(
            "the state holds it under several addresses, with different values; "
            "run `tofu apply -refresh-only`"
        )
    # Labels can be many, so they go last.
    labels = {"labels": own.pop("labels", None)}
    whole = _with_parts(adopter, own, resource.parts.values())
    return without_unset(_plain(adopter, whole | resource.parameters | labels))


def _plain(adopter: Adopter, parameters: object) -> Json:
    """Return what an adopter gave as the JSON that a claim can hold."""
    with contextlib.suppress(TypeError, ValueError):
        if isinstance(parameters, dict):
            return dict(json.loads(json.dumps(parameters, allow_nan=False)))
    raise InputError(
        f"the adopter of {adopter.terraform_type} must give parameters as a dict that holds only "
        "text, numbers, booleans, lists and dicts"
    )


def _with_parts(adopter: Adopter, parameters: Json, parts: Iterable[Part]) -> Json:
    """Return the parameters with these parts too. Keys and list items are only ever added."""
    # A list whose last item was deleted is null.
    whole = {name: copy.deepcopy(value) for name, value in parameters.items() if value is not None}
    for part in sorted(parts, key=lambda part: adopter.parts.index(part.adopter)):
        part.adopter.add_to(whole, part.shown)
    return parameters | whole


def _record(parts: Iterable[Part]) -> str:
    return _SEPARATOR.join(part.adopter.link(part.shown).key for part in parts)


def _slug(text: str) -> str:
    unaccented = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return "-".join(re.findall("[a-z0-9]+", unaccented.casefold()))


def _joined(stem: str, suffix: str) -> str:
    return f"{stem[: _LONGEST_NAME - len(suffix) - 1].rstrip('-')}-{suffix}"
