"""Offerings that fitted into Helm's release Secret with version 0.1.0 still do."""

import copy
import uuid

import pytest

from bp_crossplane.blueprint import Report, check_blueprint, load_blueprint, staged_chart
from support.blueprint.offerings import FOLDER, write_offering
from support.blueprint.shipped import objects_in
from support.harness.programs import need


# The most that 0.1.0 took of its example's plan, with so much text added to the Helm values.
@pytest.mark.parametrize(("plans", "length"), [(31, 12_000), (9, 48_000)])
def test_as_many_plans_fit(release, tmp_path, plans, length):
    need("helm")
    [example] = objects_in(release / FOLDER / "valkey.yaml")
    service = copy.deepcopy(example["serviceDefinitions"]["valkey"])
    prose = "".join(path.read_text() for path in sorted(release.glob("docs/*.md")))
    values = service["baseComposition"]["resources"]["release"]["base"]["spec"]["forProvider"]
    values["values"]["extra"] = prose.replace("<no value>", "")[:length]
    small = service["plans"]["small"]
    service["plans"] = {f"p{n}": small | {"uuid": str(uuid.UUID(int=n))} for n in range(plans)}

    workspace, report = write_offering(tmp_path, service), Report()
    blueprint = load_blueprint(workspace)
    with staged_chart(blueprint) as chart:
        check_blueprint(workspace, blueprint, chart, report)

    assert report.errors == []
