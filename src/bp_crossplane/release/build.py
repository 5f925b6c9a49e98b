"""Templates, validates and packages, and leaves the results in dist/."""

import dataclasses
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from bp_crossplane.blueprint import (
    CHART_NAME,
    Blueprint,
    Report,
    load_blueprint,
    package_chart,
    staged_chart,
    write_chart,
)
from bp_crossplane.fleet import Fleet, bundle_files, check_fleet
from bp_crossplane.fleet.health_checks import with_health_checks
from bp_crossplane.manifests import FindingsError
from bp_crossplane.workspace import Workspace, replace_folder, write_file, write_files

# The chart's file that names the broker's image. Only a published chart has it.
BROKER_IMAGE = "offerings/broker-image.txt"


@dataclasses.dataclass(frozen=True)
class Built:
    """What a build made, and the report of its checks, which holds at most warnings."""

    blueprint: Blueprint
    # Where the packaged chart goes, and its bytes.
    archive: Path
    chart: bytes
    # The text of each file of the Flux artifact, by its path there.
    bundle: dict[str, str]
    report: Report


def build(
    workspace: Workspace,
    crds: Path | Sequence[Path] | None = None,
    *,
    demand_kubeconform: bool = False,
    write: bool = True,
    progress: Callable[[str], None] = lambda _text: None,
) -> Built:
    """Build. With any error among the findings, or without `write`, dist/ stays as it was."""
    fleet = Fleet(workspace)
    blueprint = load_blueprint(workspace, crds, fleet.chart_version)
    report = Report()
    with staged_chart(blueprint) as chart:
        check_fleet(fleet, blueprint, chart, report, progress=progress)
        report.finish(blueprint, demand_kubeconform=demand_kubeconform)
        if report.errors:
            raise FindingsError(report.findings)
        content = package_chart(chart)

    archive = workspace.dist / f"{CHART_NAME}-{blueprint.version}.tgz"
    bundle = with_health_checks(bundle_files(workspace), fleet, blueprint)
    built = Built(blueprint, archive, content, bundle, report)
    if write:
        _write_dist(workspace, built)
    return built


def with_broker_image(workspace: Workspace, built: Built, image: str, *, write: bool) -> Built:
    """Pack the chart again with the image's digest in it, since Flux verifies only the chart."""
    texts = built.blueprint.chart_texts | {BROKER_IMAGE: f"{image}\n"}
    blueprint = dataclasses.replace(built.blueprint, chart_texts=texts)
    with staged_chart(blueprint) as chart:
        built = dataclasses.replace(built, blueprint=blueprint, chart=package_chart(chart))
    if write:
        _write_dist(workspace, built)
    return built


def _write_dist(workspace: Workspace, built: Built) -> None:
    with workspace.lock():
        with replace_folder(workspace.dist / CHART_NAME) as folder:
            write_chart(built.blueprint, folder)
        with replace_folder(workspace.dist / "bundle") as folder:
            write_files({folder / name: text for name, text in built.bundle.items()})
        with replace_folder(workspace.dist / "schemas") as folder:
            _write_schemas(built.blueprint, folder)
        write_file(built.archive, built.chart)


def _write_schemas(blueprint: Blueprint, folder: Path) -> None:
    """Write a JSON schema of each of our kinds, laid out as schema catalogues are."""
    for kind in blueprint.kinds:
        if blueprint.api_of({"apiVersion": kind.api_version, "kind": kind.kind}):
            group, _, version = kind.api_version.partition("/")
            path = folder / group / f"{kind.kind.lower()}_{version}.json"
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(kind.json_schema(), indent=2) + "\n", encoding="utf-8")
