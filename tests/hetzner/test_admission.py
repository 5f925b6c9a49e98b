"""The XRDs' verdicts: the right ones, and the same offline as on a real API server."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.manifests import format_path
from support.blueprint.shipped import SMALLEST, admit, hetzner_claim
from support.hetzner.cases import RIGHT, UPDATES, WRONG

NAMES = (f"case-{number}" for number in itertools.count())


def blamed(claim, old=None):
    violations = admit(claim, old and admit(old).object).violations
    return {format_path(each.path).removeprefix("spec.parameters.") for each in violations}


@pytest.mark.parametrize("case", RIGHT)
def test_a_right_claim_is_admitted(case):
    kind, parameters = RIGHT[case]
    assert blamed(hetzner_claim(kind, **parameters)) == set()


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_claim_is_refused_for_its_mistake(case):
    kind, parameters, field = WRONG[case]
    assert blamed(hetzner_claim(kind, **parameters)) == {field}


@pytest.mark.parametrize("case", UPDATES)
def test_only_a_change_that_needs_no_replacement_is_admitted(case):
    kind, before, after, field = UPDATES[case]
    assert blamed(hetzner_claim(kind, **after), hetzner_claim(kind, **before)) == {field} - {None}


def test_the_provider_config_cannot_change():
    moved = hetzner_claim("Firewall")
    moved["spec"]["providerConfigRef"] = {"name": "other"}
    assert blamed(moved, hetzner_claim("Firewall")) == {"spec.providerConfigRef.name"}


def agree_on(server, kind, before, after):
    """Compare the verdicts on a new claim and, if it is admitted, on an update of it."""
    name = next(NAMES)
    old, new = (hetzner_claim(kind, name, **parameters) for parameters in (before, after))
    admission, reply = admit(old), server.dry_run_create(old)
    assert reply.ok == (not admission.violations), (reply.message, admission.violations)
    if reply.ok:
        assert server.create(old)["spec"] == admission.object["spec"]
        violations, reply = admit(new, admission.object).violations, server.dry_run_update(new)
        assert reply.ok == (not violations), (reply.message, violations)


def test_the_api_server_agrees_on_every_named_case(claims_apiserver):
    for kind, parameters, *_ in [*RIGHT.values(), *WRONG.values()]:
        agree_on(claims_apiserver, kind, parameters, parameters)
    for kind, before, after, _ in UPDATES.values():
        agree_on(claims_apiserver, kind, before, after)


def near_miss(value):
    """A value, or one small step away from it."""
    if isinstance(value, dict):
        return st.fixed_dictionaries({name: near_miss(item) for name, item in value.items()})
    if isinstance(value, list):
        return st.tuples(*map(near_miss, value)).map(list) | st.just(value[::-1] + value[:1])
    odd = st.sampled_from([None, "", 0, -1, 1.0, 65536, True, "any", []])
    if isinstance(value, str):
        position, letter = st.integers(0, len(value)), st.sampled_from([*"019./:- Aé\n", ""])
        odd |= st.builds(lambda at, new: value[:at] + new + value[at + 1 :], position, letter)
    return st.integers(0, 5).flatmap(lambda roll: odd if roll == 5 else st.just(value))


def parameters_of(kind):
    """Mix the named cases of a kind, so that their rules meet each other."""
    known = [it for each, *rest in UPDATES.values() if each == kind for it in rest[:2]]
    known += [it for each, it, *_ in [*RIGHT.values(), *WRONG.values()] if each == kind]
    small = st.sampled_from([it for it in known if len(str(it)) < 500])
    return st.lists(small | small.flatmap(near_miss), max_size=2).map(
        lambda parts: {name: value for part in parts for name, value in part.items()}
    )


@pytest.mark.parametrize("kind", SMALLEST)
def test_the_api_server_agrees_on_generated_claims_and_updates(claims_apiserver, kind):
    @settings(max_examples=60)
    @given(parameters_of(kind), parameters_of(kind), st.booleans())
    def check(before, change, keep):
        agree_on(claims_apiserver, kind, before, before | change if keep else change)

    check()
