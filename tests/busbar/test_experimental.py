"""BusbarHook and BusbarConfig, against what provider-busbar's source says that it does."""

import json

import pytest

from support import REPO
from support.harness.cli import bp
from support.kube.verdicts import assert_server_takes
from support.provider_http.claims import composed
from support.provider_http.gateway import busbar_claim, reported

NO_ID = "observe failed: cannot set critical annotations: cannot find id in tfstate"
SETTINGS = {"url": "https://audit.example.net/${x}", "retries": 3, "ratio": 0.5}
DOCUMENT = {"config": {"providers": {"a": {"api_key": {"env": "KEY"}}}, "listen": "${HOST}:8080"}}


def hook_seen(claim, then=None, **live):
    resources = composed(claim).resources
    sent = json.loads(json.dumps(resources["hook"]["spec"]["forProvider"]).replace("$${", "${"))
    observed = {
        "hook": reported(resources["hook"], **sent | live),
        "registration": reported(resources["registration"]),
    }
    return composed(then or claim, observed)


PLAIN, CONFIGURED = busbar_claim("Hook"), busbar_claim("Hook", settings=SETTINGS)
HOOK_STATES = {
    "new": ("Waiting", "Waiting for the provider", lambda: composed(CONFIGURED)),
    "on a mended provider": ("Available", "has the hook", lambda: hook_seen(CONFIGURED)),
    "untracked": ("ProviderDefect", "cannot track", lambda: hook_seen(PLAIN, error=NO_ID)),
    "untracked and edited": (
        "ProviderDefect",
        "lacks the claim's priority",
        lambda: hook_seen(PLAIN, busbar_claim("Hook", priority=7), error=NO_ID),
    ),
    "settings unread": (
        "ProviderDefect",
        "does not report settings",
        lambda: hook_seen(CONFIGURED, settings="{}"),
    ),
    "no settings to read": ("Available", "has the hook", lambda: hook_seen(PLAIN, settings="{}")),
    "drifted": ("Waiting", "Waiting for the provider", lambda: hook_seen(PLAIN, plugin="other")),
    "refused": ("ProviderError", "no plugin", lambda: hook_seen(PLAIN, error="400: no plugin")),
    "settings too large": (
        "InvalidSettings",
        "65538 bytes",
        lambda: hook_seen(PLAIN, busbar_claim("Hook", settings={"a": "é" * 32765})),
    ),
}


@pytest.mark.parametrize("state", HOOK_STATES)
def test_a_hook_says_how_it_stands_and_can_always_be_deleted(state):
    reason, words, render = HOOK_STATES[state]
    rendered = render()
    assert (rendered.condition()["reason"], rendered.ready) == (reason, reason == "Available")
    assert words in rendered.condition()["message"]
    assert {key: it["spec"]["managementPolicies"] for key, it in rendered.resources.items()} == {
        "hook": ["Observe", "Create", "Update"],
        "registration": ["Observe", "Delete"],
    }


def test_a_hook_sends_its_settings_as_text_and_always_its_grants():
    assert composed(CONFIGURED).resources["hook"]["spec"]["forProvider"] == {
        "kind": "tap",
        "plugin": "audit",
        "prompt": "no",
        "user": "no",
        "timeoutMs": 1,
        "onError": "nothing",
        "priority": 0,
        "global": False,
        "settings": '{"ratio":0.5,"retries":3,"url":"https://audit.example.net/$${x}"}',
    }
    assert hook_seen(CONFIGURED, PLAIN).resources["hook"]["spec"]["forProvider"]["settings"] == "{}"


def test_hook_names_differ_by_namespace_and_sovereign_and_outlast_a_rename():
    def name(namespace, called, cluster="north", observed=None):
        claim = PLAIN | {"metadata": {"namespace": namespace, "name": called}}
        rendered = composed(claim, observed, values={"cluster": {"name": cluster}})
        return rendered.resources["hook"]["metadata"]["annotations"]["crossplane.io/external-name"]

    assert len({name("a", "b-c"), name("a-b", "c"), name("a", "b.c"), name("a", "b-c", "x")}) == 4
    first = composed(PLAIN)
    assert name("default", "a", "renamed", first.resources) == first.composite["status"]["hookName"]


class ConfigLife:
    """A Config under Upjet, which takes the first text for applied and applies each change."""

    def __init__(self):
        self.state, self.running, self.version, self.refuses = None, None, 0, False
        self.observed, self.history = {}, []

    def settle(self, document=DOCUMENT):
        for _ in range(6):
            rendered = composed(busbar_claim("Config", document=document), self.observed)
            self.history.append(rendered)
            self._provide(rendered.resources["config"])
        return rendered

    def _provide(self, config):
        text, error = config["spec"]["forProvider"]["document"].replace("$${", "${"), None
        if self.state is None:
            self.state = text
        elif text != self.state and self.refuses:
            error = "busbar rejected the config apply"
        elif text != self.state:
            self.state, self.running, self.version = text, json.loads(text), self.version + 1
        live = {"id": "config", "document": self.state, "configVersion": self.version}
        self.observed = {"config": reported(config, error, **live)}


