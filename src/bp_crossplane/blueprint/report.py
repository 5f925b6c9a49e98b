"""What a validation found, and how much it looked at."""

import dataclasses
from collections import Counter

from bp_crossplane.blueprint.model import Blueprint
from bp_crossplane.blueprint.places import KINDS
from bp_crossplane.kube import Kind, Kinds, Violation, conform
from bp_crossplane.manifests import Document, Finding, Json


@dataclasses.dataclass(frozen=True)
class Emitted:
    """An object that we emit, what to call it, and the source to blame if it is refused."""

    obj: Json
    label: str
    source: Document
    # Whether Helm rendered it. Only for those may the cache keep what kubeconform said.
    of_chart: bool = False


class Deduplicator:
    """Drops emitted objects that a schema cannot tell from a valid one that was kept before."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        self._is_valid: dict[tuple[Kind, object], bool | None] = {}

    def keeps(self, emitted: Emitted) -> bool:
        obj = emitted.obj
        kind = self._kinds.get(obj.get("apiVersion", ""), obj.get("kind", ""))
        if kind is None:
            return True
        key = (kind, kind.shape(obj))
        if key not in self._is_valid:  # Most shapes of one sovereign never come again.
            self._is_valid[key] = None
            return True
        if self._is_valid[key] is None:
            self._is_valid[key] = not kind.check_schema(obj)
        return not self._is_valid[key]


@dataclasses.dataclass
class Report:
    """Collects findings, and the emitted objects, for kubeconform to check together."""

    findings: list[Finding] = dataclasses.field(default_factory=list)
    # By the singular noun for what was checked.
    checked: Counter[str] = dataclasses.field(default_factory=Counter)
    emitted: list[Emitted] = dataclasses.field(default_factory=list)
    engine: str = ""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def absorb(self, other: "Report") -> None:
        self.findings += other.findings
        self.checked.update(other.checked)
        self.emitted += other.emitted

    def finish(self, blueprint: Blueprint, *, demand_kubeconform: bool = False) -> None:
        """Check all that was emitted, and put the findings in order."""
        for of_chart in (True, False):
            group = [each for each in self.emitted if each.of_chart == of_chart]
            objects, kinds = [each.obj for each in group], blueprint.kinds
            outcome = conform(objects, kinds, demand_kubeconform=demand_kubeconform, keep=of_chart)
            self.engine = outcome.engine
            for index, violations in outcome.violations.items():
                self.findings += (_refusal(blueprint, group[index], it) for it in violations)
        self.emitted = []
        self.checked = +self.checked
        self.findings = sorted(set(self.findings))


def _refusal(blueprint: Blueprint, emitted: Emitted, violation: Violation) -> Finding:
    type_meta = str(emitted.obj.get("apiVersion")), str(emitted.obj.get("kind"))
    is_tabled = type_meta not in blueprint.complete_kinds
    message = f"{emitted.label} is not valid: {violation.message}"
    if violation.rule.startswith("unknown-") and is_tabled and "?" not in message:
        message += f", or add it to a table in {KINDS}"
    path = violation.path if emitted.obj is emitted.source.data else ()
    return emitted.source.finding(path, "emitted", message)
