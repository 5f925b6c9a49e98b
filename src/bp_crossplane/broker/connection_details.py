"""A binding's credentials, from the connection Secrets. The broker keeps no copy of them."""

import base64

from bp_crossplane import credentials
from bp_crossplane.broker.composites import Composite
from bp_crossplane.broker.inventory import Instance, Inventory
from bp_crossplane.cluster import SECRETS, Json


def password_secret(binding_name: str) -> str:
    return f"{binding_name}-password"


def credentials_of(
    inventory: Inventory, instance: Instance, binding_name: str, binding: Composite | None = None
) -> Json:
    """Raises MissingValueError until Crossplane has published all that they need."""
    shape = instance.offering.credentials
    if shape is None:
        return _whole_secret(inventory, instance, binding)
    needed = credentials.references(shape)
    subjects = {"instance": instance, "binding": binding}
    if instance.label("parent") and any(name.startswith("parent.") for name in needed):
        subjects["parent"] = inventory.parent(instance.offering, [instance.label("parent")])
    values = {"binding.id": binding_name}
    if domain := inventory.settings.metrics_domain:
        values[credentials.METRICS_DOMAIN] = domain
    for role, subject in subjects.items():
        if subject is None:
            continue
        values[f"{role}.id"] = subject.name
        if subject.cluster:
            values[f"{role}.cluster"] = subject.cluster
        prefix = f"{role}.secret."
        if keys := {name.removeprefix(prefix) for name in needed if name.startswith(prefix)}:
            data = _connection_secret(inventory, subject, role)
            values |= {prefix + key: _text(data, key) for key in keys & data.keys()}
    if "binding.password" in needed:
        secret = inventory.cluster.get(inventory.secrets, password_secret(binding_name)) or {}
        if "password" in secret.get("data", {}):
            values["binding.password"] = _text(secret["data"], "password")
    return credentials.render(shape, values)


def _whole_secret(inventory: Inventory, instance: Instance, binding: Composite | None) -> Json:
    service = instance.offering.service
    xrd = service.binding_xrd if binding else service.xrd
    data = _connection_secret(inventory, binding or instance, "binding" if binding else "instance")
    for key in (xrd and xrd["spec"].get("connectionSecretKeys")) or []:
        if key not in data:
            raise credentials.MissingValueError(key)
    return {key: _text(data, key) for key in data}


def _connection_secret(inventory: Inventory, composite: Composite, role: str) -> dict[str, str]:
    ref = composite.body["spec"].get("writeConnectionSecretToRef")
    secret = ref and inventory.cluster.get(SECRETS.within(ref["namespace"]), ref["name"])
    if not secret:
        raise credentials.MissingValueError(f"the {role}'s connection Secret")
    return dict(secret.get("data") or {})


def _text(data: dict[str, str], key: str) -> str:
    try:
        return base64.b64decode(data[key]).decode()
    except UnicodeDecodeError:
        raise credentials.MissingValueError(key, "is not UTF-8 text") from None
