"""A kinds/ folder that was copied from version 0.1.0."""

import shutil

from bp_crossplane.blueprint.tables import KINDS, load_tables
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import own_blueprint

SERVER = ("server.hetzner.crossplane.io/v1alpha1", "Server")


def test_a_copy_of_the_released_tables_takes_all_that_they_have_gained(tmp_path, release):
    shutil.copytree(release / KINDS, tmp_path / KINDS)
    path = tmp_path / KINDS / "hetzner.yaml"
    path.write_text(path.read_text().replace("a resize powers the server off", "our own words"))
    copied, installed = load_tables(Workspace(tmp_path)), own_blueprint().tables

    assert copied[SERVER].for_provider["serverType"].why == "our own words"
    assert copied[SERVER].for_provider["backups"].reset_if_omitted
    assert copied.keys() == installed.keys()
    for type_meta, table in installed.items():
        assert copied[type_meta].fields.keys() >= table.fields.keys()
        assert copied[type_meta].reports == table.reports
