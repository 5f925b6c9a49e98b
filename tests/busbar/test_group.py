"""The rendered Requests against a gateway stand-in, through the model of provider-http."""

import pytest

from support.kube.verdicts import assert_server_takes
from support.provider_http.claims import SECRETS, play
from support.provider_http.gateway import Gateway
from support.provider_http.group_situations import (
    SITUATIONS,
    WRITTEN,
    a_group_is_made_changed_and_deleted,
    meets_a_foreign_group,
    play_on,
)
from support.provider_http.model import ModelProvider


@pytest.mark.parametrize("situation", SITUATIONS, ids=lambda it: it.__name__)
def test_through_the_model(situation):
    play_on(ModelProvider(SECRETS), situation)


def test_an_old_look_at_a_foreign_group_does_not_make_the_claim_ready():
    def only_the_witness_looks_again(site, gateway):
        group = meets_a_foreign_group(site, gateway, WRITTEN)
        gateway.is_down = False
        site.reaches(group, "Conflict")
        gateway.groups.clear()
        witness, turn = group.objects["group-witness"]["metadata"]["name"], site.provider.turn
        site.provider.turn = lambda names: turn([witness])
        site.until(lambda: "Create" in group.policies("group"))
        assert not group.rendered.ready and "groupId" not in group.status

    play_on(ModelProvider(SECRETS), only_the_witness_looks_again)


def test_the_api_server_takes_every_state(apiserver, claims_apiserver):
    for rendered in play(
        a_group_is_made_changed_and_deleted, ModelProvider(SECRETS), Gateway
    ).history:
        assert_server_takes(apiserver, rendered)
