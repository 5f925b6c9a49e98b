"""The FluxInstance and the bundle, held against the manifests that the real Flux installs."""

import re
import subprocess

import pytest

from bp_crossplane.fleet.checker import Checker
from bp_crossplane.kube import Kinds, load_crds
from bp_crossplane.manifests import dump, parse_documents
from support.blueprint.shipped import own_blueprint
from support.fleet.folders import NORTH, places
from support.harness.programs import need

GATE = "--feature-gates=CancelHealthCheckOnNewRevision=true"
LOCKDOWN = ("flux-instance.yaml", "  sync:\n", "  cluster: {multitenant: true}\n  sync:\n")


def output_of(program, *arguments):
    return subprocess.run([need(program), *arguments], capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def flux_manifests():
    return output_of("flux", "install", "--export")


def findings_of(fleet):
    return Checker(fleet.fleet(), own_blueprint()).check([NORTH]).report.findings


def gated(folder, manifests, fleet):
    """The controllers that get the feature gate from the sovereign's patches."""
    [instance] = [each.data for each in fleet.load().objects if each.data["kind"] == "FluxInstance"]
    (folder / "flux.yaml").write_bytes(manifests)
    kustomization = {"resources": ["flux.yaml"]} | instance["spec"]["kustomize"]
    (folder / "kustomization.yaml").write_text(dump(kustomization))
    built = [each.data for each in parse_documents(output_of("kustomize", "build", folder), "flux")]
    return {
        each["metadata"]["name"]
        for each in built
        if each["kind"] == "Deployment"
        and GATE in each["spec"]["template"]["spec"]["containers"][0]["args"]
    }


def test_a_new_sovereign_has_the_gate_and_a_stored_one_is_told_what_to_add(
    north, tmp_path, flux_manifests
):
    both = {"kustomize-controller", "helm-controller"}
    assert gated(tmp_path, flux_manifests, north) == both

    instance = north.path("flux-instance.yaml")
    stored = instance.read_text().partition("  kustomize:\n")[0]
    instance.write_text(stored)
    [warning] = findings_of(north)
    entry = warning.message.partition("add to spec.kustomize.patches: ")[2]
    instance.write_text(f"{stored}  kustomize:\n    patches:\n      - {entry}\n")
    assert findings_of(north) == []
    assert gated(tmp_path, flux_manifests, north) == both


def test_under_lockdown_each_object_runs_as_an_account_that_flux_makes_an_admin(
    north, flux_manifests
):
    admins = {
        (subject["namespace"], subject["name"])
        for each in parse_documents(flux_manifests, "flux")
        if each.data.get("roleRef", {}).get("name") == "cluster-admin"
        for subject in each.data["subjects"]
    }
    accounts = [
        (each.data["metadata"]["namespace"], each.data["spec"]["serviceAccountName"])
        for step in north.load().steps.values()
        for each in step
        if each.data["kind"] in ("HelmRelease", "Kustomization")
    ]
    assert len(accounts) == 4 and set(accounts) <= admins


def test_lockdown_refuses_a_bundle_that_names_no_accounts(north):
    bundle = north.path("../_bundle/resourceset.yaml")
    bundle.write_text(re.sub(r" *serviceAccountName: \w+-controller\n", "", bundle.read_text()))
    assert findings_of(north) == []
    north.replace(*LOCKDOWN)
    assert [place[2:] for place in places(findings_of(north))] == [("error", "flux")] * 4


def test_lockdown_refuses_a_remote_resource(north):
    north.replace(*LOCKDOWN)
    # The missing file keeps kustomize from being run.
    entries = "  - https://127.0.0.1:1/claims.yaml\n  - missing.yaml\n"
    north.replace("infrastructure/kustomization.yaml", "  - namespace.yaml\n", entries)
    [finding] = [each for each in findings_of(north) if each.rule == "flux"]
    assert finding.line == 5 and "fetches no remote resource" in finding.message


def test_every_real_field_of_a_flux_kind_is_known(flux_manifests, crds_dir):
    def unknown(real, ours, path):
        if "items" in real:
            yield from unknown(real["items"], ours.get("items", {}), path)
        for name, schema in real.get("properties", {}).items() if "properties" in ours else ():
            if name in ours["properties"]:
                yield from unknown(schema, ours["properties"][name], f"{path}.{name}")
            else:
                yield f"{path}.{name}"

    real = Kinds()
    exported = [each.data for each in parse_documents(flux_manifests, "flux")]
    for crd in exported + load_crds(crds_dir / "flux-operator"):
        if crd["kind"] == "CustomResourceDefinition":
            real.add_crd(crd)
    tables = [each for each in own_blueprint().tables.values() if "fluxcd" in each.api_version]
    assert len(tables) == 7
    for table in tables:
        pair = real.get(table.api_version, table.kind), table.to_kind()
        assert (
            list(unknown(*(each.schema["properties"]["spec"] for each in pair), table.kind)) == []
        )
