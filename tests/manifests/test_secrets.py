"""No message gives a secret away, and no text makes the search for one slow."""

import json
import time

import pytest

from bp_crossplane.manifests import Finding, format_findings, nearest
from bp_crossplane.manifests.secrets import (
    is_misplaced_text,
    is_sensitive_text,
    without_url_secrets,
)
from support.blueprint.shipped import admit, hetzner_claim, own_blueprint
from support.harness.cli import bp

TOKEN = "CANARY0123456789abcdefgh"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:CANARY@example.net/a", "https://***@example.net/a"),
        ("oci://CANARY@example.net", "oci://***@example.net"),
        ("postgres://me:a@CANARY@db", "postgres://***@db"),
        ("https://example.net/a?sv=1&sig=CANARY", "https://example.net/a?***"),
        (f"https://example.net/hooks/{TOKEN}", "https://example.net/***"),
        ("ssh://git@example.net/fleet.git", None),
        ("https://example.net/base?ref=v1.2", None),
        (f"oci://example.net/chart@sha256:{'a1' * 32}", None),
    ],
)
def test_a_url_loses_what_may_be_secret_and_nothing_else(url, shown):
    finding = Finding("f", 1, "error", "rule", f"cannot reach {url} today")

    assert finding.message == f"cannot reach {shown or url} today"


@pytest.mark.parametrize(
    "line",
    ['curl -H "X-Token=CANARY" -H "Accept', "TOKEN=CANARY", "me:CANARY@host", "echo CANARY", TOKEN],
)
@pytest.mark.parametrize("place", [(), ("spec",), ("spec", "parameters", "labels"), ("metadata",)])
def test_a_line_that_became_a_key_is_not_quoted(line, place):
    claim = holder = hetzner_claim("Server", labels={})
    for step in place:
        holder = holder[step]
    holder[line] = ["CANARY"]

    messages = [each.message for each in admit(claim).violations]

    assert messages and "CANARY" not in str(messages)


def test_a_line_that_joined_the_value_above_is_not_quoted():
    (violation,) = admit(hetzner_claim("Server", region="fsn1 join --token CANARY")).violations

    assert "region" in violation.message and "CANARY" not in violation.message


@pytest.mark.parametrize(
    "wrong",
    [
        {"hetzner": {"providerConfig": {"secretRef": "CANARY"}}},
        {"hetzner": {"providerConfig": {"secretRef": {"name": "CANARY"}}}},
        {"hetzner": [{"token": "CANARY"}]},
        {"packages": {"mirror": "https://me:CANARY@example.net"}},
    ],
)
def test_a_wrong_chart_value_is_not_quoted_if_it_may_be_secret(wrong):
    violations = own_blueprint().check_values(own_blueprint().values(wrong))

    assert violations and "CANARY" not in str(violations)


def test_an_error_that_is_no_finding_loses_a_login_too(tmp_path):
    result = bp("crds", "--out", "x", "--mirror", "https://me:CANARY@", "--debug", cwd=tmp_path)

    assert result.returncode == 1
    assert "CANARY" not in result.stderr


@pytest.mark.parametrize("format", ["text", "github", "markdown"])
def test_no_format_lets_a_control_character_through(format):
    finding = Finding("a\x1b", 1, "error", "b\x9b", "c\x1b[2J\u2028")

    assert format_findings([finding], format).isprintable()


@pytest.mark.parametrize("piece", ["a:", "a", "1", "a-", "://", "@", "http://a", "?ref=", "a_"])
def test_a_long_text_takes_linear_time(piece):
    text = "https://" + piece * (400_000 // len(piece))
    started = time.process_time()

    without_url_secrets(text), is_sensitive_text(text), is_misplaced_text(text)
    assert nearest(text, [json.dumps(text)]) is None

    assert time.process_time() - started < 2
