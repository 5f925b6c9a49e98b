"""Checks sovereigns one at a time, and hands back only what must be judged across them."""

import dataclasses
import json
import re
from collections.abc import Sequence
from typing import Any

from bp_crossplane.blueprint import Admitted, Blueprint, Emitted, Report, admit_objects
from bp_crossplane.blueprint.report import Deduplicator
from bp_crossplane.fleet.plain_xrds import admit_plain_claims
from bp_crossplane.fleet.resourceset import INPUTS, OPERATOR_GROUP
from bp_crossplane.fleet.rules import SOVEREIGN_RULES
from bp_crossplane.fleet.rules.families import apply_claim_rules
from bp_crossplane.fleet.rules.scope import ClaimScope, Scope
from bp_crossplane.fleet.rules.unique import UniqueValue, clashes
from bp_crossplane.fleet.sovereign import Fleet, Sovereign
from bp_crossplane.manifests import Document, Identity, Json, group_of, is_a
from bp_crossplane.simulate import check_claims

# Kinds without a CRD whose tables have every field.
_WHOLE_TABLES = {("v1", "Namespace"), ("v1", "ConfigMap"), ("v1", "Secret")}


@dataclasses.dataclass
class Batch:
    """What checking some sovereigns leaves."""

    report: Report = dataclasses.field(default_factory=Report)
    # What must be unique in the whole fleet.
    unique: list[UniqueValue] = dataclasses.field(default_factory=list)
    # Users' objects that no schema could judge, reduced to their type and position.
    unchecked: list[Document] = dataclasses.field(default_factory=list)
    # Sovereigns' chart values and where they are written, grouped by what Helm makes of them.
    values: dict[str, list[tuple[Json, Document]]] = dataclasses.field(default_factory=dict)
    # The files that were read outside the sovereigns' own folders.
    shared_files: set[str] = dataclasses.field(default_factory=set)

    def absorb(self, other: "Batch") -> None:
        self.report.absorb(other.report)
        self.unique += other.unique
        self.unchecked += other.unchecked
        self.shared_files |= other.shared_files
        for key, users in other.values.items():
            self.values.setdefault(key, []).extend(users)


