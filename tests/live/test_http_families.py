"""Pool allocations and busbar groups, under real Crossplane and the real provider-http."""

import pytest

from support.provider_http.gateway import ADMIN_TOKEN, BUDGET, Gateway, busbar_claim
from support.provider_http.pdm import Pdm, pool_claim
from support.provider_http.real import quiet_http_provider


@pytest.fixture
def services(sovereign, chart):
    program = quiet_http_provider()
    with Pdm() as pdm, Gateway() as gateway:
        sovereign.secret("gateway", "default", token=ADMIN_TOKEN)
        values = {
            name: it | {"enabled": True} for name, it in (pdm.values | gateway.values).items()
        }
        sovereign.plane.install(chart, values | {"cluster": {"name": "north.example.net"}})
        sovereign.api.spawn(program, "--poll=5s")
        yield pdm, gateway
        sovereign.api.kill(program)


def test_a_name_and_two_groups_are_made_changed_and_released(sovereign, services):
    pdm, gateway = services
    name = pool_claim("west", loadBalancerIP="192.0.2.20")
    parent = busbar_claim("Group", "parent")
    child = busbar_claim("Group", "child", parentRef={"name": "parent"})

    sovereign.settle(name, parent, child)
    assert pdm.calls == ["reserve 201", "commit 200"] and pdm.dns == {"west": "192.0.2.20"}
    assert gateway.calls == ["POST 201", "POST 201"]

    sovereign.apply(busbar_claim("Group", "parent", limits=[BUDGET | {"amount": 5}]))
    sovereign.until(lambda: "PUT 200" in gateway.calls)

    sovereign.remove(name, child, parent)
    assert not (pdm.rows or pdm.dns or gateway.groups)
