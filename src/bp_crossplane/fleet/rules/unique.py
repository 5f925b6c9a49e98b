"""What only one claim may hold: an external name, and what its family declares unique."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Self

from bp_crossplane.blueprint import EXTERNAL_NAME, Claim
from bp_crossplane.fleet.rules.scope import ClaimScope
from bp_crossplane.manifests import Document, FieldPath, Finding, Severity, text_at

_EXTERNAL_NAME = ("metadata", "annotations", EXTERNAL_NAME)


@dataclasses.dataclass(frozen=True, slots=True)
class UniqueValue:
    """A value that one claim holds. Two of one rule clash if they have the same `what`."""

    rule: str
    what: str
    fix: str
    holder: str
    # The claim's position without its content, since a whole fleet's values are kept.
    place: Document
    path: FieldPath
    # Set if it must be unique in the whole fleet: text that any file which holds it must contain.
    fleet_search_text: str = ""
    # If both sides of a clash have this advice, the clash is only a warning.
    lenient_fix: str | None = None

    @classmethod
    def of(
        cls,
        claim: Claim,
        path: FieldPath,
        rule: str,
        what: str,
        fix: str,
        *,
        fleet_search_text: str = "",
        lenient_fix: str | None = None,
    ) -> Self:
        place = dataclasses.replace(claim.document, data={})
        return cls(rule, what, fix, str(claim), place, path, fleet_search_text, lenient_fix)


def declared_values(scope: ClaimScope) -> Iterator[UniqueValue]:
    """The values of `externalNames` and `uniqueKeys` in each claim's family.yaml."""
    for claim in scope.claims():
        family, obj = scope.blueprint.family_of(claim.api), claim.obj
        kind = claim.api.claim_kind or claim.api.composite_kind
        name = text_at(obj, *_EXTERNAL_NAME)
        # On an offering's instance the annotation means nothing.
        if name and (claim.api.claim_kind or family.external_names):
            what, fix = f"{kind} ID {name}", "a resource can have only one claim, so remove one"
            mark = name if family.external_names == "fleet" else ""
            yield UniqueValue.of(
                claim, _EXTERNAL_NAME, "duplicate-id", what, fix, fleet_search_text=mark
            )
        for key in family.unique_keys:
            if described := key.describe(kind, obj):
                yield UniqueValue.of(
                    *(claim, key.field, key.rule, described, key.fix),
                    fleet_search_text=str(key.value(obj)) if key.scope == "fleet" else "",
                    lenient_fix=key.fix_if_adopted if name else None,
                )


def clashes(values: Iterable[UniqueValue]) -> Iterator[Finding]:
    """Report each holder of a value but the first."""
    firsts: dict[tuple[str, str], UniqueValue] = {}
    for value in values:
        first = firsts.setdefault((value.rule, value.what), value)
        if first is not value:
            where = f"{first.place.file}:{first.place.line(first.path)}"
            lenient_fix = first.lenient_fix and value.lenient_fix
            severity: Severity = "warning" if lenient_fix else "error"
            problem = f"{value.what} is also claimed by {first.holder} at {where}"
            message = f"{problem}; {lenient_fix or value.fix}"
            yield value.place.finding(value.path, value.rule, message, severity)
