"""The claims step's health checks, which are written from the blueprint's APIs."""

import re
import textwrap

from bp_crossplane.blueprint import Api, Blueprint
from bp_crossplane.fleet.bundle import GENERATED_CHECKS
from bp_crossplane.fleet.sovereign import Fleet
from bp_crossplane.manifests import Json, dump, group_of, mappings_at, text_at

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


def checked_type(api: Api) -> tuple[str, str]:
    """The apiVersion and kind of an API's claims, or of its composites if it has no claims."""
    version = next(each for each in api.xrd.data["spec"]["versions"] if each["referenceable"])
    return f"{api.group}/{version['name']}", api.claim_kind or api.composite_kind


def with_health_checks(files: dict[str, str], fleet: Fleet, blueprint: Blueprint) -> dict[str, str]:
    """Return a bundle's files with one check for each API, where a file has the marker."""

    def rewrite(found: re.Match[str]) -> str:
        types = sorted(map(checked_type, blueprint.apis))
        present = set(re.findall(r"kind: (\w+)", found["checks"]))
        if new := {kind for _, kind in types} - present:
            # Flux refuses a second check of one kind, so a sovereign's own keeps its place.
            inputs = (fleet.load(name).inputs for name in fleet.names)
            checks = (check for each in inputs for check in mappings_at(each, "healthChecks"))
            own = {text_at(check, "kind") for check in checks}
            types = [(version, kind) for version, kind in types if kind not in new & own]
        return found["marker"] + textwrap.indent(_checks(types), found["indent"])

    return {name: GENERATED_CHECKS.sub(rewrite, text) for name, text in files.items()}


def _checks(types: list[tuple[str, str]]) -> str:
    first = "- apiVersion: {}\n  kind: {}\n  current: &ready >-\n{}\n"
    other = "- {{apiVersion: {}, kind: {}, current: *ready}}\n"
    expression = textwrap.indent(CLAIM_IS_READY, " " * 4)
    return "".join(
        (other if index else first).format(api_version, dump(kind).strip(), expression)
        for index, (api_version, kind) in enumerate(types)
    )
