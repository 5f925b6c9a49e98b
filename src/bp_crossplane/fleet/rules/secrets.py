"""Secrets in Git are encrypted, something decrypts them, and claims name them rightly."""

import base64
import re
from collections.abc import Iterable, Iterator

from bp_crossplane.fleet.delivery import KUSTOMIZE_GROUP
from bp_crossplane.fleet.rules.scope import ClaimScope, Scope
from bp_crossplane.manifests import (
    SOPS_MARK,
    Document,
    Finding,
    Identity,
    Json,
    Severity,
    did_you_mean,
    field,
    is_a,
    leaves,
    nearest,
    text_at,
)

# What kustomize appends to a generated name.
_HASH = re.compile(r"-[bcdfghkmt245-9]{10}")


def clear_secrets(documents: Iterable[Document], severity: Severity = "error") -> Iterator[Finding]:
    for document in documents:
        for section, key, value in _entries(document.data):
            if value not in (None, "") and not _is_encrypted(str(value)):
                message = (
                    f"key {key} of {Identity.of(document.data)} is readable by anyone with the "
                    "repository; change the secret, and then encrypt it with SOPS or create it on "
                    "the cluster"
                )
                yield document.finding((section, key), "clear-secret", message, severity)


def encrypted_objects_are_decrypted(scope: Scope) -> Iterator[Finding]:
    for found in scope.sovereign.delivered.values():
        data, applier = found.document.data, found.applier
        switch = text_at(data, "metadata", "annotations", f"{KUSTOMIZE_GROUP}/decrypt")
        if applier.decrypts or switch.lower() == "disabled":
            continue
        if found.is_encrypted or any(_is_encrypted(str(each[2])) for each in _entries(data)):
            fix = "move it to infrastructure/"
            if not applier.is_resourceset:
                how = " with a patch in the FluxInstance" if applier.parent is None else ""
                fix += f", or give that Kustomization spec.decryption{how}"
            message = (
                f"{Identity.of(data)} is encrypted, but {applier.identity}, which applies it, "
                f"decrypts nothing; {fix}"
            )
            yield found.document.finding(("kind",), "decryption", message)


def secrets_are_named_rightly(scope: ClaimScope) -> Iterator[Finding]:
    """Hold each `secretKeyRef` against Git's Secrets. Any other may be made on the cluster."""
    secrets = {
        Identity.of(each.data, namespaced=True): each.data
        for each in scope.documents
        if is_a(each.data, "", "Secret")
    }
    for claim in scope.admitted.claims.values() if secrets else ():
        spec = dict(leaves(claim.obj.get("spec"), ("spec",)))
        for path, name in spec.items():
            if path[-2:] != ("secretKeyRef", "name"):
                continue
            key_path = (*path[:-1], "key")
            namespace = spec.get((*path[:-1], "namespace")) or claim.identity.namespace
            wanted = Identity("", "Secret", namespace, str(name))
            if wanted in secrets:
                keys = [str(key) for _, key, _ in _entries(secrets[wanted])]
                if key_path in spec and (key := str(spec[key_path])) not in keys:
                    fix = did_you_mean(key, keys, "add it, or name another")
                    message = f"{wanted} has no key {key}, so {claim} would wait for ever; {fix}"
                    yield claim.document.finding(key_path, "secret-reference", message)
            elif near := _near_miss(wanted, list(secrets)):
                message = f"{claim} names {wanted}, which is not in Git; {near[0]}"
                yield claim.document.finding(path, "secret-reference", message, near[1])


def _near_miss(wanted: Identity, secrets: list[Identity]) -> tuple[str, Severity] | None:
    names = [each.name for each in secrets if each.namespace == wanted.namespace]
    for name in names:
        if name.startswith(wanted.name) and _HASH.fullmatch(name[len(wanted.name) :]):
            return f"kustomize calls it {name}, so give it disableNameSuffixHash: true", "error"
    for other in (each for each in secrets if each.name == wanted.name):
        return f"{other} is, but a claim reads only its own namespace", "warning"
    guess = nearest(wanted.name, names)
    return (f"did you mean {guess}?", "warning") if guess else None


def _entries(obj: Json) -> Iterator[tuple[str, str, object]]:
    """The section, key and value of all that a Secret holds."""
    for section in ("data", "stringData") if is_a(obj, "", "Secret") else ():
        entries = field(obj, section)
        for key, value in entries.items() if isinstance(entries, dict) else ():
            yield section, key, value


def _is_encrypted(value: str) -> bool:
    """Tell a SOPS value, or the SOPS file that a generator has put in base64."""
    try:
        return value.startswith(SOPS_MARK) or SOPS_MARK.encode() in base64.b64decode(value)
    except ValueError:
        return False
