"""Running again: nothing is claimed twice, and what people wrote stays."""

import pytest

from bp_crossplane.errors import InputError
from bp_crossplane.manifests import FindingsError, dump
from support.adopt.states import NORTH, SOUTH, hcloud, sample, stored
from support.blueprint.shipped import hetzner_claim
from support.fleet.folders import flux_kustomization

BALANCER = hcloud("load_balancer.main", 1)


def target(server, **attributes):
    return hcloud(
        f"load_balancer_target.t{server}", load_balancer_id=1, server_id=server, **attributes
    )


def test_the_same_state_changes_no_byte(site):
    removed = site.root / "removed.tf"
    site.adopt(sample(), removed=removed)
    before, reordered = site.snapshot(), sample()
    reordered["resources"].reverse()
    verdicts = site.adopt(reordered, removed=removed)
    assert site.snapshot() == before
    assert {each.partition(":")[0] for each in verdicts.values()} == {"claimed"}
    assert site.last.warnings == []


def test_new_resources_go_after_what_people_wrote_in_their_line_ends(site):
    site.adopt(stored(hcloud("server.web", 7)))
    site.edit("name: web-7", "name: mine  # renamed")
    site.edit("cx32", "cx42")
    written = b"\xef\xbb\xbf" + site.claims_file.read_bytes().replace(b"\n", b"\r\n")
    site.claims_file.write_bytes(written)
    verdicts = site.adopt(stored(hcloud("server.web", 7), hcloud("network.new", 1)))
    assert verdicts["hcloud_server.web"] == "claimed: HetznerServer mine"
    after = site.claims_file.read_bytes()
    assert after.startswith(written) and after.count(b"\n") == after.count(b"\r\n")
    assert len(site.claims) == 2
    (warning,) = site.last.warnings
    assert "adoption-claims.yaml:5: warning: HetznerServer mine is kept as it is" in warning
    assert warning.endswith("would change serverType of server")


def test_what_a_pool_has_adopted_gets_no_second_claim(site):
    pool = hetzner_claim(
        "ServerPool",
        adoptedMembers=[{"name": "a-1", "id": "7"}],
        adoptedPlacementGroups=[{"name": "a-1", "id": "3"}],
    )
    site.claims_file.write_text(dump(pool))
    state = stored(hcloud("server.one", 7), hcloud("placement_group.all", 3))
    assert set(site.adopt(state).values()) == {"claimed: HetznerServerPool a"}
    assert site.claims == [pool]
    assert site.last.removal.blocks == ["hcloud_placement_group.all", "hcloud_server.one"]
    for verdict in site.adopt(state, cluster=SOUTH).values():
        assert verdict.startswith(f"left: already claimed by {NORTH}")


def test_new_parts_join_their_claim_and_those_that_people_took_out_stay_out(site):
    site.adopt(stored(BALANCER, target(7), target(8)))
    site.edit('      - "8"\n', "    # 8 is being retired\n")
    service = hcloud("load_balancer_service.web", load_balancer_id="1")
    state = stored(BALANCER, target(7), target(8), target(9), service)
    verdicts = site.adopt(state)
    assert site.parameters(1)["targetServerIds"] == ["7", "9"]
    assert site.parameters(1)["services"][0]["listenPort"] == 80
    assert "# 8 is being retired" in site.claims_file.read_text()
    assert verdicts["hcloud_load_balancer_target.t9"].startswith("adopted: part of")
    assert "does not list it" in verdicts["hcloud_load_balancer_target.t8"]
    assert "hcloud_load_balancer_target.t8" not in site.last.removal.blocks
    before = site.snapshot()
    site.adopt(state)
    assert site.snapshot() == before


def test_a_new_part_joins_a_list_that_people_emptied(site):
    site.adopt(stored(BALANCER, target(7)))
    site.edit('      - "7"\n', "")
    site.adopt(stored(BALANCER, target(7), target(8)))
    assert site.parameters(1)["targetServerIds"] == ["8"]


def test_a_new_part_that_its_claim_would_change_is_left(site):
    site.adopt(stored(BALANCER, target(7, use_private_ip=False)))
    before = site.snapshot()
    items = [target(7, use_private_ip=False), target(8, use_private_ip=True)]
    assert site.adopt(stored(BALANCER, *items))["hcloud_load_balancer_target.t8"].startswith("left")
    assert site.snapshot() == before


