"""Settings, the kubeconfig, and the command line."""

import base64
import importlib.util
import sys

import pytest

from bp_crossplane.broker.calls import parse_body
from bp_crossplane.broker.dispatch import failure
from bp_crossplane.broker.logins import Logins
from bp_crossplane.broker.settings import read_settings
from bp_crossplane.cli.commands.broker import broker as task
from bp_crossplane.cluster import SECRETS, ClusterError, ConflictError, Resource, client, connect
from bp_crossplane.errors import InputError, ToolError
from bp_crossplane.manifests import dump, parse_documents
from support.broker.platform import LOGIN
from support.broker.shop import NAMESPACE
from support.harness.cli import bp, run
from support.kube.apiserver import free_ports

LEAST = LOGIN | {"OSB_NAMESPACE": "broker"}


def edited_kubeconfig(api, folder, user=None, **cluster):
    (config,) = parse_documents(api.kubeconfig.read_text(), "kubeconfig")
    config.data["users"][0]["user"] |= user or {}
    config.data["clusters"][0]["cluster"] |= cluster
    (folder / "kubeconfig").write_text(dump(config.data))
    return str(folder / "kubeconfig")


def test_by_default_it_listens_on_loopback_and_takes_vshns_forms():
    usual = read_settings(LEAST | {"OSB_HTTP_LISTEN_ADDR": ""})
    assert (usual.host, usual.port, usual.read_timeout) == ("127.0.0.1", 8080, 180)
    assert LOGIN["OSB_PASSWORD"] not in repr(usual)
    given = {"OSB_HTTP_LISTEN_ADDR": ":80", "OSB_HTTP_WRITE_TIMEOUT": "1h2m0.5s"}
    other = read_settings(LEAST | given | {"ENABLE_METRICS": "1", "METRICS_DOMAIN": "m"})
    assert (other.host, other.port, other.write_timeout) == ("", 80, 3720.5)
    assert other.metrics_domain == "m"


@pytest.mark.parametrize("saved", ["{}\n", "{}\r", "\ufeff{}\r\n"])
def test_a_setting_from_a_file_may_keep_its_mark_and_line_end(saved):
    settings = read_settings({name: saved.format(value) for name, value in LEAST.items()})
    assert settings == read_settings(LEAST)
    user, password = LOGIN["OSB_USERNAME"], LOGIN["OSB_PASSWORD"]
    for sent in (f"{user}:{password}", f"{user}:{saved.format(password)}"):
        assert Logins(settings.login).principal(f"Basic {base64.b64encode(sent.encode()).decode()}")


def test_keys_that_are_not_valid_json_are_refused_by_line(tmp_path):
    (keys := tmp_path / "keys.json").write_text('{"keys": [],\n}')
    login = read_settings(LEAST | {"OSB_JWT_KEYS_JWK_URL": keys.as_uri()}).login
    with pytest.raises(InputError, match="OSB_JWT_KEYS_JWK_URL gives no valid JSON; mend line 2"):
        Logins(login)


def test_a_body_may_begin_with_a_byte_order_mark():
    assert parse_body('{"plan_id": "a"}\r\n'.encode("utf-8-sig")) == {"plan_id": "a"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OSB_PASSWORD", ""),
        ("OSB_PASSWORD", "\n"),
        ("OSB_USERNAME", "a:b"),
        ("OSB_NAMESPACE", "../x"),
        ("OSB_HTTP_READ_TIMEOUT", "30"),
        ("OSB_UPDATE_TIMEOUT", "0s"),
        ("OSB_HTTP_MAX_HEADER_BYTES", "1k"),
        ("OSB_PLAN_UPDATE_SIZE_RULES", "a>b>c"),
        ("ENABLE_METRICS", "yes"),
        ("ENABLE_METRICS", "true"),
    ],
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        read_settings(LEAST | {name: value})


@pytest.mark.parametrize(
    ("rules", "old", "new", "is_allowed"),
    [
        ("", "small-standard", "small-premium", True),
        ("", "small-standard", "small-gold", False),
        ("", "small-standard", "large-standard", False),
        ("a>b|small>large", "small-standard", "large-standard", True),
        ("small>large", "large-standard", "small-standard", False),
        ("small>large", "small-standard", "large-premium", False),
        ("*>large", "small", "large", True),
        ("*>large", "large", "small", False),
    ],
)
def test_plan_rules(rules, old, new, is_allowed):
    plans = [{"plan": name, "sla": name.partition("-")[2]} for name in (old, new)]
    judge = read_settings(LEAST | {"OSB_PLAN_UPDATE_SIZE_RULES": rules}).plan_rules
    assert (judge.objection(*plans) is None) == is_allowed


