"""The task that publishes a release."""

from pathlib import Path
from typing import TYPE_CHECKING

from invoke.exceptions import Exit

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.options import CRDS_HELP, crds_folders
from bp_crossplane.cli.output import note, result
from bp_crossplane.cli.reports import summary
from bp_crossplane.workspace import Workspace

if TYPE_CHECKING:
    from bp_crossplane.blueprint import Blueprint
    from bp_crossplane.release.publish import Release


@command(
    help={
        "registry": "oci://HOST/PATH to push below (default: the one in bootstrap.toml).",
        "key": "Sign with this cosign key, whose password is $COSIGN_PASSWORD, and not keyless.",
        "plain-http": "Reach the registry without TLS.",
        "dry-run": "Say what remains to be done, and write nothing.",
        "demand-kubeconform": "Fail rather than fall back on the built-in validator.",
        "crds": CRDS_HELP,
        "broker-image": "Publish the service broker's image too, and name it in the chart.",
        "broker-base": "Build that on this image (default: distroless Python). Implies the above.",
    },
    placeholders={"registry": "URL", "key": "FILE", "crds": "DIR", "broker-base": "IMAGE"},
)
def publish(
    ctx: Context,
    registry: str | None = None,
    key: str | None = None,
    plain_http: bool = False,
    dry_run: bool = False,
    demand_kubeconform: bool = False,
    crds: str | None = None,
    broker_image: bool = False,
    broker_base: str | None = None,
) -> None:
    """Build, then push, sign, attest and verify the chart and the bundle."""
    from bp_crossplane.fleet import read_bootstrap
    from bp_crossplane.release import publish as publisher
    from bp_crossplane.release import settings
    from bp_crossplane.release.build import build, with_broker_image
    from bp_crossplane.release.history import previous_chart
    from bp_crossplane.release.pins import read_pins
    from bp_crossplane.release.registry import connect

    workspace = Workspace.find()
    bootstrap = read_bootstrap(workspace)
    location = settings.choose_registry(bootstrap, registry)
    base = settings.choose_base(broker_base) if broker_image or broker_base is not None else None
    with connect(location, plain_http=plain_http) as client:
        signer = None
        if key is not None or not dry_run:
            signer = settings.choose_signer(client, bootstrap, None if key is None else Path(key))
        if key and (warning := settings.untrusted_key(bootstrap, location)):
            note(str(warning))

        built = build(
            workspace, crds_folders(crds), demand_kubeconform=demand_kubeconform, write=not dry_run
        )
        for finding in built.report.findings:
            note(str(finding))
        note(summary(built.report))

        version = built.blueprint.version
        image = publisher.compare_image(client, signer, location, built, base) if base else None
        if image:
            built = with_broker_image(workspace, built, str(image.reference), write=not dry_run)
        release = publisher.compare_with_registry(
            client, signer, location, built, read_pins(workspace), image
        )
        if release.is_new:
            previous = previous_chart(client, location, version)
            _check_compatibility(previous, workspace, built.blueprint)
        if dry_run or signer is None:
            _print_steps(release, saw_signatures=signer is not None)
            return
        publisher.publish(client, signer, release, note)
    outcome = "Published" if release.steps else "Already published"
    note(f"{outcome}: the content, signatures and SBOMs of {version} are verified.")
    for part in release.parts:
        result(f"oci://{part.reference}")


def _check_compatibility(
    previous: dict[str, str] | None, workspace: Workspace, blueprint: "Blueprint"
) -> None:
    """Stop a version that does not fit what has changed since the previous chart."""
    from bp_crossplane.plan import check_release
    from bp_crossplane.release.build import BROKER_IMAGE

    if BROKER_IMAGE in (previous or {}) and BROKER_IMAGE not in blueprint.chart_texts:
        raise Exit(
            "The last release has the broker's image, and sovereigns that run it could not install "
            "this one; add --broker-image. Nothing was pushed.",
            code=3,
        )
    findings = check_release(workspace, blueprint, previous) if previous is not None else []
    for finding in findings:
        note(str(finding))
    if any(finding.severity == "error" for finding in findings):
        raise Exit("This version cannot follow the last release. Nothing was pushed.", code=3)


def _print_steps(release: "Release", *, saw_signatures: bool) -> None:
    for action, part in release.steps:
        result(f"would {action} oci://{part.reference}")
    if not release.steps:
        result(f"Nothing to do: {release.chart.reference.tag} is published with this content.")
    if not saw_signatures and any("push" not in part.remaining for part in release.parts):
        note("Without --key, the signatures and SBOMs of what is there were not checked.")
