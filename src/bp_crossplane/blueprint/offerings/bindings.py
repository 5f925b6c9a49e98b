"""What a broker needs to bind a service: its credentials' shape, its binding kind, its parent."""

import json
from collections.abc import Iterator

from bp_crossplane import credentials
from bp_crossplane.blueprint.offerings.definitions import Service
from bp_crossplane.blueprint.offerings.shapes import Place
from bp_crossplane.blueprint.values import advice
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import leaves

_PREFIX = "service.syn.tools/"
BINDING_OF = f"{_PREFIX}binding-of"


def binding_annotations(service: Service, services: dict[str, Service]) -> dict[str, str]:
    """Check those three, and return them as the annotations of the service's XRD."""
    annotations = {}
    if parent := _parent(service, services):
        annotations["parent-service"] = parent.fields["uuid"]
    if "credentials" in service.fields:
        if parent or "parent" not in service.fields:
            _check_credentials(service, parent)
        annotations["credentials"] = json.dumps(service.fields["credentials"], ensure_ascii=False)
    if binding := service.binding:
        own = {name: binding.fields[name] for name in ("composition", "password")}
        annotations["binding"] = json.dumps(binding.type_ref | {"plural": binding.plural} | own)
    return {_PREFIX + name: text for name, text in annotations.items()}


def _parent(service: Service, services: dict[str, Service]) -> Service | None:
    if (name := service.fields.get("parent")) is None:
        return None
    place = service.place.at("parent")
    if name not in services:
        place.report("parent", f"there is no service {name}; {advice(name, services)}")
        return None
    ancestors = [name]
    while (above := services[ancestors[-1]].fields.get("parent")) in services.keys() - ancestors:
        ancestors.append(above)
    if service.name in ancestors:
        message = (
            f"{service.name} is its own ancestor, so no instance can be the first; remove this"
        )
        place.report("parent", message)
    return services[name]


def _check_credentials(service: Service, parent: Service | None) -> None:
    holders = {"instance": service, "parent": parent, "binding": service.binding}
    known = set(_values(holders))
    for path, text in leaves(service.fields["credentials"]):
        place = service.place.at("credentials", *path)
        try:
            parts = credentials.parse(text) if isinstance(text, str) else []
        except InputError as error:
            place.report("credentials", str(error))
            continue
        for part in parts:
            if isinstance(part, credentials.Reference) and part.name not in known:
                _report_unknown(part, holders, known, place)


def _values(holders: dict[str, Service | None]) -> Iterator[str]:
    """Name what the broker has for every binding."""
    yield from ("binding.id", credentials.METRICS_DOMAIN)
    for name, holder in holders.items():
        if holder is None:
            continue
        yield from (f"{name}.secret.{key}" for key in holder.secret_keys)
        if name != "binding":
            yield from (f"{name}.id", f"{name}.cluster")
        elif holder.fields["password"]:
            yield "binding.password"


def _report_unknown(
    reference: credentials.Reference,
    holders: dict[str, Service | None],
    known: set[str],
    place: Place,
) -> None:
    name, is_secret, key = reference.name.partition(".secret.")
    name = name if is_secret else name.partition(".")[0]
    if name in holders and holders[name] is None:
        problem = f"the service has no {name}; add one"
    elif reference.name == "binding.password":
        problem = "no password is made; give the binding `password: true`"
    elif name in holders and is_secret:
        if "optional" in reference.filters:
            return
        problem = f"that Secret does not always have the key {key}; supply it, or add |optional"
    else:
        problem = f"there is no such value; {advice(reference.name, sorted(known))}"
    place.report("credentials", f"the credentials use {reference.name}, but {problem}")
