"""Offerings that fitted into Helm's release Secret with version 0.1.0 still do."""

import copy
import shutil
import uuid

import pytest

from bp_crossplane.blueprint import Report, check_blueprint, load_blueprint, staged_chart
from bp_crossplane.manifests import dump
from support.blueprint.offerings import FOLDER, write_offering
from support.blueprint.shipped import objects_in
from support.harness.programs import need


def offerings(release, services, plans, length, step):
    """Copies of the example. Each plan's Helm values get text, `step` further into a long one."""
    [example] = objects_in(release / FOLDER / "valkey.yaml")
    files = sorted([*release.glob("docs/**/*.md"), *release.glob("src/**/*.py")])
    prose = "".join(path.read_text() for path in files).replace("<no value>", "")
    assert len(prose) > services * plans * step + length
    definitions = {}
    for number in range(services * plans):
        name = f"s{number // plans}"
        own = {"uuid": str(uuid.uuid5(uuid.NAMESPACE_DNS, name)), "xrd": f"Composite{name.title()}"}
        service = example["serviceDefinitions"]["valkey"]
        plan = copy.deepcopy(service["plans"]["small"]) | {"uuid": str(uuid.UUID(int=number))}
        values = plan["resources"]["release"]["base"]["spec"]["forProvider"]["values"]
        values["extra"] = prose[number * step :][:length]
        definitions.setdefault(name, service | own | {"plans": {}})["plans"][f"p{number}"] = plan
    return dump({"serviceDefinitions": definitions})


# Each is the most that 0.1.0 built.
@pytest.mark.parametrize(
    ("services", "plans", "length", "step", "has_own_chart"),
    [
        pytest.param(31, 1, 12_000, 0, False, id="many services"),
        pytest.param(1, 25, 12_000, 12_000, False, id="plans that share nothing"),
        pytest.param(1, 9, 48_000, 0, False, id="long plans"),
        pytest.param(10, 1, 48_000, 48_000, True, id="long services in a copy of its chart"),
    ],
)
def test_as_much_fits(release, tmp_path, services, plans, length, step, has_own_chart):
    need("helm")
    if has_own_chart:
        shutil.copytree(release / "charts", tmp_path / "charts")
    workspace = write_offering(tmp_path, offerings(release, services, plans, length, step))

    blueprint, report = load_blueprint(workspace), Report()
    with staged_chart(blueprint) as chart:
        check_blueprint(workspace, blueprint, chart, report)

    assert report.errors == []
    assert report.checked["Composition"] > services * plans