class Checker:
    """Checks the sovereigns of one fleet against one blueprint."""

    def __init__(self, fleet: Fleet, blueprint: Blueprint) -> None:
        self._fleet = fleet
        whole = blueprint.complete_kinds | (_WHOLE_TABLES & blueprint.tables.keys())
        self._blueprint = dataclasses.replace(blueprint, complete_kinds=whole)
        self._deduplicator = Deduplicator(blueprint.kinds)
        self._groups = {api.group for api in blueprint.apis}
        self._has_own_templates = blueprint.has_own_templates
        text = "\n".join(it for name, it in blueprint.chart_texts.items() if "templates/" in name)
        self._literals = {"", *re.findall(r'(?="([^"\n]*)")', text)}

    def check(self, names: Sequence[str]) -> Batch:
        batch = Batch()
        for name in names:
            self._check(self._fleet.load(name), batch)
        return batch

    def unique_values_of(self, name: str) -> list[UniqueValue]:
        """What a sovereign holds in the whole fleet, without judging it."""
        sovereign = self._fleet.load(name)
        documents = sovereign.infrastructure + sovereign.elsewhere
        values = self._blueprint.values(sovereign.values)
        admitted = admit_objects(self._blueprint, documents, Report())
        scope = ClaimScope(self._blueprint, documents, admitted, {}, values)
        return [each for each in apply_claim_rules(scope)[1] if each.fleet_search_text]

    def _check(self, sovereign: Sovereign, batch: Batch) -> None:
        blueprint, report = self._blueprint, Report(sovereign.findings + sovereign.warnings)
        report.checked["sovereign"] += 1
        documents = sovereign.objects + sovereign.infrastructure
        users_own = self._without_scaffolded(sovereign, documents, report)
        documents += sovereign.elsewhere
        plain_claims, others = admit_plain_claims(
            blueprint, users_own + sovereign.elsewhere, report
        )
        # Of what a user's own appliers apply, only claims are ours to judge.
        apps = {id(it) for it in sovereign.elsewhere if group_of(it.data) not in self._groups}
        others = [each for each in others if id(each) not in apps]
        unknown = {name for it in sovereign.delivered.values() for name in it.unknown_variables}
        admitted = admit_objects(blueprint, others, report, [f"${{{name}}}" for name in unknown])
        values = self._valid_values(sovereign, batch)
        served = _of_enabled_apis(admitted, values)
        settings = values or blueprint.values_with_everything
        composed = check_claims(
            blueprint, served, settings, report, dangling="error", shortcut=True
        )
        if sovereign.findings:
            # The claim that is referred to may be in a file that could not be read.
            report.findings = [each for each in report.findings if each.rule != "reference"]
        scope = Scope(
            blueprint, documents, admitted, composed, values, self._fleet, sovereign, plain_claims
        )
        for rule in SOVEREIGN_RULES:
            report.findings += rule(scope)
        findings, unique = apply_claim_rules(scope)
        report.findings += [*findings, *clashes(it for it in unique if not it.fleet_search_text)]
        if not any(each.rule == "inputs" for each in report.findings):
            report.checked["bundle object"] += len(sovereign.bundled)
            report.emitted += map(_as_emitted, sovereign.bundled)

        report.emitted = list(filter(self._deduplicator.keeps, report.emitted))
        batch.report.absorb(report)
        batch.unique += [each for each in unique if each.fleet_search_text]
        batch.unchecked += [
            dataclasses.replace(each, data={key: each.data[key] for key in ("apiVersion", "kind")})
            for each in admitted.unchecked
        ]
        own = f"{sovereign.folder}/"
        batch.shared_files.update(path for path in sovereign.files if not path.startswith(own))

    def _without_scaffolded(
        self, sovereign: Sovereign, documents: list[Document], report: Report
    ) -> list[Document]:
        """Treat the objects that bp writes as emitted ones, and return the others for admission."""
        others = []
        for document in documents:
            data = document.data
            if (
                document is sovereign.bundle
                or document is sovereign.input_provider
                or is_a(data, OPERATOR_GROUP, "FluxInstance")
            ):
                report.emitted.append(_as_emitted(document))
            else:
                others.append(document)
        return others

    def _valid_values(self, sovereign: Sovereign, batch: Batch) -> Json | None:
        """Return the merged values if the chart's schema allows them, and note them for Helm."""
        provider, given = sovereign.input_provider, sovereign.values
        if provider is None or not sovereign.steps:
            return None
        values = self._blueprint.values(given)
        if self._blueprint.check_values(values):
            return None
        # Only of the shipped templates do we know that they pass names and URLs on.
        is_shipped = not self._has_own_templates
        key = json.dumps(_masked(values, self._literals) if is_shipped else values, sort_keys=True)
        place = Document(provider.file, {}, provider.source, (*provider.root, *INPUTS, "values"))
        batch.values.setdefault(key, []).append((given, place))
        return values


def _masked(value: Any, literals: set[str]) -> Any:
    """Hide names and URLs: templates only pass a text on, unless it is empty or they name it."""
    if isinstance(value, dict):
        return {key: _masked(item, literals) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, literals) for item in value]
    return "..." if isinstance(value, str) and value not in literals else value


def _of_enabled_apis(admitted: Admitted, values: Json | None) -> Admitted:
    """Leave out the claims whose family is off, since their settings may be missing."""
    claims = admitted.claims
    off = {key for key, claim in claims.items() if values and not claim.api.is_enabled(values)}
    served = {key: claim for key, claim in claims.items() if key not in off}
    return dataclasses.replace(admitted, claims=served, refused=admitted.refused | off)


def _as_emitted(document: Document) -> Emitted:
    return Emitted(document.data, str(Identity.of(document.data)), document)
