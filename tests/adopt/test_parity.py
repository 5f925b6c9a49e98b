"""Parity holds for untidy estates, and its check fails if a claim or a Composition is at fault."""

import copy
import dataclasses

import pytest

from bp_crossplane.manifests import Document
from support import REPO
from support.adopt.random_projects import RandomEstate
from support.adopt.states import hcloud, shown, stored
from support.blueprint.shipped import PUBLIC_KEY, own_blueprint
from support.hetzner.provider import PARENTS


def with_script_changed(old, new):
    """The blueprint, with a fault in every script that has this text."""
    blueprint, apis = own_blueprint(), []
    files = (REPO / "platform/crossplane/functions").rglob("*.py")
    assert any(old in path.read_text() for path in files), f"no script has {old!r}"
    # A bundle holds its helpers compressed, so they are changed as it loads them.
    loading = "\nBUNDLED_MODULES = load("
    fault = f"\nSOURCES = {{at: it.replace({old!r}, {new!r}) for at, it in SOURCES.items()}}"
    for api in blueprint.apis:
        compositions = {}
        for name, document in api.compositions.items():
            data = copy.deepcopy(document.data)
            step = data["spec"]["pipeline"][0]["input"]
            step["script"] = step["script"].replace(loading, fault + loading)
            compositions[name] = Document(document.file, data)
        apis.append(dataclasses.replace(api, compositions=compositions))
    return dataclasses.replace(blueprint, apis=apis)


def unordered(value):
    """Rules and addresses are sets to Hetzner, and an empty field is no field."""
    if isinstance(value, dict):
        return frozenset((name, unordered(item)) for name, item in value.items() if item)
    return frozenset(map(unordered, value)) if isinstance(value, list) else value


def with_spec(claims, **fields):
    return [claim | {"spec": claim["spec"] | fields} for claim in claims]


@pytest.mark.parametrize("seed", range(16))
def test_a_random_estate_is_taken_over_without_one_write(site, cluster, seed):
    """The judge is the Hetzner stand-in, which was told the truth and never sees the state."""
    estate = RandomEstate(seed)
    assert site.plan(shown(*estate.items)).files == site.plan(stored(*estate.items)).files
    verdicts = site.adopt(stored(*estate.items))
    assert len(verdicts) == len(estate.items)
    assert [each for each in verdicts.values() if not each.startswith("adopted")] == []

    cluster.hetzner, truth = estate.hetzner, copy.deepcopy(estate.hetzner.resources)
    claims = site.claims
    for level in ("Observe", "Manage", "Own"):
        cluster.settle(*with_spec(claims, management=level))
        for member in cluster.members.values():
            assert member.rendered.ready, member.message
            assert "drift" not in member.status
    assert cluster.hetzner.writes == []
    assert cluster.hetzner.resources == truth
    objects = [obj for member in cluster.members.values() for obj in member.resources.values()]
    assert {(obj["kind"], obj["status"]["atProvider"]["id"]) for obj in objects} == truth.keys()

    # The first real update sends every field, and must change only what was asked.
    for claim in claims:
        claim["spec"]["parameters"].setdefault("labels", {})["new"] = "label"
    cluster.settle(*with_spec(claims, management="Manage"))
    parents = [key for key in truth if key[0] in PARENTS]
    assert sorted(write[1:3] for write in cluster.hetzner.writes) == sorted(parents)
    for key in parents:
        truth[key]["labels"]["new"] = "label"
    assert unordered(cluster.hetzner.resources) == unordered(truth)
    for *_, rendered in cluster.history:
        for resource in rendered.resources.values():
            if resource["kind"] != "ClusterUsage":
                assert not {"Create", "*"} & set(resource["spec"]["managementPolicies"])


