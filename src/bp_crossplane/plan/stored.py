"""A claim as the cluster stores it, and why the cluster would refuse an edit to it."""

from functools import cached_property
from typing import Any

from bp_crossplane.blueprint import EXTERNAL_NAME, Api, Blueprint, Claim
from bp_crossplane.kube import Admission, Violation
from bp_crossplane.manifests import (
    Document,
    FindingsError,
    Identity,
    Json,
    field,
    text_at,
)

_EXTERNAL_NAME = ("metadata", "annotations", EXTERNAL_NAME)


class StoredClaim(Claim):
    """A claim with the API and the chart values that run it. It is admitted only when needed."""

    def __init__(
        self,
        document: Document,
        api: Api,
        blueprint: Blueprint,
        values: Json,
        previous: "StoredClaim | None" = None,
    ) -> None:
        """`previous` is the same claim in the base."""
        self.document, self.api, self.blueprint = document, api, blueprint
        self.values, self.previous = values, previous

    def continued(self, document: Document) -> "StoredClaim":
        """Return what becomes of it where nothing that runs it changes."""
        return StoredClaim(document, self.api, self.blueprint, self.values, self)

    @cached_property
    def identity(self) -> Identity:
        return self.api.identity(self.document.data)

    @property
    def external_name(self) -> str | None:
        """Crossplane puts the annotation back if it is removed."""
        kept = self.previous.external_name if self.previous else None
        return text_at(self.document.data, *_EXTERNAL_NAME) or kept

    @property
    def cloud_name(self) -> str | None:
        """The resource's name, in a family where that tells one from another."""
        path = self.blueprint.family_of(self.api).name_field
        return (path and text_at(self.document.data, *path)) or None

    @cached_property
    def has_same_logic(self) -> bool:
        """Whether the Compositions, and the values that they see, are those of the base."""
        before = self.previous
        return bool(
            before and logic_of(before.api, before.values) == logic_of(self.api, self.values)
        )

    @cached_property
    def is_unchanged(self) -> bool:
        before = self.previous
        return (
            before is not None
            and before.document.data == self.document.data
            and (before.api is self.api or before.api.xrd.data == self.api.xrd.data)
            and self.has_same_logic
        )

    @cached_property
    def obj(self) -> Json:  # type: ignore[override]
        """The claim with its defaults. One that is not valid in itself is a FindingsError."""
        before = self.previous
        if before is None:
            return self._admission.object
        if self.is_unchanged:
            return before.obj
        kept: Json = _keep_defaults(
            self._admission.object, self.document.data, before.obj, before.document.data
        )
        if not self.external_name:
            return kept
        annotations = kept["metadata"].get("annotations", {}) | {EXTERNAL_NAME: self.external_name}
        return kept | {"metadata": kept["metadata"] | {"annotations": annotations}}

    @cached_property
    def refusals(self) -> list[Violation]:
        """Why the cluster would keep the claim of the base instead."""
        before = self.previous
        if before is None or self.is_unchanged:
            return []
        found = list(self._admission.violations)
        if before.external_name not in (None, self.external_name):
            message = (
                f"Crossplane reverts an edit to the external name, so the claim keeps "
                f"{before.external_name}; lower the claim to Observe, remove it in the next "
                "commit, and add it with the new external name in a third"
            )
            found.append(Violation(_EXTERNAL_NAME, "external-name", message))
        return found

    @cached_property
    def _admission(self) -> Admission:
        document, before = self.document, self.previous
        data = document.data
        kind = self.blueprint.kinds.get(data["apiVersion"], data["kind"])
        if kind is None:
            message = f"{data['kind']} is not served at {data['apiVersion']}; correct apiVersion"
            raise FindingsError([document.finding(("apiVersion",), "unknown-kind", message)])
        admission = kind.admit(data, before.obj if before else None)
        is_edited = before is None or before.document.data != data
        if admission.violations and is_edited and (faults := kind.admit(data).violations):
            raise FindingsError(document.finding(v.path, v.rule, v.message) for v in faults)
        return admission


def logic_of(api: Api, values: Json) -> tuple[Any, ...]:
    """All that decides what an API makes of a claim."""
    compositions = {name: each.data["spec"] for name, each in api.compositions.items()}
    return compositions, values.get("cluster"), values.get(api.family)


def _keep_defaults(admitted: Any, written: Any, stored: Any, was_written: Any) -> Any:
    """A default is stored with the claim, so a new default reaches only new claims."""
    if not (isinstance(admitted, dict) and isinstance(stored, dict)):
        return admitted
    kept = {}
    for name, value in admitted.items():
        now, then = field(written, name), field(was_written, name)
        is_defaulted = now is None and then is None and name in stored
        kept[name] = (
            stored[name] if is_defaulted else _keep_defaults(value, now, stored.get(name), then)
        )
    return kept
