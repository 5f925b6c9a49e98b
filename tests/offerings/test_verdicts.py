"""When an instance believes its Release, and when it says that the Release has failed for good.

The statuses are those that provider-helm v1.4.0 writes, by a reading of its source.
"""

from datetime import UTC, datetime, timedelta

import pytest

from support.blueprint.offerings import KEY, api_of, deployed, instance, lantern, run_instance

SETTINGS = {"fromFieldPath": "spec.parameters", "toFieldPath": "spec.forProvider.values.settings"}
MANAGER = "apiextensions.crossplane.io/composed/0123"


@pytest.fixture(scope="module")
def api():
    return api_of(lantern(SETTINGS))


def broken(rendered, state="failed", failed=3, limit=3, synced="True"):
    release = deployed(rendered, synced=synced)
    release["spec"]["rollbackLimit"] = limit
    release["status"]["conditions"][0]["status"] = "False"
    release["status"]["atProvider"] |= {"state": state, "releaseDescription": "bad value hunter2"}
    release["status"]["failed"] = failed
    return release


@pytest.mark.parametrize(
    ("limit", "status", "reason"),
    [
        (3, {}, "ReleaseFailed"),
        (3, {"state": "pending-upgrade"}, "ReleaseFailed"),
        (3, {"failed": 2}, "Waiting"),
        (3, {"state": "deployed"}, "Waiting"),
        (3, {"synced": "False"}, "ProviderError"),
        (0, {"failed": 0}, "ReleaseFailed"),
        (None, {"failed": 0}, "ReleaseFailed"),
        (None, {"failed": 0, "state": "pending-install"}, "Waiting"),
    ],
    ids=str,
)
def test_a_failure_is_final_only_when_the_provider_tries_no_more(limit, status, reason):
    service = lantern()
    service["baseComposition"]["resources"][KEY]["base"]["spec"]["rollbackLimit"] = limit
    api = api_of(service)
    first = run_instance(api, instance())
    rendered = run_instance(api, instance(), broken(first, limit=limit, **status))
    assert rendered.reason == reason and not rendered.ready
    assert rendered.resources == first.resources and "hunter2" not in str(rendered.composite)


@pytest.mark.parametrize("annotation", ["pending", "failed"])
@pytest.mark.parametrize(("minutes", "reason"), [(0, "Waiting"), (13, "ReleaseFailed")])
def test_the_install_after_the_last_rollback_is_awaited(api, annotation, minutes, reason):
    release = broken(run_instance(api, instance()))
    then = f"{datetime.now(UTC) - timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%SZ}"
    release["metadata"]["annotations"][f"crossplane.io/external-create-{annotation}"] = then
    assert run_instance(api, instance(), release).reason == reason


@pytest.mark.parametrize("verdict", [deployed, broken])
@pytest.mark.parametrize("changed", [{"a": 2, "b": [1]}, {"a": 1, "b": []}, {"a": 1}, {}], ids=str)
def test_no_verdict_outlives_a_change(api, verdict, changed):
    old = verdict(run_instance(api, instance(a=1, b=[1])))
    assert run_instance(api, instance(a=1, b=[1]), old).reason != "Waiting"
    rendered = run_instance(api, instance(**changed), old)
    assert rendered.reason == "Waiting"
    assert run_instance(api, instance(**changed), deployed(rendered)).ready


def test_on_a_server_a_removal_is_seen_and_what_others_add_is_not_waited_for(api, apiserver):
    def applied(obj):
        rendered = run_instance(api, obj)
        stored = apiserver.apply(rendered.resources[KEY], manager=MANAGER)
        return stored | {"status": deployed(rendered)["status"]}

    full, less = (instance(name="verdicts", a=1, **more) for more in ({"b": {"c": 0}}, {}))
    apiserver.patch(applied(full), {"spec": {"forProvider": {"values": {"byHand": 1}}}})
    release = applied(full)
    assert release["spec"]["forProvider"]["values"]["byHand"] == 1
    assert run_instance(api, full, release).ready
    assert not run_instance(api, less, release).ready
    for obj in (less, instance(name="verdicts"), instance(name="verdicts", a={}, b=[], c=None)):
        assert run_instance(api, obj, applied(obj)).ready
