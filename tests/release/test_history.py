"""Which published release a new version is held against, and what stops it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bp_crossplane.blueprint.semver import allows
from bp_crossplane.release.history import predecessor
from support.plan.repository import FleetRepository
from support.release.publishing import XRD

VERSIONS = st.tuples(*[st.integers(0, 11)] * 3).map(lambda numbers: "{}.{}.{}".format(*numbers))


@pytest.mark.parametrize(
    ("tags", "version", "expected"),
    [
        ([], "0.1.0", None),
        (["latest", "sha256-0123", "0.1.0-rc.1", "v0.1.0"], "0.1.0", None),
        (["0.9.0", "0.10.0", "0.2.0"], "0.11.0", "0.10.0"),
        (["0.1.4", "0.2.0"], "0.1.5", "0.1.4"),
        (["1.2.0", "1.9.0", "2.0.0"], "1.3.0", "1.9.0"),
        (["2.0.0"], "1.0.0", "2.0.0"),
        (["1.0.0", "1.1.0_build-7"], "1.2.0-rc.1+build-8", "1.1.0_build-7"),
    ],
)
def test_the_predecessor_is_the_newest_release_of_the_same_range(tags, version, expected):
    assert predecessor(tags, version) == expected


@given(st.lists(VERSIONS), VERSIONS)
def test_it_is_never_older_than_a_release_from_which_sovereigns_would_follow(tags, version):
    chosen = predecessor(tags, version)
    assert (chosen in tags) == bool(tags)
    for tag in tags:
        if allows(f"^{tag}", version):
            assert allows(f">={tag}", chosen)


def test_a_break_needs_a_version_that_sovereigns_do_not_follow(publisher):
    publisher.edit(XRD, "maxLength: 8192", "maxLength: 9000")
    publisher.seed()
    before = publisher.writes()

    publisher.set_version("0.9.0")
    lower = publisher.publish()
    assert lower.returncode == 3 and "0.9.0" in lower.stderr and "1.0.0" in lower.stderr

    publisher.edit(XRD, "maxLength: 9000", "maxLength: 4000")
    publisher.set_version("1.1.0")
    broken = publisher.publish()
    assert broken.returncode == 3 and f"{XRD}:" in broken.stderr and "publicKey" in broken.stderr
    assert publisher.writes() == before

    publisher.set_version("2.0.0+second")
    allowed = publisher.publish()
    assert allowed.returncode == 0 and ": warning: " in allowed.stderr, allowed.stderr
    assert publisher.tags() == [["1.0.0", "2.0.0_second"], ["2.0.0_second"]]


def test_a_plan_can_start_from_the_published_chart(publisher):
    FleetRepository(publisher.root).commit()
    plan = ("plan", "--base", "HEAD", "--published", "--plain-http")
    assert "has no release of the chart" in publisher.bp(*plan).stderr
    publisher.edit(XRD, "maxLength: 8192", "maxLength: 9000")
    publisher.seed()
    publisher.edit(XRD, "maxLength: 9000", "maxLength: 8192")
    planned = publisher.bp(*plan)
    assert planned.returncode == 3 and "from 9000 to 8192" in planned.stdout, planned
