"""The three services that VSHN's broker has Go code for, written as definitions.

The expected credentials come from reading that code, at v0.13.0.
"""

import json

import pytest

from bp_crossplane import credentials
from bp_crossplane.blueprint import (
    Report,
    broker_catalog,
    check_blueprint,
    composite_for,
    load_blueprint,
    reconcile,
    staged_chart,
)
from bp_crossplane.kube import derive_crds
from support.blueprint.offerings import SYN, write_vshn_services
from support.harness.programs import need

REDIS, SERVER = "CompositeRedisInstance", "CompositeMariaDBInstance"
DATABASE, USER = "CompositeMariaDBDatabaseInstance", "CompositeMariaDBUserInstance"
READY = {"conditions": [{"type": it, "status": "True"} for it in ("Ready", "Synced")]}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return write_vshn_services(tmp_path_factory.mktemp("vshn"))


@pytest.fixture(scope="module")
def blueprint(workspace):
    return load_blueprint(workspace)


def api_of(blueprint, kind):
    return blueprint.api_of({"apiVersion": "syn.tools/v1alpha1", "kind": kind})


def annotation(blueprint, kind, name):
    return api_of(blueprint, kind).xrd.data["metadata"]["annotations"][SYN + name]


def composite(blueprint, kind, name, labels=None, **parameters):
    plan = next(iter(api_of(blueprint, kind).compositions))
    return {
        "apiVersion": "syn.tools/v1alpha1",
        "kind": kind,
        "metadata": {"name": name, "labels": labels or {}},
        "spec": {"compositionRef": {"name": plan}, "parameters": parameters},
    }


def run(blueprint, obj, observed=None):
    api = blueprint.api_of(obj)
    return reconcile(api, composite_for(api, obj), blueprint.values(), None, observed)


def test_they_pass_the_checks_and_a_binding_kind_is_no_service(workspace, blueprint):
    need("helm")
    report = Report()
    with staged_chart(blueprint) as chart:
        check_blueprint(workspace, blueprint, chart, report)
    assert report.findings == []
    listed = {it["name"]: it["bindable"] for it in broker_catalog(blueprint)["services"]}
    assert listed == {"mariadb-k8s": False, "mariadb-k8s-database": True, "redis-k8s": True}


def test_the_credentials_of_redis(blueprint):
    secret = {"endpoint": "192.0.2.7", "port": "6379", "sentinelPort": "26379", "password": "pw"}
    values = {f"instance.secret.{key}": value for key, value in secret.items()}
    values |= {"instance.id": "cache", "instance.cluster": "east"}
    shape = json.loads(annotation(blueprint, REDIS, "credentials"))
    assert credentials.render(shape, values) == {
        "host": "192.0.2.7",
        "port": 6379,
        "password": "pw",
        "ca.crt": "",
        "master": "redis://cache",
        "servers": [{"host": "192.0.2.7", "port": 6379}],
        "sentinels": [{"host": "192.0.2.7", "port": 26379}],
    }
    endpoints = credentials.render(shape, values | {"metrics.domain": "m.test"})["metricsEndpoints"]
    assert endpoints[::3] == ["http://cache.east.m.test", "http://cache.east.m.test/redis/2"]


@pytest.mark.parametrize(
    ("tls", "enabled"), [(["on"], True), ([], False), (True, True), (False, False)]
)
def test_redis_takes_a_list_for_a_boolean(blueprint, tls, enabled):
    release = run(blueprint, composite(blueprint, REDIS, "cache", tls=tls)).resources["release"]
    assert release["spec"]["forProvider"]["values"]["tls"] == {"enabled": enabled}


def test_the_credentials_of_a_database(blueprint):
    values = {"parent.secret.endpoint": "192.0.2.8", "parent.secret.port": "3306"}
    values |= {"instance.id": "shop", "binding.id": "app", "binding.password": "pw"}
    uri = "mysql://app:pw@192.0.2.8:3306/shop?reconnect=true"
    assert credentials.render(
        json.loads(annotation(blueprint, DATABASE, "credentials")), values
    ) == {
        **dict.fromkeys(("host", "hostname"), "192.0.2.8"),
        **dict.fromkeys(("name", "database"), "shop"),
        **dict.fromkeys(("uri", "database_uri"), uri),
        "port": 3306,
        "username": "app",
        "password": "pw",
        "jdbcUrl": "jdbc:mysql://192.0.2.8:3306/shop?user=app&password=pw",
        "jdbcUrlMariaDb": "jdbc:mariadb://192.0.2.8:3306/shop?user=app&password=pw",
    }


def test_the_cluster_says_what_a_binding_creates_and_which_service_is_the_parent(blueprint):
    assert json.loads(annotation(blueprint, DATABASE, "binding")) == {
        "apiVersion": "syn.tools/v1alpha1",
        "kind": USER,
        "plural": "compositemariadbuserinstances",
        "composition": "mariadb-user",
        "password": True,
    }
    server, database, user = (api_of(blueprint, kind) for kind in (SERVER, DATABASE, USER))
    ids = [each.xrd.data["metadata"]["labels"][f"{SYN}id"] for each in (server, database)]
    assert annotation(blueprint, DATABASE, "parent-service") == ids[0]
    for document in (user.xrd, user.compositions["mariadb-user"]):
        labels = document.data["metadata"]["labels"]
        assert {key: labels[key] for key in labels if SYN in key} == {f"{SYN}binding-of": ids[1]}


def test_a_binding_gets_a_user_with_rights_in_its_own_database(blueprint):
    labels = {f"{SYN}instance": "shop", f"{SYN}parent": "db"}
    binding = composite(blueprint, USER, "app", labels, parent_reference="db")
    first = run(blueprint, binding)
    assert first.resources["user"]["metadata"]["name"] == "app" and not first.ready
    password = {"namespace": "service-broker", "name": "app-password", "key": "password"}
    assert {key: each["spec"] for key, each in first.resources.items()} == {
        "user": {
            "forProvider": {"passwordSecretRef": password},
            "providerConfigRef": {"name": "db"},
        },
        "grant": {
            "forProvider": {"privileges": ["ALL"], "user": "app", "database": "shop"},
            "providerConfigRef": {"name": "db"},
        },
    }
    observed = {key: each | {"status": READY} for key, each in first.resources.items()}
    assert run(blueprint, binding, observed).ready


def test_a_provider_config_is_ready_once_it_exists(blueprint):
    server = composite(blueprint, SERVER, "db")
    observed = run(blueprint, server).resources
    observed["release"]["status"] = READY
    assert observed["provider-config"]["metadata"]["name"] == "db"
    assert run(blueprint, server, observed).ready


def test_the_api_server_takes_them_and_holds_a_database_to_its_parent(blueprint, apiserver):
    for api in (api_of(blueprint, kind) for kind in (REDIS, DATABASE, USER)):
        for document in (api.xrd, *api.compositions.values()):
            assert apiserver.dry_run_apply(document.data).message == ""
        apiserver.load_crds(derive_crds(api.xrd.data))

    def refusal(kind, **parameters):
        return apiserver.dry_run_apply(composite(blueprint, kind, "shop", **parameters)).message

    assert refusal(REDIS, tls=["on"]) == refusal(USER, parent_reference="db") == ""
    assert "parent_reference: Required" in refusal(DATABASE)
    apiserver.apply(composite(blueprint, DATABASE, "shop", parent_reference="db"))
    assert "the parent cannot change" in refusal(DATABASE, parent_reference="other")