def test_a_claim_that_writes_gets_no_part_that_opentofu_holds(site):
    site.adopt(stored(BALANCER))
    site.take_over()
    assert site.adopt(stored(BALANCER, target(7)))["hcloud_load_balancer_target.t7"].startswith(
        "left"
    )
    assert "is at Manage, so it has two owners" in site.last.warnings[0]


def test_a_part_that_people_now_refer_to_by_name_is_still_claimed(site):
    state = stored(BALANCER, hcloud("server.web", 7), target(7))
    site.adopt(state)
    site.edit('targetServerIds:\n      - "7"', "targetServerRefs: [{name: web-7}]")
    assert site.adopt(state)["hcloud_load_balancer_target.t7"].startswith("claimed")
    assert site.last.files == {} and site.last.warnings == []


def test_a_claim_in_another_file_is_not_written_again_even_if_nothing_lists_it(site):
    site.adopt(sample())
    site.claims_file.rename(site.folder / "moved.yml")
    site.adopt(sample())
    assert not site.claims_file.exists()
    assert "moved.yml:1: warning: no kustomization lists this file" in site.last.warnings[0]


def test_an_id_that_another_sovereign_claims_is_left_to_it(site):
    site.adopt(stored(BALANCER), cluster=SOUTH)
    verdicts = site.adopt(stored(BALANCER, target(7), hcloud("volume.same_number", 1)))
    assert verdicts["hcloud_load_balancer.main"].startswith(f"left: already claimed by {SOUTH} in ")
    assert verdicts["hcloud_load_balancer_target.t7"].startswith("left")
    assert [claim["kind"] for claim in site.claims] == ["HetznerVolume"]


def test_claims_that_cannot_be_read_stop_the_run(site):
    site.adopt(stored(BALANCER))
    site.edit("  name: main-1", "\tname: main-1")
    with pytest.raises(FindingsError, match=r"adoption-claims.yaml:\d+: error: .*tab"):
        site.plan(stored(BALANCER), cluster=SOUTH)


def test_a_claim_is_found_in_utf_16_and_a_listed_file_that_is_no_text_stops_the_run(site):
    site.adopt(stored(BALANCER))
    site.claims_file.write_text(site.claims_file.read_text(), encoding="utf-16")
    (site.folder / "unlisted.yaml").write_bytes("# défense".encode("latin-1"))
    assert site.adopt(stored(BALANCER))["hcloud_load_balancer.main"].startswith("claimed")

    site.claims_file.unlink()
    (site.folder / "kustomization.yaml").write_text("resources: [unlisted.yaml]")
    with pytest.raises(FindingsError, match=r"unlisted.yaml:1: error: .*not valid UTF-8"):
        site.plan(stored(BALANCER))


def test_a_claim_that_another_flux_kustomization_applies_is_not_written_again(site):
    site.adopt(stored(BALANCER))
    (site.root / "team").mkdir()
    site.claims_file.rename(site.root / "team/claims.yaml")
    site.claims_file.write_text(dump(flux_kustomization("team", "./team")))

    assert site.adopt(stored(BALANCER))["hcloud_load_balancer.main"].startswith("claimed")
    assert site.last.warnings == []
    assert "already claimed" in site.adopt(stored(BALANCER), cluster=SOUTH).popitem()[1]


def test_a_file_that_sops_has_encrypted_is_read_and_never_changed(site):
    site.adopt(stored(BALANCER))
    site.edit("spec:", "sops: {mac: x}\nspec:")

    assert site.adopt(stored(BALANCER))["hcloud_load_balancer.main"].startswith("claimed")
    for change in (site.take_over, lambda: site.adopt(stored(hcloud("server.web", 7)))):
        with pytest.raises(FindingsError, match="SOPS has encrypted; decrypt it"):
            change()
    site.edit('"1"', "ENC[AES256_GCM,data:AA]")
    with pytest.raises(FindingsError, match="could be claimed twice"):
        site.plan(stored(BALANCER))


def test_a_link_cannot_lead_the_claims_out_of_the_workspace(site, tmp_path):
    site.claims_file.symlink_to(tmp_path / "outside.yaml")
    with pytest.raises(InputError, match="outside the workspace"):
        site.plan(sample())
