"""The rendered Request against a PDM stand-in, through the model of provider-http."""

import pytest

from support.provider_http.claims import SECRETS
from support.provider_http.model import ModelProvider
from support.provider_http.pool_situations import SITUATIONS, play_on


@pytest.mark.parametrize("situation", SITUATIONS, ids=lambda it: it.__name__)
def test_through_the_model(situation):
    play_on(ModelProvider(SECRETS), situation)
