"""From a cloud's own operator to Crossplane: the way that is safe, and each short cut."""

import pytest

from bp_crossplane.fleet import Fleet
from bp_crossplane.fleet.checker import Checker
from bp_crossplane.manifests import dump_all
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import hetzner_claim, own_blueprint
from support.plan.native import (
    CLOUDS,
    EAST,
    NativeSovereign,
    annotated,
    marked,
    native_example,
)
from support.plan.repository import FleetRepository, hazards_of, outline

SPARED = "kustomize.toolkit.fluxcd.io/prune: disabled"


def plain(api_version, kind, name, **spec):
    metadata = {"name": name, "namespace": "default"}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


def release(chart):
    return plain(
        "helm.toolkit.fluxcd.io/v2", "HelmRelease", "operator", chart={"spec": {"chart": chart}}
    )


OPERATORS = {
    "aws": [release("ack-s3")],
    "azure": [release("azure-service-operator")],
    "gcp": [plain("core.cnrm.cloud.google.com/v1beta1", "ConfigConnector", "operator")],
}


def storage(cloud):
    """The least that gives a claim."""
    return native_example(cloud)[: {"aws": 1, "azure": 4, "gcp": 2}[cloud]]


def errors_of(repo):
    report = Checker(Fleet(Workspace(repo.root)), own_blueprint()).check([EAST]).report
    return [f"{each.rule}: {each.message}" for each in report.errors]


def merge(repo):
    """Commit the working tree, which must be valid and safe."""
    plan = repo.plan()
    assert (errors_of(repo), plan.exit_code) == ([], 0)
    repo.commit()
    return plan


def whys(plan):
    return [each.why for each in plan.hazards]


@pytest.mark.parametrize("cloud", CLOUDS)
def test_each_commit_of_the_way_is_valid_and_safe(repo, cloud):
    objects, operator = native_example(cloud), OPERATORS[cloud]
    east = NativeSovereign(repo, cloud, [*operator, *objects])
    adoption = east.adopt()
    assert {each.verdict for each in adoption.entries} == {"adopted"}
    assert [each.text.split()[0] for each in adoption.commits] == [
        *("Add", "Annotate", "Remove", "Select", "Once")
    ]
    assert outline(merge(repo)) == ["no-effect Sovereign"]

    east.runs(*operator, *marked(cloud, objects))
    merge(repo)
    east.runs(*operator, *(each for each in objects if each["kind"] == "Namespace"))
    assert merge(repo).counts["let-go"] == len(adoption.entries)

    east.switch()
    if cloud == "azure":
        for name in ("subscriptionId", "tenantId", "clientId"):
            repo.inputs(f'{name}: ""', f"{name}: 33333333-3333-3333-3333-333333333333", on=EAST)
    counts = merge(repo).counts
    assert counts["adopted"] >= len(adoption.entries) - 1 and counts["created"] == 1

    claims = repo.infrastructure(EAST) / "adoption-claims.yaml"
    for old, new in (("Observe", "Manage"), ("Manage", "Own")):
        repo.replace(claims, f"management: {old}", f"management: {new}")
        assert not merge(repo).counts["created"]


@pytest.mark.parametrize("how", ["removed", "kept in Git", "spared", "spared earlier"])
def test_an_owner_takes_an_unmarked_container_along(repo, how):
    *owners, container = storage("azure")
    container = annotated(container, SPARED) if "spared" in how else container
    east = NativeSovereign(repo, "azure", [*marked("azure", owners), container])
    group, _, service = marked("azure", owners)
    if how == "spared earlier":
        east.runs(*marked("azure", owners))
        repo.commit()
    east.runs(group, service, *([container] if how == "kept in Git" else []))
    plan = repo.plan()
    assert "destroyed default/shop-container" in outline(plan)
    assert whys(plan) == ["it goes with StorageAccount acmeshopdata, which Flux prunes"]


AUTO = {"approvePlan": "auto"}


def terraform(**spec):
    return plain("infra.contrib.fluxcd.io/v1alpha2", "Terraform", "phase0", path="./", **spec)


@pytest.mark.parametrize(
    ("before", "after", "hazards"),
    [
        ([terraform()], terraform(destroy=True), ["destroy"]),
        ([], terraform(destroy=True), ["destroy"]),
        ([terraform(destroy=True)], terraform(destroy=True, approvePlan="auto"), ["destroy"]),
        ([terraform(destroy=True)], terraform(destroy=False), []),
        ([terraform()], terraform(workspace="b"), []),
        ([terraform(**AUTO)], terraform(**AUTO, interval="1h"), []),
        ([terraform(**AUTO)], terraform(**AUTO, workspace="b"), ["unknown"]),
    ],
)
def test_what_tofu_controller_may_destroy_is_no_harmless_edit(repo, before, after, hazards):
    east = NativeSovereign(repo, "hetzner", before)
    east.runs(after)
    assert hazards_of(repo.plan()) == hazards


@pytest.mark.parametrize("is_removed_first", [False, True])
def test_a_claim_must_adopt_what_was_let_go(repo, is_removed_first):
    east = NativeSovereign(repo, "aws", marked("aws", native_example("aws")))
    east.adopt()
    # This claim now stands for a namesake in another region.
    claims = repo.infrastructure(EAST) / "adoption-claims.yaml"
    repo.write(claims, claims.read_text().replace("eu-north-1", "eu-west-1", 1))
    if is_removed_first:
        east.runs()
        repo.commit()
        repo.write(repo.infrastructure(EAST) / "notes.txt", "A later commit")
        repo.commit()
    east.switch()
    plan = repo.plan()
    assert hazards_of(plan) == ["plane"]
    assert whys(plan) == [
        "no claim adopts what Bucket default/shop-data stood for, so nothing would manage it"
    ]


