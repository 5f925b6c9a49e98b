"""Whether a changed chart has the version that its change calls for."""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterator, Mapping

from bp_crossplane.blueprint import Blueprint, chart_files
from bp_crossplane.blueprint.semver import allows, is_version, order_of
from bp_crossplane.fleet import BOOTSTRAP, Fleet
from bp_crossplane.manifests import Document, Finding, Json, parse_documents, read_documents
from bp_crossplane.plan.compatibility import Compatibility, compare_apis
from bp_crossplane.plan.model import Hazard, HazardType
from bp_crossplane.workspace import Workspace

EXAMPLES = "examples"

_CHART = "Chart.yaml"
_API_FILE = re.compile(r"(?!templates/).*/(xrd|composition)-[^/]*\.yaml")
# A range takes a pre-release only if it names one.
_WITH_PRERELEASES = ">=0.0.0-0"


@dataclasses.dataclass(frozen=True)
class ChartChange:
    """How one chart differs from an earlier one."""

    old_version: str
    new_version: str
    # The files that differ, apart from the version itself.
    files: list[str]
    compatibility: Compatibility

    @property
    def hazard(self) -> Hazard | None:
        return Hazard.of(HazardType.VERSION, *self.misfit) if self.misfit else None

    @functools.cached_property
    def misfit(self) -> tuple[str, str] | None:
        """The problem with the version and its fix, if it does not fit."""
        old, new = self.old_version, self.new_version
        if not self.files and old == new:
            return None
        if not (is_version(old) and is_version(new)):
            why = f"the chart's version goes from {old} to {new}, which cannot be compared"
            return why, "write a version such as 1.2.0"
        (major, minor, patch), is_release, _ = order_of(old)
        is_newer = order_of(new) > order_of(old)
        # Nobody follows a pre-release of a breaking version without having asked for it.
        may_break = not is_release and patch == 0 and 0 in (major, minor)
        if self.compatibility.breaks and not may_break:
            if is_newer and not allows(f"^{old} {_WITH_PRERELEASES}", new):
                return None
            fitting = f"{major + 1}.0.0" if major else f"0.{minor + 1}.0"
            why = f"an API breaks, but sovereigns that follow ^{old} could take version {new}"
        elif is_newer:
            return None
        else:
            fitting = f"{major}.{minor}.{patch + 1}"
            why = f"the chart's version must rise above {old}, and is {new}"
        if old == new:
            what = "an API breaks" if self.compatibility.breaks else "the blueprint changes"
            why = f"{what}, but the chart's version stays {old}, and a release never changes"
        return why, (
            f"raise the version to {fitting}: in Chart.yaml, or with chart-version in "
            f"{BOOTSTRAP} if the chart is not this repository's own"
        )


def compare_charts(
    old: Mapping[str, str], new: Mapping[str, str], samples: Callable[[], list[Document]]
) -> ChartChange:
    """Compare two charts, each as the text of its files. `samples` gives claims to try rules on."""
    # Helm writes Chart.yaml anew when it packs a chart.
    before, after = (dict(parse_documents(files[_CHART], _CHART)[0].data) for files in (old, new))
    versions = str(before.pop("version", "")), str(after.pop("version", ""))
    differing = sorted(
        path
        for path in {*old, *new}
        if (before != after if path == _CHART else old.get(path) != new.get(path))
    )
    compatibility = compare_apis(
        _apis([(path, old[path]) for path in differing if path in old]),
        _apis([(path, text) for path, text in new.items() if path in differing or "/xrd-" in path]),
        functools.cache(samples),
    )
    return ChartChange(*versions, differing, compatibility)


def samples_of(fleet: Fleet) -> list[Document]:
    """Every claim and example of a workspace that can be read."""
    found = [each for name in fleet.names for each in fleet.load(name).infrastructure]
    for path in fleet.sources.below(EXAMPLES):
        if path.endswith((".yaml", ".yml")):
            found += fleet.sources.read(path).documents
    return found


def check_release(
    workspace: Workspace, blueprint: Blueprint, published: Mapping[str, str]
) -> list[Finding]:
    """Judge a blueprint against the files of the last published chart.

    A version that does not fit is an error, and so is each break then. Under a version that allows
    them, breaks are warnings.
    """
    fleet = Fleet(workspace)
    change = compare_charts(published, chart_files(blueprint), lambda: samples_of(fleet))
    path = blueprint.chart_folder / _CHART
    place = read_documents(path, workspace.display(path))[0].finding(("version",), "version", "")
    if fleet.bootstrap and fleet.bootstrap.chart_version:
        place = fleet.bootstrap.finding(("chart-version",), "version", "")
    files = {
        kind: api.xrd.file
        for api in blueprint.apis
        for kind in (api.claim_kind, api.composite_kind)
    }
    findings = [
        Finding(
            *((files[each.kind], 1) if each.kind in files else (place.file, place.line)),
            "error" if change.misfit else "warning",
            "api-break",
            f"{each}; this breaks claims written for {change.old_version}",
        )
        for each in change.compatibility.breaks
    ]
    if change.misfit:
        findings.append(dataclasses.replace(place, message="; ".join(change.misfit)))
    return findings


def _apis(files: list[tuple[str, str]]) -> Iterator[Json]:
    for path, text in files:
        if _API_FILE.fullmatch(path):
            yield from (document.data for document in parse_documents(text, path))
