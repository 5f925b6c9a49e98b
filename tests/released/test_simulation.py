"""A program written for version 0.1.0 gets the same answers from the names that have moved."""

import sys

from support import REPO
from support.harness.cli import run

PROGRAM = """
from pathlib import Path
from bp_crossplane.blueprint import *
from bp_crossplane.workspace import Workspace

workspace, report = Workspace(Path.cwd()), Report()
blueprint = load_blueprint(workspace)
values = blueprint.values_with_everything
documents, admitted, composed = check_files(workspace, blueprint, [Path("claims.yaml")], report)
assert admitted.claims.keys() == admit_documents(blueprint, documents, report).claims.keys()
assert composed == compose_claims(blueprint, admitted, values, report, dangling="error")
print(report.findings, Preview(blueprint, admitted.claims).stream().count("kind: XHetzner"))
objects = {identity: claim.obj for identity, claim in admitted.claims.items()}
for identity, claim in admitted.claims.items():
    assert identity == claim.identity == identity_of(claim.api, claim.obj)
    composite = composite_for(claim.api, claim.obj)
    lookup = Placeholders(blueprint, composite, objects)
    first = reconcile(claim.api, composite, values, lookup)
    [(key, desired)] = first.resources.items()
    live = obliging_provider(composite, desired, None)["status"]["atProvider"]
    *_, (last, _) = live_through(claim.api, composite, values, lookup)
    print(identity, describe(identity), placeholder_id(identity), key, live["id"], last.ready)
    print(desired["spec"]["forProvider"].get("firewallIds"), composed[identity].ready)
"""
CLAIMS = """
apiVersion: compose.openova.io/v1alpha1
kind: HetznerFirewall
metadata: {name: wall, annotations: {crossplane.io/external-name: "5"}}
spec: {parameters: {name: wall}}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata: {name: a, namespace: default}
spec:
  parameters: {name: a, serverType: cx33, image: debian-13, region: fsn1, firewallRefs: [{name: wall}]}
"""  # noqa: E501


def test_the_same_program_prints_the_same(release, tmp_path):
    (tmp_path / "claims.yaml").write_text(CLAIMS)
    then, now = (
        run(sys.executable, "-c", PROGRAM, cwd=tmp_path, env={"PYTHONPATH": str(root / "src")})
        for root in (release, REPO)
    )
    assert "HetznerServer default/a 9000" in then.stdout, then.stderr
    assert now.stdout == then.stdout, now.stderr
