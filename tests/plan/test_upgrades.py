"""A base that has moved on, and a chart that Git does not have."""

import sys

import pytest

from bp_crossplane.blueprint import chart_files, load_blueprint
from bp_crossplane.errors import InputError
from bp_crossplane.release import history
from bp_crossplane.workspace import Workspace
from support import REPO
from support.blueprint.shipped import hetzner_claim as claim
from support.harness.cli import bp, run
from support.harness.programs import need
from support.plan.repository import (
    VERSION,
    changes_of,
    example,
    hazards_of,
    next_version,
    outline,
    text_of,
)


def on_two_branches(repo, start, ours, theirs):
    repo.claims(*start)
    repo.commit()
    repo.git("branch", "topic")
    repo.claims(*theirs)
    repo.commit()
    repo.git("checkout", "--quiet", "topic")
    repo.claims(*ours)


def test_a_base_that_has_moved_on_is_planned_as_the_merge(repo):
    def server(management="Observe", **parameters):
        return claim("Server", adopts="42", management=management, **parameters)

    raised = [server("Manage"), claim("Volume", "added")]
    on_two_branches(repo, [server()], [server(serverType="cx43")], raised)
    before = repo.git("status", "--porcelain"), repo.git("count-objects")
    plan = repo.plan("main")
    assert (outline(plan), hazards_of(plan)) == (["changed a server"], ["outage"])
    assert "has moved on" in text_of(plan) and "At clusters/west" in text_of(plan)
    assert (repo.git("status", "--porcelain"), repo.git("count-objects")) == before


def test_windows_line_ends_in_the_working_tree_are_no_conflict(repo):
    repo.git("config", "core.autocrlf", "true")
    start = [claim("Volume"), claim("Server")]
    on_two_branches(repo, start, [claim("Volume", size=30), start[1]], [*start, claim("Firewall")])
    claims = repo.infrastructure() / "claims.yaml"
    claims.write_bytes(claims.read_bytes().replace(b"\n", b"\r\n"))
    assert outline(repo.plan("main")) == ["changed a volume"]


def test_a_merge_that_conflicts_is_not_planned(repo):
    on_two_branches(repo, *([claim("Volume", size=size)] for size in (20, 30, 40)))
    with pytest.raises(InputError, match=r"does not merge cleanly in clusters/.*claims\.yaml"):
        repo.plan("main")


def test_another_version_is_unknown_unless_the_old_chart_is_given(repo, packaged_chart):
    repo.claims(claim("Server"))
    repo.commit()
    repo.inputs(f'"^{VERSION}"', f'"{VERSION}"')
    assert hazards_of(repo.plan()) == ["unknown"]
    given = bp("plan", "--base", "HEAD", "--base-chart", packaged_chart, cwd=repo.root)
    assert given.returncode == 0, given


def test_an_installed_chart_that_would_delete_a_server_is_seen(repo, tmp_path):
    need("helm")
    script = "platform/crossplane/functions/hetzner-server.py"
    (tmp_path / script).parent.mkdir(parents=True)
    (tmp_path / script).write_text((REPO / script).read_text().replace('xr, "server"', 'xr, "old"'))
    (tmp_path / "bootstrap.toml").write_text("layer-sources = true\n")
    repo.claims(claim("Server"))
    repo.commit()
    plan = repo.plan(base_chart=chart_files(load_blueprint(Workspace(tmp_path))))
    assert plan.exit_code == 3 and {"destroy", "refused"} & {*hazards_of(plan)}
    assert "destroyed a old" in outline(plan)


def test_the_upgrade_from_the_first_release_touches_no_cloud_resource(repo, release, tmp_path):
    need("helm")
    repo.enable("offerings")
    repo.claims(*example("sovereign"), *example("adopted"), *example("offering"))
    repo.commit()
    (tmp_path / "old").mkdir()
    environment = {"PYTHONPATH": str(release / "src")}
    built = run(
        sys.executable, "-m", "bp_crossplane", "build", cwd=tmp_path / "old", env=environment
    )
    assert built.returncode == 0, built
    [archive] = tmp_path.glob("old/dist/*.tgz")
    plan = repo.plan(base_chart=history.packaged_chart(archive))
    # The Valkey example gains two values, which the manual announces.
    changed = [(it.claim, it.action, it.hazards) for it in changes_of(plan) if it.claim]
    assert plan.blueprint and changed == [("CompositeValkeyInstance sessions", "changed", ())]


def test_a_new_version_of_the_same_sources_is_unknown(repo):
    text = (repo.root / "bootstrap.toml").read_text()
    repo.write("bootstrap.toml", f'chart-version = "{next_version("patch")}"\n{text}')
    assert hazards_of(repo.plan()) == ["unknown"]
