"""Every situation of a pool name and of a busbar group, through the real provider-http."""

import pytest

from support.provider_http import group_situations, pool_situations
from support.provider_http.claims import play_together


@pytest.mark.parametrize("family", [group_situations, pool_situations], ids=["group", "pool"])
def test_through_the_real_provider(real_http_provider, family):
    play_together(family.SITUATIONS, lambda it: family.play_on(real_http_provider, it))
