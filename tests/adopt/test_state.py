"""States in the forms that people have them in, and files that are something else."""

import contextlib
import gzip
import json
import random
import resource
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bp_crossplane.adopt import MAX_STATE_BYTES, parse_state
from bp_crossplane.errors import InputError
from support.adopt.random_projects import RandomEstate
from support.adopt.states import NORTH, SAMPLE, hcloud, instances_of, sample, shown, stored
from support.harness.cli import BP

TEXT = SAMPLE.read_text()
WINDOWS = TEXT.replace("\n", "\r\n")


def summary(content):
    return [(str(each), each.attributes) for each in parse_state(content, "state")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_state_saved_on_windows_is_the_same_state(encoding):
    assert summary(WINDOWS.encode(encoding)) == summary(TEXT.encode())


@pytest.mark.parametrize(
    "provider",
    [
        'provider["registry.terraform.io/hetznercloud/hcloud"]',
        'module.a.provider["mirror.example/hetznercloud/hcloud"].eu["x"]',
        'provider["registry.terraform.io/-/hcloud"]',
        "provider.hcloud",
    ],
)
def test_the_provider_is_known_by_every_name_that_it_has_had(site, provider):
    state = stored(hcloud("server.web", 7))
    state["resources"][0]["provider"] = provider
    assert site.adopt(state) == {"hcloud_server.web": "adopted: HetznerServer web-7"}
    assert "providerConfigRef" not in site.claims[0]["spec"]


def named(**changes):
    return stored(hcloud("server.web", 7).but(**changes))


NOT_STATES = {
    "nothing": (b" \r\n", "is empty; .*tofu state pull"),
    "cut off": (TEXT[:5000].encode(), "is truncated: .*line 1[0-9][0-9]; .*backup"),
    "cut off in a character": (TEXT.encode("utf-16")[:999], "is truncated"),
    "a merge conflict": (TEXT.replace("{", "{\n<<<<<<<", 1).encode(), "not valid JSON on line 2"),
    "a last comma": (b'{"version": 4,\n}', "not valid JSON on line 2"),
    "a warning after it": (f"{TEXT}Warning: SECRET".encode(), "more text after its JSON"),
    "the text of tofu show": (b"# hcloud_server.a:\nSECRET", "not a JSON object"),
    "compressed": (gzip.compress(TEXT.encode()), "is compressed; .*gunzip"),
    "a binary plan": (b"PK\x03\x04SECRET", "is a plan, .*tofu state pull"),
    "a plan in JSON": ({"format_version": "1.2", "planned_values": {}}, "is a plan"),
    "encrypted": ({"serial": 1, "encrypted_data": "SECRET"}, "is encrypted; .*tofu state pull"),
    "old": ({"version": 3, "modules": []}, "old state format version 3; upgrade"),
    "new": ({"version": 5, "resources": []}, "too new; .*tofu show -json"),
    "a backend's pointer": ({"version": 3, "backend": {"type": "s3"}}, "remote backend"),
    "outputs": ({"token": {"value": "SECRET"}}, "is JSON, but not a state"),
    "resources of the wrong type": ({"version": 4, "resources": {"a": 1}}, "damaged.*`resources`"),
    "HCL in a name": (named(name="a }\nSECRET {"), "damaged.*`name`"),
    "another mode": (named(mode="Managed"), "damaged.*`mode`"),
    "a path for a module": (named(module="../../SECRET"), "damaged.*`module`"),
    "deep": (b'{"a":' * 200_000, "nests deeper than the limit"),
    "a long number": (b'{"a":' + b"9" * 5000 + b"}", "number longer than the limit"),
}


@pytest.mark.parametrize(("content", "message"), NOT_STATES.values(), ids=NOT_STATES)
def test_what_is_no_state_gets_its_cause_and_a_fix(content, message):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    with pytest.raises(InputError, match=f"^my.tfstate .*{message}") as caught:
        parse_state(content, "my.tfstate")
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize("state", [stored(), {"format_version": "1.0"}])
def test_a_state_without_resources_is_not_adopted(site, state):
    with pytest.raises(InputError, match=r"the state is empty: .*--take-over"):
        site.plan(state)


def test_a_file_past_the_limit_is_refused_within_a_cap_on_memory_and_time(site, tmp_path):
    huge = tmp_path / "huge.tfstate"
    with huge.open("wb") as file:
        file.truncate(MAX_STATE_BYTES * 64)
    result = subprocess.run(
        [*BP, "adopt", "--state", huge, "--cluster", NORTH],
        cwd=site.root,
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
    )
    assert result.returncode == 1
    assert "larger than the limit of 128 MiB" in result.stderr


def test_a_key_cannot_break_a_line_or_steer_the_terminal(site):
    verdicts = site.adopt(named(key="a\n---\x1b[2J\u2028\ud800"))
    assert list(verdicts) == [r'hcloud_server.web["a\n---\u001b[2J\u2028\ud800"]']
    assert len(site.claims) == 1


@given(st.integers(0, len(TEXT)), st.integers(0, 40), st.binary(max_size=6))
def test_damaged_bytes_are_read_or_refused(start, length, patch):
    content = TEXT.encode()
    try:
        instances = parse_state(content[:start] + patch + content[start + length :], "state")
    except InputError as error:
        assert str(error).startswith("state ")  # noqa: PT017
    else:
        assert all(each.address.isprintable() for each in instances)


ODD = [None, "", 0, -1, 1.5, 2**64, float("nan"), True, "x", "\ud800", "\0", [], [[]], [{}], ["x"]]
ODD += [{}, {"a": []}, [None], [1], "7", "a; b", "10.0.0.1"]


def places(value):
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield value, step
            yield from places(value[step])


@pytest.mark.parametrize("seed", range(20))
def test_odd_values_anywhere_leave_every_instance_accounted_for(site, seed):
    chance = random.Random(seed)
    state = chance.choice([stored, shown])(*RandomEstate(seed).items) if seed % 3 else sample()
    for holder, step in chance.sample(list(places(state)), 6):
        before, holder[step] = holder[step], chance.choice(ODD)
        try:
            instances_of(state)
        except InputError:
            holder[step] = before
    with contextlib.suppress(InputError):
        site.take_over(state)
    if instances := instances_of(state):
        assert len(site.plan(state).entries) == len(instances)
