"""The deletion guard, judged by a real API server. tests/live has it under real Crossplane."""

import contextlib
import itertools

import pytest

from bp_crossplane import tools
from bp_crossplane.blueprint import template_chart, write_chart
from bp_crossplane.kube import derive_crds
from bp_crossplane.manifests import dump, parse_documents
from support.blueprint.shipped import blueprint_with, hetzner_claim
from support.harness.programs import need
from support.kube.apiserver import ApiServer

ALLOW = {"compose.openova.io/allow-delete": "true"}
CROSSPLANE = "system:serviceaccount:crossplane-system:crossplane"
COLLECTOR = "system:serviceaccount:kube-system:generic-garbage-collector"
OWNER = {"apiVersion": "compose.openova.io/v1alpha1", "kind": "XPool", "name": "p", "uid": "1"}
CLAIM_REF = {"apiVersion": "a/v1", "kind": "HetznerVolume", "namespace": "default", "name": "a"}
VOLUMES = blueprint_with("HetznerVolume")
NUMBERS = itertools.count()


def any_fields(plural, kind, group):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {"group": group, "scope": "Cluster", "names": {"plural": plural, "kind": kind}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": spec | {"versions": [version]},
    }


def install(server, chart, **guard):
    tools.run(
        *("helm", "upgrade", "--install", "apis", chart, "--namespace=crossplane-system"),
        *(f"--kubeconfig={server.kubeconfig}", "--values=-"),
        stdin=dump({"guard": guard}),
    )


@pytest.fixture(scope="module")
def chart(tmp_path_factory):
    need("helm")
    write_chart(VOLUMES, folder := tmp_path_factory.mktemp("chart"))
    return folder


@pytest.fixture(scope="module")
def server(chart):
    """A server of its own, since the guard would stop other tests from cleaning up."""
    (volumes,) = VOLUMES.apis
    kinds = {(it["apiVersion"], it["kind"]) for it in template_chart(chart, "apis", {})}
    with ApiServer() as started:
        crds = [any_fields(f"{kind.lower()}s", kind, api.split("/")[0]) for api, kind in kinds]
        for crd, (api_version, _) in zip(crds, kinds, strict=True):
            crd["spec"]["versions"][0]["name"] = api_version.split("/")[1]
        crds += [any_fields("disks", "Disk", group) for group in GROUPS]
        started.load_crds([*crds, *derive_crds(volumes.xrd.data)])
        started.ensure_namespace("crossplane-system")
        install(started, chart, enabled=True)
        probe = stored(started, volume())
        started.wait("the guard", lambda: refusal(started, probe))
        yield started


GROUPS = ("server.hetzner.crossplane.io", "toy.example.org")


def volume(**options):
    return hetzner_claim("Volume", **options)


def composite(**spec):
    claim = volume()
    return claim | {"kind": "XHetznerVolume", "metadata": {}, "spec": claim["spec"] | spec}


def disk(**spec):
    body = {"apiVersion": "toy.example.org/v1", "kind": "Disk", "spec": {"forProvider": {}} | spec}
    return body | {"metadata": {"ownerReferences": [OWNER]}}


def stored(server, obj, status=None, **metadata):
    own = obj["metadata"] | metadata | {"name": f"n{next(NUMBERS)}"}
    created = server.apply(obj | {"metadata": own})
    return server.patch_status(created, status) if status else created


def refusal(server, obj, user=None):
    """Why the server would not delete an object; empty if it would."""
    with server.impersonating(user) if user else contextlib.nullcontext():
        return server.delete(obj, dryRun="All").message


def says(destroys, level=None):
    condition = {"type": "DeletionDestroys", "status": destroys, "reason": "R"}
    status = {"conditions": [condition | {"lastTransitionTime": "2030-01-01T00:00:00Z"}]}
    return status | ({"management": level} if level else {})


CLAIMS = {
    "new, and so at Own": (volume(), None, True),
    "at Own": (volume(management="Own"), says("True", "Own"), True),
    "adopted, and so at Observe": (volume(adopts="7"), None, False),
    "adopted at Own": (volume(adopts="7", management="Own"), None, True),
    "at Manage": (volume(management="Manage"), None, False),
    "at Own, but protected": (volume(management="Own"), says("False", "Own"), False),
    "lowered a moment ago": (volume(management="Manage"), says("True", "Own"), True),
    "lowered, with no verdict": (volume(management="Manage"), {"management": "Own"}, True),
    "raised a moment ago": (volume(management="Own"), says("False", "Manage"), True),
    "whose script has failed": (volume(), says("Unknown", "Own"), True),
    "a bare composite": (composite(), None, True),
}


@pytest.mark.parametrize(("claim", "status", "is_refused"), CLAIMS.values(), ids=CLAIMS)
def test_a_claim_is_kept_if_it_would_destroy_until_it_is_annotated(
    server, claim, status, is_refused
):
    claim = stored(server, claim, status)

    assert ("would destroy" in refusal(server, claim)) == is_refused
    assert bool(refusal(server, claim, CROSSPLANE)) == is_refused
    assert bool(refusal(server, claim, COLLECTOR)) == is_refused
    assert server.patch(claim, {"metadata": {"annotations": ALLOW}})
    assert refusal(server, claim) == ""


def test_the_command_in_the_refusal_lifts_the_guard_and_no_other_value_does(server):
    claim = stored(server, volume(), annotations=dict.fromkeys(ALLOW, "yes"))
    message = refusal(server, claim)
    assert "first set spec.management to Manage" in message

    server.kubectl(*message.split("`")[1].split()[1:])

    assert refusal(server, claim) == ""