FAULTS = {
    "creates a parent": (
        "policies(update=updating, delete=self.deletable)",
        "policies(create=self.writable, delete=self.deletable)",
        "would allow Create on server",
    ),
    "deletes under Manage": (
        'self.level == "Own" and not protected',
        "not protected",
        "would allow Delete on server",
    ),
    "wipes what the claim leaves out": (
        "mirror(self.live, self.kind.mirrored) | stated",
        "stated",
        "would lose backups of server",
    ),
    "sends user data": (
        '{"keepDisk": parameters["keepDisk"]}',
        '{"userData": "#!"}',
        "would change userData of server, which replaces it",
    ),
    "looks for a part in the wrong place": (
        '"serverId": int(server.id), ',
        '"serverId": 1, ',
        "would create network-1",
    ),
    "raises": ('Parent(xr, "server", SERVER)', "1 / 0", "cannot be composed"),
}


@pytest.mark.parametrize(("old", "new", "reason"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_composition_fails_the_proof(site, old, new, reason):
    server = hcloud("server.web", 7, backups=True, network=[{"network_id": 1, "ip": "10.0.1.2"}])
    state = stored(server.but(sensitive=[("backups",)]))
    verdicts = site.adopt(state, blueprint=with_script_changed(old, new))
    assert verdicts["hcloud_server.web"].startswith("refused: its claim ")
    assert reason in verdicts["hcloud_server.web"]
    assert site.claims == []
    assert site.adopt(state)["hcloud_server.web"].startswith("adopted")


def test_text_that_terraform_would_evaluate_fails_the_proof(site):
    careless = with_script_changed("terraform_literal(fields)", "fields")
    verdicts = site.adopt(stored(hcloud("network.a", 1, name="${path.root}")), blueprint=careless)
    assert verdicts["hcloud_network.a"] == "refused: its claim would change name of network"


def test_what_a_claim_cannot_say_keeps_the_resource_and_its_parts_with_opentofu(site):
    verdicts = site.adopt(
        stored(
            hcloud("network.two_zones", 1),
            hcloud("network_subnet.a", network_id=1),
            hcloud(
                "network_subnet.b", network_id=1, ip_range="10.0.2.0/24", network_zone="us-east"
            ),
            hcloud("load_balancer.huge", 2, load_balancer_type="huge"),
            hcloud("load_balancer.two_networks", 3),
            hcloud("load_balancer_network.a", load_balancer_id=3, network_id=8),
            hcloud("load_balancer_network.b", load_balancer_id=3, network_id=9),
            hcloud("volume.fine", 4),
        )
    )
    assert verdicts["hcloud_network.two_zones"] == (
        "refused: its claim would change networkZone of subnet-10.0.2.0/24, which replaces it"
    )
    assert verdicts["hcloud_network_subnet.a"] == (
        "left: its network hcloud_network.two_zones is refused"
    )
    assert "would be refused: spec.parameters.type" in verdicts["hcloud_load_balancer.huge"]
    assert "more parts of one kind" in verdicts["hcloud_load_balancer.two_networks"]
    assert [claim["kind"] for claim in site.claims] == ["HetznerVolume"]
    assert site.last.removal.blocks == ["hcloud_volume.fine"]


def test_one_wrong_ssh_key_among_many_alike_is_found(site):
    """Only the script knows that a key's comment may differ, and that the key itself may not."""

    def keys(**changed):
        return stored(
            *(
                hcloud(f"ssh_key.k{n}", n, public_key=changed.get(f"k{n}", f"{PUBLIC_KEY}{n}"))
                for n in range(1, 211)
            )
        )

    site.adopt(keys())
    other_key = PUBLIC_KEY.replace("LtEA", "LtEB")
    site.adopt(keys(k209=f"{PUBLIC_KEY} renamed", k210=f"{other_key}210"))

    assert site.last.rendered == 210
    (warning,) = site.last.warnings
    assert "HetznerSSHKey k210-210 is kept as it is" in warning
    assert warning.endswith("would change publicKey of ssh-key, which replaces it")
