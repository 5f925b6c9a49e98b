"""The published release that a new version has to be compatible with."""

from collections.abc import Iterable
from pathlib import Path

from bp_crossplane.blueprint import load_blueprint
from bp_crossplane.blueprint.semver import Order, is_version, order_of
from bp_crossplane.errors import InputError, ToolError
from bp_crossplane.fleet import read_bootstrap
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import decode
from bp_crossplane.release.artifacts import Chart, unpack
from bp_crossplane.release.build import BROKER_IMAGE
from bp_crossplane.release.registry import Client, connect
from bp_crossplane.release.settings import choose_registry
from bp_crossplane.workspace import Workspace


def tag_of(version: str) -> str:
    """A tag cannot hold a plus, so Helm and Flux take an underscore for it."""
    return version.replace("+", "_")


def predecessor(tags: Iterable[str], version: str) -> str | None:
    """Choose the newest release that shares a caret range with the version, else the newest.

    Pre-releases do not count, since no such range follows them.
    """
    versions = {tag: tag.replace("_", "+") for tag in tags}
    orders = {tag: order_of(each) for tag, each in versions.items() if is_version(each)}
    releases = [tag for tag, order in orders.items() if order.is_release]
    relatives = [tag for tag in releases if _series(orders[tag]) == _series(order_of(version))]
    return max(relatives or releases, key=orders.__getitem__, default=None)


def previous_chart(client: Client, registry: str, version: str) -> dict[str, str] | None:
    """Return the text of each file of the preceding release's chart, by its path in the chart."""
    repository = f"{registry}/{Chart.name}"
    tag = predecessor(client.tags(repository), version)
    if tag is None:
        return None
    reference = Reference(repository, tag)
    manifest = client.manifest(reference)
    if manifest is None:
        raise ToolError(f"the registry lists {reference} but does not serve it; run this again")
    try:
        files = Chart.files_of(client, reference, manifest)
        return {path.partition("/")[2]: decode(data, path) for path, data in files.items()}
    except InputError as error:
        raise InputError(
            f"the last release, {reference}, is not a chart: {error}; find out who pushed it"
        ) from None


def published_chart(workspace: Workspace, *, plain_http: bool) -> dict[str, str]:
    """Return the files of the chart that sovereigns of the workspace's series run now."""
    bootstrap = read_bootstrap(workspace)
    location = choose_registry(bootstrap, None)
    version = (bootstrap and bootstrap.chart_version) or load_blueprint(workspace).version
    with connect(location, plain_http=plain_http) as client:
        files = previous_chart(client, location, version)
    if files is None:
        raise InputError(f"{location} has no release of the chart; plan without --published")
    return _as_built(files)


def packaged_chart(archive: Path) -> dict[str, str]:
    """As `published_chart`, from a file that `bp build` or `helm pull` wrote."""
    try:
        files = unpack(archive)
    except (InputError, OSError) as error:
        raise InputError(f"{archive} is not a packaged chart: {error}; give a .tgz") from None
    return _as_built({path.partition("/")[2]: decode(data, path) for path, data in files.items()})


def _as_built(files: dict[str, str]) -> dict[str, str]:
    """Leave out what publishing adds, which a plan would take for a change of the sources."""
    return {path: text for path, text in files.items() if path != BROKER_IMAGE}


def _series(order: Order) -> tuple[int, ...]:
    return order.numbers[:1] if order.numbers[0] else order.numbers[:2]