def test_a_composite_goes_only_with_its_claim_or_with_what_composed_it(server):
    claimed = stored(server, composite(claimRef=CLAIM_REF))
    composed = stored(server, composite(), ownerReferences=[OWNER])

    users = (None, CROSSPLANE, COLLECTOR)
    assert [bool(refusal(server, claimed, user)) for user in users] == [True, False, True]
    assert [bool(refusal(server, composed, user)) for user in users] == [True, True, False]
    with server.impersonating(CROSSPLANE):
        every = "/apis/compose.openova.io/v1alpha1/xhetznervolumes"
        only = f"metadata.name={claimed['metadata']['name']}"
        assert "would destroy" in server.request("DELETE", every, fieldSelector=only).message


@pytest.mark.parametrize(
    ("spec", "is_refused"),
    [
        ({}, True),
        ({"deletionPolicy": "Orphan"}, False),
        ({"managementPolicies": ["Observe", "Delete"], "deletionPolicy": "Orphan"}, True),
        ({"managementPolicies": ["Observe", "Update"], "deletionPolicy": "Delete"}, False),
    ],
)
def test_a_managed_resource_of_any_provider_goes_only_with_its_composite(server, spec, is_refused):
    managed = stored(server, disk(**spec))

    assert bool(refusal(server, managed)) == is_refused
    assert ("no longer asks for it" in refusal(server, managed, CROSSPLANE)) == is_refused
    assert refusal(server, managed, COLLECTOR) == ""
    assert refusal(server, stored(server, disk(**spec), annotations=ALLOW), CROSSPLANE) == ""


def test_a_deletion_that_a_usage_delayed_is_let_through_again(server):
    delayed = {"usage.crossplane.io/deletion-attempt-with-policy": "Foreground"}
    managed = stored(server, disk(), annotations=delayed)

    assert (bool(refusal(server, managed)), refusal(server, managed, CROSSPLANE)) == (True, "")


def test_what_is_not_ours_is_not_hindered(server):
    theirs = OWNER | {"apiVersion": "other.example.org/v1"}
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {}}
    others = [
        stored(server, disk(), ownerReferences=[theirs]),
        stored(server, disk(), ownerReferences=[]),
        stored(server, config_map, ownerReferences=[OWNER]),
        any_fields("disks", "Disk", "toy.example.org"),
    ]

    assert [refusal(server, each) for each in others] == [""] * 4


def test_no_definition_goes_that_would_take_claims_or_resources_with_it(server):
    (xrd, *_) = server.list("apiextensions.crossplane.io/v1", "CompositeResourceDefinition")
    claims = any_fields("hetznervolumes", "HetznerVolume", "compose.openova.io")
    managed = any_fields("disks", "Disk", GROUPS[0])

    for definition in (xrd, claims, managed):
        assert "would delete every" in refusal(server, definition)
        assert "would delete every" in refusal(server, definition, COLLECTOR)
    assert server.patch(xrd, {"metadata": {"annotations": ALLOW}})
    assert refusal(server, xrd) == refusal(server, claims, CROSSPLANE) == ""


def test_a_namespace_stays_while_a_claim_in_it_is_guarded(server):
    namespace = stored(server, {"apiVersion": "v1", "kind": "Namespace", "metadata": {}})
    name = namespace["metadata"]["name"]
    stored(server, volume(management="Manage"), namespace=name)
    assert refusal(server, namespace) == ""

    claim = stored(server, volume(), namespace=name)

    title = f"HetznerVolume {name}/{claim['metadata']['name']}"
    server.wait("a refusal", lambda: title in refusal(server, namespace))
    assert server.patch(claim, {"metadata": {"annotations": ALLOW}})
    server.wait("no refusal", lambda: not refusal(server, namespace))


def test_an_api_of_another_group_is_guarded_and_its_neighbours_are_not(server, tmp_path):
    write_chart(VOLUMES, tmp_path)
    xrd = (tmp_path / "apis/hetzner/xrd-hetzner-volume.yaml").read_text()
    own = xrd.replace("compose.openova.io", "toy.example.org")
    (tmp_path / "apis/hetzner/xrd-toy.yaml").write_text(own)
    server.load_crds(derive_crds(parse_documents(own, "xrd")[0].data))
    claim = stored(server, volume() | {"apiVersion": "toy.example.org/v1alpha1"})

    policy, binding = (
        each | {"metadata": {"name": "toy"}}
        for each in template_chart(tmp_path, "apis", {"guard": {"enabled": True}})
        if each["metadata"]["name"] == "bp-crossplane-guard-claims"
    )
    binding["spec"]["policyName"] = "toy"
    server.apply(policy), server.apply(binding)

    server.wait("a refusal", lambda: "would destroy" in refusal(server, claim))
    assert refusal(server, stored(server, disk(), ownerReferences=[])) == ""
    assert server.delete(binding)


def test_it_outlives_its_release_and_ends_only_when_switched_off(server, chart):
    claim = stored(server, volume())
    flags = ("--namespace=crossplane-system", f"--kubeconfig={server.kubeconfig}")

    kind = ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding")
    bindings = server.list(*kind)

    tools.run("helm", "uninstall", "apis", *flags)
    assert server.list(*kind) == bindings and refusal(server, claim)

    install(server, chart, enabled=False)
    server.wait("no refusal", lambda: not refusal(server, claim))
    install(server, chart, enabled=True)
    server.wait("a refusal", lambda: refusal(server, claim))


def test_it_is_off_unless_asked_for(chart):
    kinds = {each["kind"] for each in template_chart(chart, "apis", {})}

    assert not [kind for kind in kinds if "Admission" in kind]
