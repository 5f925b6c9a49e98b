"""What the XRD admits, offline and on a real API server."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.kube.verdicts import assert_server_blames, blamed
from support.provider_http.pdm import pool_claim

IP = {"loadBalancerIP": "192.0.2.20"}
REF = {"loadBalancerRef": {"name": "ingress"}}
FQDN = {"sovereignFQDN": "north.example.org"}
BLOCKED = """admin api app catalyst console docs flux gitea harbor imap k8s keycloak mail openbao
    openova smtp status system vault vpn www"""

# The parameters, and the field at fault if there is one.
NEW = {
    "only a name": ({}, None),
    "every field": (IP | FQDN | {"createdBy": "ops@example.org"}, None),
    "a reference": (REF, None),
    "one letter": ({"subdomain": "n"}, None),
    "63 characters": ({"subdomain": "n" * 63}, None),
    "a blocked name as a prefix": ({"subdomain": "api-north"}, None),
    "64 characters": ({"subdomain": "n" * 64}, "subdomain"),
    "a digit first": ({"subdomain": "1north"}, "subdomain"),
    "a hyphen last": ({"subdomain": "north-"}, "subdomain"),
    "upper case": ({"subdomain": "North"}, "subdomain"),
    "two labels": ({"subdomain": "a.north"}, "subdomain"),
    "too long with the pool": ({"poolDomain": ".".join(["p" * 61] * 4) + ".a"}, "subdomain"),
    "no pool": ({"poolDomain": None}, "poolDomain"),
    "a path for a pool": ({"poolDomain": "example.net/.."}, "poolDomain"),
    "an empty label": ({"poolDomain": "example..net"}, "poolDomain"),
    "an octet of 999": ({"loadBalancerIP": "999.1.1.1"}, "loadBalancerIP"),
    "IPv6": ({"loadBalancerIP": "2001:db8::1"}, "loadBalancerIP"),
    "an empty address": ({"loadBalancerIP": ""}, "loadBalancerIP"),
    "two addresses": (IP | REF, "loadBalancerRef"),
    "braces in the owner": ({"createdBy": "{{a:b:c}}"}, "createdBy"),
    "braces in the FQDN": ({"sovereignFQDN": "{{a:b:c}}"}, "sovereignFQDN"),
} | {f"blocked {name}": ({"subdomain": name}, "subdomain") for name in BLOCKED.split()}

CHANGES = {
    "an address is added": ({}, IP | FQDN, None),
    "a reference is added": ({}, REF, None),
    "a reference is corrected": (REF, {"loadBalancerRef": {"name": "other"}}, None),
    "a reference gives way to an address": (REF, IP, None),
    "the FQDN changes before the address": ({}, FQDN, None),
    "the default FQDN is spelt out": (IP, IP | {"sovereignFQDN": "north.example.net"}, None),
    "the default owner is spelt out": ({}, {"createdBy": "crossplane"}, None),
    "the pool changes": ({}, {"poolDomain": "example.org"}, "poolDomain"),
    "the name changes": ({}, {"subdomain": "south"}, "subdomain"),
    "the owner changes": ({}, {"createdBy": "other"}, "createdBy"),
    "the address changes": (IP, {"loadBalancerIP": "192.0.2.21"}, "loadBalancerIP"),
    "the address is removed": (IP, {}, "loadBalancerIP"),
    "the reference is removed": (REF, {}, "loadBalancerRef"),
    "the FQDN is added after the address": (IP, IP | FQDN, "sovereignFQDN"),
    "the FQDN is removed after the reference": (REF | FQDN, REF, "sovereignFQDN"),
}
CASES = {name: (None, pool_claim(**new), field) for name, (new, field) in NEW.items()} | {
    name: (pool_claim(**old), pool_claim(**new), field)
    for name, (old, new, field) in CHANGES.items()
}


@pytest.mark.parametrize("case", CASES)
def test_a_claim_is_refused_for_its_mistake_alone(case):
    old, new, field = CASES[case]
    assert blamed(new, old) == {field} - {None}


def test_the_api_server_agrees(claims_apiserver):
    for old, new, field in CASES.values():
        assert_server_blames(claims_apiserver, new, old, field)


@settings(max_examples=150)
@given(st.text("an9-A._\n", max_size=5))
def test_a_subdomain_is_admitted_if_pdm_would_take_it(label):
    is_label = set(label) <= set("an9-") and label[:1].isalpha() and not label.endswith("-")
    assert blamed(pool_claim(subdomain=label)) == (set() if is_label else {"subdomain"})