def test_it_does_not_start_without_a_login_or_a_cluster(tmp_path):
    absent = ("--kubeconfig", tmp_path / "absent")
    nobody = bp("broker", *absent, cwd=tmp_path, env=LEAST | dict.fromkeys(LOGIN))
    assert nobody.returncode == 1 and "does not start without a login" in nobody.stderr
    nowhere = bp("broker", *absent, "--listen", "8080", cwd=tmp_path, env=LEAST)
    assert nowhere.returncode == 1 and "write HOST:PORT" in nowhere.stderr
    with pytest.raises(InputError, match="there is no kubeconfig at"):
        connect(str(tmp_path / "absent"))


def test_without_the_extra_it_says_what_to_install_and_no_other_task_needs_it(
    tmp_path, monkeypatch
):
    script = (
        "import sys; from bp_crossplane.cli.frame import collect_tasks; collect_tasks();"
        "import bp_crossplane.release.publish, bp_crossplane.plan, bp_crossplane.adopt;"
        "print(*sys.modules.keys() & {'jwt', 'kubernetes', 'starlette', 'uvicorn'})"
    )
    loaded = run(sys.executable, "-P", "-c", script, cwd=tmp_path)
    assert (loaded.returncode, loaded.stdout) == (0, "\n"), loaded.stderr
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name != "starlette" or None)
    with pytest.raises(ToolError, match=r"bp-crossplane\[broker\]"):
        task.body(None)


def test_a_broken_kubeconfig_is_not_quoted(bare_apiserver, tmp_path):
    (tmp_path / "broken").write_text("users: [{user: {token: hush-hush}\n")
    with pytest.raises(InputError, match="cannot use the kubeconfig") as refusal:
        connect(str(tmp_path / "broken"))
    assert "hush" not in str(refusal.value)
    with pytest.raises(InputError, match="elsewhere"):
        connect(str(bare_apiserver.kubeconfig), "elsewhere")


def test_a_cluster_that_fails_is_never_taken_for_an_absent_object(bare_apiserver, tmp_path):
    for changes, words in [
        ({"server": f"https://127.0.0.1:{free_ports(1)[0]}"}, "cannot reach the API server"),
        ({"user": {"token": "stale"}}, "check the kubeconfig's login"),
        ({"user": {"as": "nobody"}}, 'User "nobody" cannot get'),
    ]:
        cluster = connect(edited_kubeconfig(bare_apiserver, tmp_path, **changes))
        with pytest.raises(ClusterError, match=words) as failed:
            cluster.get(SECRETS.within("default"), "absent")
        assert failure(failed.value).status == 503


def test_a_missing_namespace_is_named(bare_apiserver):
    cluster = connect(str(bare_apiserver.kubeconfig))
    with pytest.raises(ClusterError, match="the namespace absent does not exist"):
        cluster.create(SECRETS.within("absent"), {"metadata": {"name": "a"}})


def test_the_client_pages_escapes_names_and_writes_only_what_it_has_read(shop, monkeypatch):
    cluster, secrets = connect(str(shop.api.kubeconfig)), SECRETS.within(NAMESPACE)
    made = [
        cluster.create(secrets, {"metadata": {"name": f"page-{number}", "labels": {"paged": ""}}})
        for number in range(5)
    ]
    monkeypatch.setattr(client, "_PAGE_SIZE", 2)
    assert [it["metadata"] for it in cluster.list(secrets, "paged")] == [
        it["metadata"] for it in made
    ]
    assert cluster.get(secrets, "page-0?a=b") is None
    assert [*cluster.list(Resource("absent.example.net/v1", "Thing", "things"))] == []

    newer = cluster.replace(secrets, made[0] | {"stringData": {"a": "b"}})
    for write in (cluster.replace, cluster.delete):
        with pytest.raises(ConflictError):
            write(secrets, made[0])
    for _ in range(2):
        cluster.delete(secrets, newer)
    assert cluster.get(secrets, "page-0") is None
