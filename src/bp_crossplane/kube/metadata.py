"""The API server's rules for names, labels and annotations. The schema has checked their types."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from bp_crossplane.kube.formats import is_dns_label, is_subdomain
from bp_crossplane.kube.violations import Violation, field_name, subject
from bp_crossplane.manifests import FieldPath, Json

_WORD = re.compile(r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_ENDS = "starting and ending with a letter or digit"
_WORD_FORM = f"at most 63 letters, digits, '-', '_' and '.', {_ENDS}"
_KEY_FORM = f"{_WORD_FORM}, after an optional prefix such as example.com/"
_LABEL_FORM = f"at most 63 lower-case letters, digits and '-', {_ENDS}"
_SUBDOMAIN_FORM = f"at most 253 lower-case letters, digits, '-' and '.', {_ENDS}"
_MAX_ANNOTATION_BYTES = 256 * 1024


def check_metadata(resource: Json, path: FieldPath = ()) -> Iterator[Violation]:
    """Check an object, or with a path, an object embedded in another."""
    metadata, where = resource.get("metadata", {}), (*path, "metadata")
    if not isinstance(metadata, dict):
        return
    if not path and metadata.get("name", "") == "" == metadata.get("generateName", ""):
        yield Violation((*where, "name"), "metadata", "metadata.name is required; add it")
    for field, value, form in _malformed(resource, metadata, is_embedded=bool(path)):
        at = (*where, *field)
        what = f"the key of {field_name(at)}" if value is None else subject(at, value)
        yield Violation(at, "metadata", f"{what} is not valid; use {form}")
    annotations = _entries(metadata, "annotations")
    joined = "".join(f"{key}{text}" for key, text in annotations.items())
    size = len(joined.encode(errors="surrogatepass"))
    if size > _MAX_ANNOTATION_BYTES:
        message = f"the annotations have {size:,} bytes; they may have {_MAX_ANNOTATION_BYTES:,}"
        yield Violation((*where, "annotations"), "metadata", message)


def _malformed(
    resource: Json, metadata: Json, *, is_embedded: bool
) -> Iterator[tuple[FieldPath, str | None, str]]:
    """Each malformed value, or None for a malformed key, with the form that it should have."""
    for field in ("name", "generateName"):
        if isinstance(name := metadata.get(field), str) and name:
            whole = name if field == "name" else re.sub(r"(?<=.)-\Z", "a", name)
            if form := _name_form(resource, whole, is_embedded=is_embedded):
                yield (field,), name, form
    namespace = metadata.get("namespace")
    if isinstance(namespace, str) and namespace and not is_dns_label(namespace):
        yield ("namespace",), namespace, _LABEL_FORM
    for key, value in _entries(metadata, "labels").items():
        if not _is_qualified(key):
            yield ("labels", key), None, _KEY_FORM
        if isinstance(value, str) and value and not _WORD.fullmatch(value):
            yield ("labels", key), value, _WORD_FORM
    for key in _entries(metadata, "annotations"):
        if not _is_qualified(key.lower()):
            yield ("annotations", key), None, _KEY_FORM
    if isinstance(finalizers := metadata.get("finalizers"), list):
        for index, finalizer in enumerate(finalizers):
            if isinstance(finalizer, str) and not _is_qualified(finalizer):
                yield ("finalizers", index), finalizer, _KEY_FORM


def _name_form(resource: Json, name: str, *, is_embedded: bool) -> str | None:
    api_version = str(resource.get("apiVersion"))
    if is_embedded or api_version.startswith("rbac.authorization.k8s.io/"):
        is_segment = name not in (".", "..") and "/" not in name and "%" not in name
        return None if is_segment else "a name without '/' and '%'"
    if api_version == "v1" and resource.get("kind") in ("Namespace", "Service"):
        return None if is_dns_label(name) else _LABEL_FORM
    return None if is_subdomain(name) else _SUBDOMAIN_FORM


@functools.lru_cache(maxsize=1024)
def _is_qualified(key: str) -> bool:
    prefix, slash, name = key.rpartition("/")
    return bool(_WORD.fullmatch(name)) and (not slash or is_subdomain(prefix))


def _entries(metadata: Json, field: str) -> dict[str, Any]:
    entries = metadata.get(field)
    return entries if isinstance(entries, dict) else {}
