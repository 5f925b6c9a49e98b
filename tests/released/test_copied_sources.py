"""A source folder that was copied from version 0.1.0 still replaces ours, and still builds."""

import re
import shutil

import pytest

from bp_crossplane.blueprint import (
    STAGES,
    Report,
    check_blueprint,
    check_files,
    load_blueprint,
    staged_chart,
    template_chart,
)
from bp_crossplane.manifests import FindingsError
from support import REPO
from support.blueprint.own_sources import files_of, write_sources
from support.blueprint.shipped import own_blueprint
from support.harness.programs import need

CHART, PLATFORM = "charts/bp-crossplane", "platform/crossplane"
# The first release's chart cannot run their providers, so a copy of it has none of their objects.
LATER_FAMILIES = re.compile("aws|azure|gcp|secret-?deliver|provider-kubernetes")
TOY = files_of("docs/guides/adding-a-family.md")


def copied(release, root, *sources, layered=False):
    for source in sources:
        (root / source).parent.mkdir(parents=True, exist_ok=True)
        copy = shutil.copytree if (release / source).is_dir() else shutil.copy
        copy(release / source, root / source)
    return write_sources(root, {}, layered=layered)


def rendered(blueprint):
    need("helm")
    with staged_chart(blueprint) as chart:
        # The first release's chart has no guard.
        values = {
            name: it for name, it in blueprint.values_with_everything.items() if name != "guard"
        }
        # Nor does it keep the broker's values out of the scripts, which ignore them.
        if "broker" in values["offerings"]:
            template_chart(chart, "configs", values)
            values["offerings"] = values["offerings"] | {"broker": None}
        objects = [obj for stage in STAGES for obj in template_chart(chart, stage, values)]
    return {(obj["apiVersion"], obj["kind"], obj["metadata"]["name"]): obj for obj in objects}


@pytest.mark.parametrize(
    "source", [CHART, *(f"{PLATFORM}/{it}" for it in ("kinds", "functions", "compositions"))]
)
def test_one_copied_folder_works_with_the_rest_of_todays(release, tmp_path, source):
    need("helm")
    workspace, report = copied(release, tmp_path, source), Report()
    blueprint = load_blueprint(workspace)

    with staged_chart(blueprint) as chart:
        check_blueprint(workspace, blueprint, chart, report)
    check_files(workspace, blueprint, sorted(release.glob("examples/*.yaml")), report)
    report.finish(blueprint)

    assert report.errors == []
    assert report.checked["claim"] > 10


@pytest.mark.parametrize("layered", [False, True])
def test_a_copied_chart_ships_todays_scripts_and_each_object_once(release, tmp_path, layered):
    ours = rendered(own_blueprint())
    theirs = rendered(load_blueprint(copied(release, tmp_path, CHART, layered=layered)))

    assert theirs.keys() <= ours.keys()
    differing = {key[2] for key in theirs if ours[key] != theirs[key]} | {
        name for _, _, name in ours.keys() - theirs.keys() if not LATER_FAMILIES.search(name)
    }
    assert differing == {"provider-busbar", "bp-crossplane-provider-busbar"}


def test_an_edited_template_of_the_apis_is_kept_and_still_finds_them(release, tmp_path):
    workspace = copied(release, tmp_path, CHART)
    path = tmp_path / CHART / "templates/apis.yaml"
    path.write_text(path.read_text().replace("{{ $text |", "mine: 1\n{{ $text |"))

    objects = rendered(load_blueprint(workspace)).values()

    assert {it["kind"] for it in objects if "mine" in it} == {
        "CompositeResourceDefinition",
        "Composition",
    }


def test_what_was_removed_from_a_copy_stays_away_and_a_new_family_joins(release, tmp_path):
    copied(release, tmp_path, CHART, f"{PLATFORM}/packages.yaml")
    (tmp_path / CHART / "templates/hetzner-config.yaml").unlink()
    pins = tmp_path / PLATFORM / "packages.yaml"
    pins.write_text(pins.read_text().partition("  provider-helm:")[0])
    family = {name: text for name, text in TOY.items() if "/families/" in name}

    names = {key[2] for key in rendered(load_blueprint(write_sources(tmp_path, family)))}

    assert {"provider-toy", "default", "provider-hetzner", "default-busbar"} <= names
    assert not {"default-hcloud", "provider-helm"} & names


def test_a_family_that_was_added_to_a_copied_chart_still_is_one(release, tmp_path):
    workspace, report = copied(release, tmp_path, "charts", "platform"), Report()
    for file, old, new in [
        (f"{CHART}/values.yaml", "localHost:", "mine: {enabled: true}\nlocalHost:"),
        (f"{CHART}/values.schema.json", '"stage": {', '"mine": {}, "stage": {'),
        (f"{PLATFORM}/compositions/xrd-local-host.yaml", '= "local-host"', '= "mine"'),
    ]:
        (tmp_path / file).write_text((release / file).read_text().replace(old, new, 1))

    blueprint = load_blueprint(workspace)
    check_files(workspace, blueprint, [release / "examples/local-host.yaml"], report)

    assert [api.name for api in blueprint.apis if api.family == "mine"] == ["local-host"]
    assert any(key[2] == "local-host.compose.openova.io" for key in rendered(blueprint))
    assert (report.errors, report.checked["claim"]) == ([], 1)


@pytest.mark.parametrize(
    "files",
    [
        TOY,
        files_of("docs/guides/adding-an-api.md"),
        {f"{CHART}/templates/mine.yaml": ""},
        {f"{PLATFORM}/functions/shared/mine.py": ""},
    ],
    ids=["family", "API", "template", "helper"],
)
def test_without_the_key_a_folder_hides_ours_and_the_error_names_the_key(tmp_path, files):
    with pytest.raises(FindingsError, match="set layer-sources = true"):
        load_blueprint(write_sources(tmp_path, files, layered=False))


def test_with_the_key_a_file_replaces_only_its_namesake(tmp_path):
    script = f"{PLATFORM}/functions/local-host.py"
    own = {
        script: (REPO / script).read_text().replace('"environment"', '"mine"'),
        f"{PLATFORM}/offerings/valkey.yaml": "",
    }

    blueprint = load_blueprint(write_sources(tmp_path, own, layered=True))

    before, after = (
        {api.name: [each.data for each in api.compositions.values()] for api in it.apis}
        for it in (own_blueprint(), blueprint)
    )
    assert before.keys() - after.keys() == {"offering-valkey"}
    assert [name for name in after if after[name] != before[name]] == ["local-host"]
