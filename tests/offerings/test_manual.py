"""The guide to offerings, followed from start to end, and their reference."""

import shlex

from bp_crossplane.blueprint import template_chart
from bp_crossplane.blueprint.offerings.language import load_language, offering_script
from bp_crossplane.fleet import init_fleet
from bp_crossplane.manifests import parse_documents
from bp_crossplane.workspace import Workspace
from support import REPO
from support.blueprint.offerings import write_offering
from support.harness.cli import bp
from support.harness.manual import blocks
from support.harness.programs import need

PAGE, REFERENCE = "docs/guides/offerings.md", "docs/reference/platform/offerings.md"


def test_the_steps_add_a_service(tmp_path):
    need("helm")
    definition, instance, values = blocks(PAGE, "yaml")
    init_fleet(
        Workspace(tmp_path), "oci://ghcr.io/acme", "https://github.com/acme/fleet.git", "acme/fleet"
    )
    write_offering(tmp_path, definition, "queue.yaml")
    (tmp_path / "orders.yaml").write_text(instance)
    printed = {}
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        _, task, *arguments = shlex.split(line)
        done = bp(task, *arguments, cwd=tmp_path)
        assert done.returncode == 0 and "warning:" not in done.stdout + done.stderr, done
        printed[task] = done.stdout

    _, release = (each.data["spec"] for each in parse_documents(printed["render"], "render"))
    assert release["forProvider"]["values"]["retention"] == "168h"
    assert release["providerConfigRef"] == {"name": "services"}
    assert '"name": "triple"' in printed["catalog"]
    assert "CompositeQueueInstance" in (tmp_path / "clusters/_bundle/resourceset.yaml").read_text()
    (switched_on,) = parse_documents(values, "values")
    configs = template_chart(tmp_path / printed["build"].strip(), "configs", switched_on.data)
    assert "services" in {config["metadata"]["name"] for config in configs}


def test_the_page_names_all_that_the_script_supports():
    language = load_language(offering_script(Workspace(REPO)))
    operations = [name for kind in language.OPERATIONS.values() for name in kind]
    verbs = [f"%{verb}" for verb in language.VERBS]
    names = [*language.PATCH_TYPES, *language.TRANSFORMS, *operations, *verbs]
    text = (REPO / REFERENCE).read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []
