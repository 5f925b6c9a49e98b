"""A sovereign on each cloud: its providers, its credentials, and what `bp plan` says."""

import textwrap

import pytest

from bp_crossplane.blueprint import STAGES, template_chart
from bp_crossplane.blueprint.chart import chart_files, release_size
from bp_crossplane.fleet import Fleet, add_cluster
from bp_crossplane.manifests import parse_documents
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import own_blueprint
from support.clouds.claims import CLOUDS, EXAMPLES, example, unprotected
from support.harness.manual import blocks
from support.harness.programs import need
from support.plan.repository import FleetRepository, changes_of, fields_of, hazards_of, outline

SERVICES = {
    "aws": {"s3", "rds", "iam"},
    "azure": {"storage", "network", "dbforpostgresql"},
    "gcp": {"storage", "sql", "compute", "servicenetworking", "cloudplatform"},
}
HELM_LIMIT = 1024 * 1024


@pytest.fixture
def repo(tmp_path):
    need("git")
    return FleetRepository(tmp_path / "fleet").start()


def on(repo, cloud):
    add_cluster(Workspace(repo.root), name := f"{cloud}.example.net", cloud=cloud)
    return name


def of_kind(objects, kind):
    return {it["metadata"]["name"]: it.get("spec") for it in objects if it["kind"] == kind}


def pods(objects):
    configs = of_kind(objects, "DeploymentRuntimeConfig").items()
    return {name: it["deploymentTemplate"]["spec"]["template"]["spec"] for name, it in configs}


@pytest.mark.parametrize("cloud", CLOUDS)
def test_a_new_sovereign_has_its_clouds_providers_and_only_our_kinds(
    repo, packaged_chart, real_crds, cloud
):
    sovereign = Fleet(Workspace(repo.root)).load(on(repo, cloud))
    objects = template_chart(packaged_chart, "apis", sovereign.values)

    providers = of_kind(objects, "Provider")
    assert {name: it.get("skipDependencyResolution") for name, it in providers.items()} == {
        f"provider-family-{cloud}": None
    } | {f"provider-{cloud}-{service}": True for service in SERVICES[cloud]}
    crossplane = sovereign.rendered("HelmRelease", "crossplane").data["spec"]["values"]
    assert crossplane == {"provider": {"defaultActivations": []}}
    policies = of_kind(objects, "ManagedResourceActivationPolicy").values()
    tabled = {(it.group, it.kind) for it in own_blueprint().tables.values() if it.is_managed}
    assert sorted(name for each in policies for name in each["activate"]) == sorted(
        crd["metadata"]["name"]
        for crd in real_crds(f"{cloud}.upbound.io")
        if (crd["spec"]["group"], crd["spec"]["names"]["kind"]) in tabled
    )
    [account] = of_kind(objects, "ServiceAccount")
    accounts = [pod["serviceAccountName"] for pod in pods(objects).values()]
    assert accounts == [account] * len(policies)


def test_a_real_server_accepts_each_way_to_log_in_and_the_pods_it_makes(
    packaged_chart, apiserver, real_crds
):
    crds = real_crds(*(f"{cloud}.upbound.io" for cloud in CLOUDS))
    apiserver.load_crds(it for it in crds if it["spec"]["names"]["kind"] == "ProviderConfig")
    apiserver.ensure_namespace("crossplane-system")
    shown = {"hetzner": {"enabled": False}}
    for text in blocks("docs/guides/clouds.md", "yaml"):
        shown |= parse_documents(text, "page")[0].data.get("values", {})
    assert shown.keys() >= {*CLOUDS}
    objects = [obj for stage in STAGES for obj in template_chart(packaged_chart, stage, shown)]
    others = {
        "aws": {"enabled": True},
        "gcp": {"enabled": True, "providerConfig": {"source": "InjectedIdentity"}},
    }
    objects += template_chart(packaged_chart, "configs", shown | others)

    sources = {
        it["spec"]["credentials"]["source"] for it in objects if it["kind"] == "ProviderConfig"
    }
    assert sources == {"Secret", "IRSA", "OIDCTokenFile", "InjectedIdentity"}
    for name, pod in pods(objects).items():
        spec = pod | {"containers": [pod["containers"][0] | {"image": "provider"}]}
        objects.append(
            {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": name}}
            | {"template": {"spec": spec}}
        )
    for obj in objects:
        if obj["kind"] not in ("Composition", "CompositeResourceDefinition"):
            assert (reply := apiserver.dry_run_apply(obj)).ok, reply.message
    [mount] = pods(objects)["bp-crossplane-provider-family-azure"]["containers"][0]["volumeMounts"]
    assert mount["mountPath"] == "/var/run/secrets/azure/tokens"


def test_a_sovereigns_arguments_join_a_pins_and_no_flag_comes_twice(packaged_chart):
    runtimes = {
        "provider-aws-s3": {"args": ["--poll=5m"]},
        "provider-aws-iam": {"args": ["--skip-default-tags"]},
    }
    values = {"aws": {"enabled": True}, "packages": {"runtimes": runtimes}}
    found = pods(template_chart(packaged_chart, "apis", values))
    assert {
        name.rpartition("-")[2]: pod["containers"][0]["args"] for name, pod in found.items()
    } == {
        "s3": ["--skip-default-tags", "--poll=5m"],
        "rds": ["--skip-default-tags"],
        "iam": ["--skip-default-tags"],
    }


def test_with_every_family_on_the_chart_fills_at_most_70_percent_of_helms_limit(packaged_chart):
    blueprint = own_blueprint()
    objects = template_chart(packaged_chart, "apis", blueprint.values_with_everything)
    assert release_size(chart_files(blueprint), objects) <= 0.7 * HELM_LIMIT


def planned(repo, cloud, before, after):
    name = on(repo, cloud)
    repo.claims(*before, on=name)
    repo.commit()
    repo.claims(*after, on=name)
    return repo.plan()


def test_the_plan_of_new_claims_creates_each_resource_once(repo):
    plan = planned(repo, "azure", [], EXAMPLES["azure"])
    assert {line.split()[0] for line in outline(plan)} == {"created"}
    assert (len(outline(plan)), plan.exit_code) == (9, 0)


def test_the_manuals_variables_reach_the_cloud_digit_for_digit(repo):
    name = on(repo, "aws")
    [variables] = [
        text for text in blocks("docs/reference/platform/clouds.md", "yaml") if "postBuild" in text
    ]
    repo.inputs("    healthChecks:", textwrap.indent(variables, "    ") + "    healthChecks:", name)
    repo.commit()
    role = example("AWSReaderRole", accountId="${quote}${ACCOUNT}${quote}")
    repo.claims(role, on=name)
    assert "arn:aws:iam::123456789012:root" in repr(fields_of(repo.plan()))


def test_the_plan_of_an_edit_has_its_field_and_its_outage(repo):
    bigger = example("AWSDatabase", instanceClass="db.m7g.large")
    plan = planned(repo, "aws", [example("AWSDatabase")], [bigger])
    assert fields_of(plan) == [("instanceClass", "db.t4g.micro", "db.m7g.large")]
    assert hazards_of(plan) == ["outage"]


@pytest.mark.parametrize(
    ("kind", "old", "new", "cost"),
    [
        ("AWSDatabase", 35, 7, "its older backups are erased"),
        ("AWSDatabase", 7, 0, "0 erases its backups"),
        ("AWSDatabase", 0, 7, "the database restarts"),
        ("AWSDatabase", 7, 35, None),
        ("AzureDatabase", 35, 7, "its older backups are erased"),
        ("AzureDatabase", 7, 35, None),
    ],
)
def test_only_a_longer_retention_of_backups_is_safe(repo, kind, old, new, cost):
    cloud = kind.removesuffix("Database").lower()
    group = [example("AzureResourceGroup")] if cloud == "azure" else []
    before, after = ([*group, example(kind, backupRetentionDays=it)] for it in (old, new))
    plan = planned(repo, cloud, before, after)
    assert [cost in each.why for each in plan.hazards] == ([True] if cost else [])


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_raising_an_adopted_bucket_names_the_clients_that_it_may_shut_out(repo, cloud):
    kind = f"{cloud.upper()}Bucket"
    before, after = ([example(kind, adopts=True, management=it)] for it in ("Observe", "Manage"))
    [change] = changes_of(planned(repo, cloud, before, after))
    assert "anonymous readers lose access" in change.notes[0]
    assert "only an ACL admits" in change.notes[0]


def test_the_plan_of_a_removal_tells_what_is_protected_from_what_goes_with_its_parent(repo):
    group = example("AzureResourceGroup")
    plan = planned(
        repo, "azure", [group, unprotected("AzureBucket"), example("AzureDatabase")], [group]
    )
    assert [line for line in outline(plan) if not line.startswith("let-go shop-db")] == [
        "destroyed shop-data account",
        "destroyed shop-data container",
    ]
    assert hazards_of(plan) == ["destroy"]
