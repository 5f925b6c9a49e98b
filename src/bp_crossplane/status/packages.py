"""What Crossplane says of the providers, the function and the XRDs."""

from collections.abc import Iterator

from bp_crossplane.manifests import Identity, Json
from bp_crossplane.status.conditions import condition, printable
from bp_crossplane.status.model import Problem, Severity, Subject
from bp_crossplane.status.snapshot import PACKAGES, XRDS, Snapshot

_CORE = "Wait. If it lasts, check that Crossplane's pod runs, in crossplane-system."
_ADVICE = {
    "Installed": (
        "Check that the cluster can pull the package: its tag, and packages.mirror and "
        "packages.pullSecrets among the values in inputs.yaml."
    ),
    "Healthy": "Read its pod's events and log: `kubectl --namespace crossplane-system get pods`.",
}


def package_problems(snapshot: Snapshot, core: tuple[Identity, ...]) -> Iterator[Problem]:
    """`core` is the release of Crossplane itself, without which nothing gets a status."""
    for type_meta in PACKAGES:
        for package in snapshot.of_kind(type_meta):
            yield from _first_unmet(package, ["Installed", "Healthy"], core)
    for xrd in snapshot.of_kind(XRDS):
        spec = xrd["spec"]
        if (spec["group"], spec["names"]["kind"]) in snapshot.xrds:
            wanted = ["Established", "Offered"] if "claimNames" in spec else ["Established"]
            yield from _first_unmet(xrd, wanted, core)


def _first_unmet(obj: Json, wanted: list[str], core: tuple[Identity, ...]) -> Iterator[Problem]:
    subject = Subject(Identity.of(obj))
    for name in wanted:
        said = condition(obj, name)
        if said.holds:
            continue
        if said.status in ("", "True"):
            message = f"Crossplane has not reported it {name} yet."
            yield Problem("package", subject, "Waiting", message, _CORE, Severity.WAITING, core)
        else:
            advice = _ADVICE.get(name, f"See `kubectl describe xrd {subject.identity.name}`.")
            message = printable(said.message) or f"It is not {name}."
            yield Problem("package", subject, printable(said.reason), message, advice)
        return
