"""What `bp plan` says of an instance, in a fleet that has only its own offering."""

import pytest

from bp_crossplane.manifests import dump, read_documents
from support.blueprint.offerings import KEY, LANTERN, instance, write_offering
from support.harness.cli import bp, run
from support.harness.programs import need

CLAIMS = "clusters/a.example.net/infrastructure"


def edit(path, change):
    (document,) = read_documents(path)
    change(document.data)
    path.write_text(dump(document.data))


@pytest.fixture
def fleet(tmp_path):
    git = (need("git"), "-c", "user.name=Test", "-c", "user.email=test@example.net")
    for task in (["init"], ["add-cluster", "a.example.net"]):
        assert bp(*task, cwd=tmp_path).returncode == 0
    write_offering(tmp_path, LANTERN)
    claims = tmp_path / CLAIMS
    (claims / "logs.yaml").write_text(dump(instance("small")))
    edit(claims / "kustomization.yaml", lambda data: data["resources"].append("logs.yaml"))
    edit(
        claims / "resource-plane/crossplane/inputs.yaml",
        lambda data: data["spec"]["defaultValues"]["values"].update(offerings={"enabled": True}),
    )
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Start"]):
        assert run(*git, *words, cwd=tmp_path).returncode == 0
    return tmp_path


def test_a_change_of_plan_is_safe_and_a_renamed_resource_is_not(fleet):
    (fleet / CLAIMS / "logs.yaml").write_text(dump(instance("medium")))
    moved = bp("plan", "--base", "HEAD", cwd=fleet)
    assert moved.returncode == 0, moved
    assert "heap 2000mb" in moved.stdout and "west-2" not in moved.stdout

    write_offering(fleet, LANTERN.replace(KEY, "chart"))
    renamed = bp("plan", "--base", "HEAD", cwd=fleet)
    assert renamed.returncode == 3
    assert f"destroyed Release {KEY}" in renamed.stdout
