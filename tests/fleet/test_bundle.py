"""The bundle's order, health checks and safeguards."""

import subprocess

import pytest

from bp_crossplane.blueprint import template_chart
from bp_crossplane.fleet import Fleet, bundle_files
from bp_crossplane.fleet.bundle import GENERATED_CHECKS
from bp_crossplane.fleet.health_checks import CLAIM_IS_READY, with_health_checks
from bp_crossplane.kube import derive_crds, load_crds
from bp_crossplane.manifests import dump, parse_documents
from bp_crossplane.workspace import Workspace
from support import REPO
from support.blueprint.shipped import own_blueprint
from support.fleet.folders import NORTH, is_healthy
from support.harness.programs import need
from support.kube.apiserver import ApiServer

FLEET = Fleet(Workspace(REPO))
SOVEREIGN = FLEET.load(NORTH)
OBJECTS = [each.data for step in SOVEREIGN.steps.values() for each in step]
CHECKS = [check for obj in OBJECTS for check in obj.get("spec", {}).get("healthCheckExprs", [])]
DISTINCT_CHECKS = list({check["current"]: check for check in CHECKS}.values())
PACKAGE = ["Installed", "Healthy"]
NEEDED = {
    "Provider": PACKAGE,
    "Function": PACKAGE,
    "CompositeResourceDefinition": ["Established", "Offered"],
}


def is_current(expression, conditions, spec=None):
    obj = {"metadata": {"generation": 7}, "spec": {"claimNames": {}} if spec is None else spec}
    status = {} if conditions is None else {"status": {"conditions": conditions}}
    return is_healthy(obj | status, expression)


def condition(name, status="True", generation=7):
    return {"type": name, "status": status, "observedGeneration": generation}


@pytest.mark.parametrize("check", DISTINCT_CHECKS, ids=lambda check: check["kind"])
def test_a_health_check_is_false_for_an_absent_false_or_stale_condition(check):
    names, expression = (
        NEEDED.get(check["kind"], ["Synced", "Ready", "Fulfilled"]),
        check["current"],
    )
    assert is_current(expression, [condition(name) for name in names])
    assert is_current(expression, [{"type": name, "status": "True"} for name in names])
    assert not is_current(expression, None) and not is_current(expression, [])
    for name in names:
        others = [condition(other) for other in names if other != name]
        # A Composition of a user's own need not report Fulfilled.
        assert is_current(expression, others) == (name == "Fulfilled")
        for faulty in (
            condition(name, "False"),
            condition(name, "Unknown"),
            condition(name, generation=6),
        ):
            assert not is_current(expression, [*others, faulty])


@pytest.mark.parametrize(
    ("judged", "passes"), [("7", True), ("6", False), ("17", False), ("unknown", False)]
)
def test_an_old_verdict_with_the_claims_new_generation_on_it_does_not_pass(judged, passes):
    verdict = condition("Fulfilled") | {"message": f"All exists. [claim generation {judged}]"}
    assert is_current(CLAIM_IS_READY, [condition("Synced"), condition("Ready"), verdict]) == passes


def test_an_xrd_without_claims_need_not_be_offered():
    [check] = [each for each in CHECKS if each["kind"] == "CompositeResourceDefinition"]
    assert is_current(check["current"], [condition("Established")], spec={})
    assert not is_current(check["current"], [condition("Established", "False")], spec={})


def test_every_kind_of_claim_and_offering_has_a_health_check():
    ours = {(api.group, api.claim_kind or api.composite_kind) for api in own_blueprint().apis}
    checked = {(each["apiVersion"].partition("/")[0], each["kind"]) for each in CHECKS}
    assert {each for each in checked if each[1] not in NEEDED} == ours, "run ./bp init --update"


def test_the_bundle_is_what_bp_writes_into_one_without_checks():
    files = bundle_files()
    bare = {name: GENERATED_CHECKS.sub(r"\g<marker>", text) for name, text in files.items()}
    assert bare != files and with_health_checks(bare, FLEET, own_blueprint()) == files


def test_crossplane_is_the_pinned_one():
    pin = own_blueprint().packages["crossplane"]
    chart = SOVEREIGN.rendered("HelmRelease", "crossplane").data["spec"]["chart"]["spec"]
    source = SOVEREIGN.rendered("HelmRepository", "crossplane").data["spec"]
    assert (source["url"], chart["chart"], chart["version"]) == (
        pin["repository"],
        pin["chart"],
        pin["version"],
    )


def test_no_removal_or_retry_deletes_a_claim():
    claims = SOVEREIGN.claims_step.data["spec"]
    assert (claims["prune"], claims["deletionPolicy"], claims["wait"]) == (True, "Orphan", True)
    assert "force" not in claims and claims["postBuild"] == {}
    assert [each.keys() for each in SOVEREIGN.bundle.data["spec"]["inputsFrom"]] == [
        {"apiVersion", "kind", "name"}
    ]
    [namespace] = [obj for obj in OBJECTS if obj["kind"] == "Namespace"]
    assert namespace["metadata"]["annotations"] == {"fluxcd.controlplane.io/prune": "disabled"}
    releases = [obj["spec"] for obj in OBJECTS if obj["kind"] == "HelmRelease"]
    assert len(releases) == 3
    for action in (spec[name] for spec in releases for name in ("install", "upgrade")):
        assert action["strategy"]["name"] == "RetryOnFailure" and "remediation" not in action


