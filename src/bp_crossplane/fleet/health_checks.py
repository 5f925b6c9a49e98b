"""The claims step's health checks, which are written from the blueprint's APIs."""

import re
import textwrap

from bp_crossplane.blueprint import Api, Blueprint
from bp_crossplane.fleet.bundle import BUNDLE, GENERATED_CHECKS
from bp_crossplane.fleet.sovereign import Fleet
from bp_crossplane.manifests import Json, group_of, mappings_at, parse_documents, text_at

# Crossplane copies a composite's old conditions to an edited claim and stamps them with the new
# generation. So the scripts also name, in their message, the generation that they judged.
CLAIM_IS_READY = """\
['Synced', 'Ready'].all(t, status.conditions.exists(c, c.type == t))
&& status.conditions.filter(c, c.type in ['Synced', 'Ready', 'Fulfilled']).all(c,
c.status == 'True'
&& (!has(c.observedGeneration) || c.observedGeneration == metadata.generation)
&& (!has(c.message) || !c.message.contains('[claim generation ')
|| c.message.endsWith('[claim generation ' + string(metadata.generation) + ']')))"""


def group_and_kind(check: Json) -> tuple[str, str]:
    """What Flux tells two checks apart by."""
    return group_of(check), text_at(check, "kind")


def checked_kind(api: Api) -> str:
    return api.claim_kind or api.composite_kind


def with_health_checks(files: dict[str, str], fleet: Fleet, blueprint: Blueprint) -> dict[str, str]:
    """Return a bundle's files with a check added for each API, where a file has the marker."""

    def rewrite(found: re.Match[str]) -> str:
        present = {group_and_kind(it): it for it in _parsed(found["checks"])}
        wanted = {group_and_kind(it): it for it in map(_check_of, blueprint.apis)}
        if wanted.keys() <= present.keys():
            return found[0]
        # Flux refuses a second check of one kind, so a sovereign's own keeps its place.
        inputs = (fleet.load(name).inputs for name in fleet.names)
        own = {group_and_kind(it) for each in inputs for it in mappings_at(each, "healthChecks")}
        checks = {key: check for key, check in wanted.items() if key not in own} | present
        text = _written([checks[key] for key in sorted(checks)])
        return found["marker"] + textwrap.indent(text, found["indent"])

    return {name: GENERATED_CHECKS.sub(rewrite, text) for name, text in files.items()}


def _check_of(api: Api) -> Json:
    return {"apiVersion": f"{api.group}/{api.version['name']}", "kind": checked_kind(api)}


def _parsed(checks: str) -> list[Json]:
    return mappings_at(parse_documents(f"checks:\n{checks}", BUNDLE)[0].data, "checks")


def _written(checks: list[Json]) -> str:
    first = "- apiVersion: {}\n  kind: {}\n  current: &ready >-\n{}\n"
    other = "- {{apiVersion: {}, kind: {}, current: *ready}}\n"
    expression = textwrap.indent(CLAIM_IS_READY, " " * 4)
    return "".join(
        (other if index else first).format(check["apiVersion"], check["kind"], expression)
        for index, check in enumerate(checks)
    )