def test_a_config_is_ready_only_once_it_has_been_applied():
    life = ConfigLife()
    life.refuses = True
    assert "rejected the config" in life.settle().condition()["message"]
    assert not any(rendered.ready for rendered in life.history)
    life.refuses = False
    assert life.settle().ready and (life.running, life.version) == (DOCUMENT, 1)
    changed = {"config": {"listen": "[::]:8080"}}
    assert life.settle(changed).ready and (life.running, life.version) == (changed, 2)
    for config in (rendered.resources["config"] for rendered in life.history):
        assert config["spec"]["managementPolicies"] == ["Observe", "Update"]
        assert config["metadata"]["annotations"]["crossplane.io/external-name"] == "config"


@pytest.mark.parametrize("version_after", [0, 2])
def test_a_config_is_applied_again_after_the_gateway_restarts(version_after):
    life = ConfigLife()
    life.version = 40
    life.settle()
    life.running, life.version = None, version_after
    assert life.settle().ready and life.running == DOCUMENT
    assert life.settle().ready and life.version == version_after + 2


def test_a_second_config_on_a_cluster_names_the_first_and_applies_nothing():
    first = composed(busbar_claim("Config", "first")).resources["config"]
    second = composed(busbar_claim("Config", "second"), others=[first])
    assert (second.resources, second.condition()["reason"]) == ({}, "Conflict")
    assert "default/first" in second.condition()["message"]


SECRET = "hunter2-hunter2-hunter2"
LITERALS = {
    "providers.a.api_key": {"providers": {"a": {"api_key": SECRET}}},
    "a.apiKey": {"a": {"apiKey": SECRET}},
    "a.clientSecret": {"a": {"clientSecret": SECRET}},
    "a.token.literal": {"a": {"token": {"literal": SECRET}}},
    "auth.client_tokens[0]": {"auth": {"client_tokens": [SECRET]}},
    "admin_tls.key": {"admin_tls": {"key": SECRET}},
    "a.headers.Authorization": {"a": {"headers": {"Authorization": f"Bearer {SECRET}"}}},
    "store.url": {"store": {"url": f"postgres://busbar:{SECRET}@db/busbar"}},
    "notes[0]": {"notes": [f"sk-{SECRET}"]},
}


@pytest.mark.parametrize("path", LITERALS)
def test_a_literal_secret_is_named_but_never_shown_or_sent(path):
    rendered = composed(busbar_claim("Config", document={"config": LITERALS[path]}))
    assert (rendered.resources, rendered.condition()["reason"]) == ({}, "InvalidLiteralSecret")
    assert f" document.config.{path}, " in rendered.condition()["message"]
    assert SECRET not in json.dumps(rendered.composite["status"])


def test_references_and_lookalikes_are_not_secrets():
    config = {
        "identity-providers": {"admin-tokens": {"module": "admin-tokens", "token": {"file": "/t"}}},
        "providers": {"a": {"api_key": "${KEY}", "api_key_env": "KEY", "token_url": "https://a/t"}},
        "pools": {"upstream_credentials": "own", "task-oriented-models-for-search": {}},
        "models": {"a": {"default_max_tokens": 4096, "model": "task-oriented-model-for-search"}},
        "store": {"url": "postgres://busbar:${PASSWORD}@db:5432/busbar"},
        "vault": {"api_key": {"module": "vault", "settings": {"path": "kv/a", "key": "b"}}},
    }
    assert list(composed(busbar_claim("Config", document={"config": config})).resources) == [
        "config"
    ]


def test_a_literal_secret_leaves_the_applied_config_as_it_is():
    life = ConfigLife()
    applied = life.settle().resources["config"]
    rendered = life.settle({"config": LITERALS["store.url"]})
    assert not rendered.ready and rendered.resources["config"] == applied


@pytest.mark.parametrize(
    ("configs", "words"),
    [
        ([{"a": 1}, {"a": 2}], "BusbarConfig default/c0"),
        ([LITERALS["store.url"]], "literal secret"),
    ],
)
def test_validate_refuses_two_configs_and_a_literal_secret(tmp_path, configs, words):
    claims = [
        json.dumps(busbar_claim("Config", f"c{number}", document={"config": config}))
        for number, config in enumerate(configs)
    ]
    (tmp_path / "configs.yaml").write_text("\n---\n".join(claims))
    result = bp("validate", "--file", tmp_path / "configs.yaml", cwd=REPO)
    output = result.stdout + result.stderr
    assert result.returncode == 1 and words in output and SECRET not in output


def test_the_api_server_takes_every_state(apiserver, claims_apiserver):
    life = ConfigLife()
    life.settle()
    for rendered in [*life.history[:3], *(render() for *_, render in HOOK_STATES.values())]:
        assert_server_takes(apiserver, rendered)
