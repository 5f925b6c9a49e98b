"""A family's advice.yaml: what to do about each reason that its claims give."""

import dataclasses
from collections.abc import Sequence
from typing import Literal

from bp_crossplane.blueprint.families import Family
from bp_crossplane.blueprint.values import check_source
from bp_crossplane.manifests import Finding, FindingsError, read_documents

ADVICE = "advice.yaml"


@dataclasses.dataclass(frozen=True)
class Advice:
    """One entry. The first that fits a claim's condition counts."""

    reasons: Sequence[str]
    do: str
    # If there are any, the message must have one of them.
    containing: Sequence[str] = ()
    # What has to change: something of the claim's, its ProviderConfig's credentials, or nothing.
    cause: Literal["claim", "credentials", "time"] = "claim"

    def fits(self, reason: str, message: str) -> bool:
        has_words = not self.containing or any(words in message for words in self.containing)
        return reason in self.reasons and has_words


def read_advice(family: Family) -> list[Advice]:
    """Return a family's entries, if it has any. A fault is a FindingsError."""
    if ADVICE not in family.files:
        return []
    path = family.files[ADVICE]
    is_beside = path.parent == family.files["family.yaml"].parent
    file = family.document.file.removesuffix("family.yaml") + ADVICE if is_beside else str(path)
    documents = read_documents(path, file)
    if len(documents) != 1:
        message = f"this file holds {len(documents)} documents; it must hold exactly one"
        raise FindingsError([Finding(file, 1, "error", "family", message)])
    check_source(documents[0], "advice", "family")
    return [Advice(**entry) for entry in documents[0].data["advice"]]