def test_the_bundle_waits_until_its_inputs_are_exported():
    spec = SOVEREIGN.bundle.data["spec"]
    [provider] = spec["inputsFrom"]
    assert spec["dependsOn"] == [provider | {"namespace": "flux-system", "ready": True}]


def test_crossplanes_root_ca_outlives_an_uninstall():
    [source] = SOVEREIGN.rendered("HelmRelease", "crossplane").data["spec"]["valuesFrom"]
    text = SOVEREIGN.rendered(source["kind"], source["name"]).data["data"]["values.yaml"]
    keep = {"helm.sh/resource-policy": "keep"}
    assert parse_documents(text, "values")[0].data["secrets"] == {"customAnnotations": keep}


def test_flux_marks_every_namespace_among_the_claims_never_to_be_pruned(north):
    north.write(
        "infrastructure/team.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: t}}"
    )
    step = north.root / "step.yaml"
    step.write_text(dump(north.load().claims_step.data))
    flags = ["--dry-run", "--kustomization-file", step, "--path", north.path("infrastructure")]
    command = [need("flux"), "build", "kustomization", "bp-crossplane-claims", *flags]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    marks = {
        each.data["metadata"]["name"]: each.data["metadata"]["annotations"]
        for each in parse_documents(output, "flux")
    }
    never = {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
    assert marks == {"infrastructure": never, "t": never}


class Walk:
    """Plays the controllers: applies what a step installs, and only then the CRDs that brings."""

    def __init__(self, server, crds, chart):
        self.server, self.crds, self.chart = server, crds, chart

    def bring(self, *suffixes):
        self.server.load_crds(crd for crd in self.crds if crd["spec"]["group"].endswith(suffixes))

    def apply(self, documents):
        for document in sorted(documents, key=lambda each: each.data["kind"] != "Namespace"):
            self.server.apply(document.data)

    def release(self, sovereign, stage):
        spec = sovereign.rendered("HelmRelease", f"bp-crossplane-{stage}").data["spec"]
        return template_chart(self.chart, spec["values"]["stage"], spec["values"])

    def serves_none_of(self, objects):
        assert objects
        return not any(self.server.serves(obj["apiVersion"], obj["kind"]) for obj in objects)


def test_each_step_is_admitted_with_only_the_crds_of_the_steps_before(crds_dir, packaged_chart):
    export = [need("flux"), "install", "--export"]
    flux = parse_documents(subprocess.run(export, capture_output=True, check=True).stdout, "flux")
    sovereigns = [each for each in map(FLEET.load, FLEET.names) if each.plane == "crossplane"]
    with ApiServer() as server:
        walk = Walk(server, load_crds(crds_dir), packaged_chart)
        server.ensure_namespace("flux-system")
        walk.bring("fluxcd.controlplane.io")
        walk.apply(each for each in SOVEREIGN.objects if each.data["kind"] == "FluxInstance")
        server.load_crds(o.data for o in flux if o.data["kind"] == "CustomResourceDefinition")
        for sovereign in sovereigns:
            assert list(sovereign.steps) == ["crossplane", "apis", "configs", "claims"]
            walk.apply(sovereign.objects + sovereign.steps["crossplane"])
        apis = [obj for each in sovereigns for obj in walk.release(each, "apis")]
        assert walk.serves_none_of([obj for obj in apis if obj["kind"] != "ClusterRole"])
        walk.bring("pkg.crossplane.io", "apiextensions.crossplane.io")

        for sovereign in sovereigns:
            walk.apply(sovereign.steps["apis"])
        for obj in apis:
            server.apply(obj)
        configs = [obj for each in sovereigns for obj in walk.release(each, "configs")]
        claims = [o for s in sovereigns for o in s.infrastructure if o.data["kind"] != "Namespace"]
        assert walk.serves_none_of(configs + [each.data for each in claims])
        providers = [obj["metadata"]["name"] for obj in apis if obj["kind"] == "Provider"]
        walk.bring(*(f"{name.removeprefix('provider-')}.crossplane.io" for name in providers))
        xrds = [obj for obj in apis if obj["kind"] == "CompositeResourceDefinition"]
        server.load_crds(crd for xrd in xrds for crd in derive_crds(xrd))

        for sovereign in sovereigns:
            walk.apply(sovereign.steps["configs"])
        for obj in configs:
            server.apply(obj)
        for sovereign in sovereigns:
            walk.apply(sovereign.steps["claims"] + sovereign.infrastructure)

        # The server must hand the operator the inputs as they were written, empty ones too.
        provider = sovereigns[-1].input_provider.data
        stored = server.get(provider["apiVersion"], provider["kind"], "sovereign", "flux-system")
        assert stored["spec"]["defaultValues"] == sovereigns[-1].inputs