def test_a_shallow_clone_cannot_show_what_was_let_go(repo, tmp_path):
    NativeSovereign(repo, "aws", marked("aws", storage("aws"))).runs()
    repo.commit()
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo.root}", tmp_path / "clone")
    clone = FleetRepository(tmp_path / "clone")
    clone.switch("crossplane", on=EAST)
    assert hazards_of(clone.plan()) == ["unknown"]


@pytest.mark.parametrize("is_removed_first", [False, True])
@pytest.mark.parametrize(("policy", "is_safe"), [("manage", False), ("skip", True)])
def test_an_object_that_flux_spares_is_still_managed(repo, is_removed_first, policy, is_safe):
    mark = f"serviceoperator.azure.com/reconcile-policy: {policy}"
    east = NativeSovereign(repo, "azure", [annotated(storage("azure")[0], SPARED, mark)])
    east.adopt()
    if is_removed_first:
        east.runs()
        repo.commit()
    east.switch()
    said = [why.partition(", where")[0] for why in whys(repo.plan())]
    assert said == (
        [] if is_safe else ["ResourceGroup default/acme-shop-data would stay in the cluster"]
    )


@pytest.mark.parametrize("cloud", CLOUDS)
def test_the_operator_must_outlast_its_objects(repo, cloud):
    east = NativeSovereign(repo, cloud, [*OPERATORS[cloud], *marked(cloud, storage(cloud))])
    east.adopt()
    east.switch()
    (hazard,) = repo.plan().hazards
    assert hazard.type == "plane" and hazard.why.endswith("whose finalizers only it removes")


def test_another_operator_in_azure_com_is_not_aso(repo):
    nodes = marked("azure", storage("azure"))[0] | {"apiVersion": "karpenter.azure.com/v1beta1"}
    NativeSovereign(repo, "azure", [nodes]).runs()
    (hazard,) = repo.plan().hazards
    assert hazard.type == "destroy" and SPARED in hazard.safe_way[0]


def test_cluster_apis_objects_stay_through_a_switch(repo):
    identity = plain("managedidentity.azure.com/v1api20230131", "UserAssignedIdentity", "capz")
    nodes = plain("karpenter.azure.com/v1beta1", "AKSNodeClass", "nodes")
    objects = marked("azure", storage("azure"))
    east = NativeSovereign(repo, "azure", [identity, *objects])
    adoption = east.adopt()
    assert [it.document.data for it in adoption.entries if it.verdict == "left"] == [identity]
    assert [it.data for it in adoption.commits[1].objects] == [identity]

    folder = repo.infrastructure(EAST).parent
    repo.write(folder / "cluster-api.yaml", dump_all([identity, nodes]))
    repo.lists(folder, "flux-instance.yaml", "infrastructure/resource-plane", "cluster-api.yaml")
    east.runs(*objects)
    merge(repo)
    east.switch()
    assert repo.plan().exit_code == 0
    assert not [each for each in errors_of(repo) if each.startswith("exclusivity")]


def test_objects_with_variables_under_a_kustomization_of_their_own(repo):
    (bucket,) = marked("aws", storage("aws"))
    bucket["spec"]["createBucketConfiguration"]["locationConstraint"] = "${REGION}"
    repo.write("resources/bucket.yaml", dump_all([bucket]))
    repo.lists(repo.root / "resources", "bucket.yaml")
    applier = plain(
        *("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "resources"),
        path="./resources",
        prune=True,
        interval="10m",
        sourceRef={"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"},
        postBuild={"substituteFrom": [{"kind": "ConfigMap", "name": "variables"}]},
    )
    east = NativeSovereign(repo, "aws", [applier])
    (entry,) = east.adopt().entries
    assert entry[1:] == ("refused", "Git does not show the value of REGION; set it in postBuild")

    applier["spec"]["postBuild"]["substitute"] = {"REGION": "eu-west-1"}
    east.runs(applier)
    (claim,) = east.adopt().proven
    assert claim.document.data["spec"]["parameters"]["region"] == "eu-west-1"
    repo.commit()
    repo.lists(repo.root / "resources")
    repo.commit()
    east.switch()
    assert repo.plan().exit_code == 0
    repo.claims(on=EAST)
    assert hazards_of(repo.plan()) == ["plane"]


def test_an_object_that_parity_cannot_read_is_still_known_by_its_name(repo):
    east = NativeSovereign(repo, "aws", storage("aws"))
    east.adopt()
    for name, hazards in (("acme-123456789012-shop-data", []), ("another", ["plane"])):
        east.runs(*marked("aws", [storage("aws")[0] | {"spec": {"name": name}}]))
        repo.commit()
        repo.switch("crossplane", on=EAST)
        assert hazards_of(repo.plan()) == hazards
        repo.switch("native", on=EAST)


def test_tofu_controller_hands_over_likewise(repo):
    east = NativeSovereign(repo, "hetzner", [release("tofu-controller"), terraform()])
    repo.switch("crossplane", on=EAST)
    assert [why.split()[-1] for why in whys(repo.plan())] == ["removes", "it"]
    repo.switch("native", on=EAST)
    east.runs(release("tofu-controller"))
    merge(repo)
    east.switch()
    assert hazards_of(repo.plan()) == ["plane"]
    repo.claims(hetzner_claim("Server", adopts="1"), on=EAST)
    merge(repo)
