"""A fleet is damaged at random. Where the plan says safe, the real Flux must lose no claim."""

import os
import random
import shutil
import tarfile

from bp_crossplane.errors import InputError
from bp_crossplane.manifests import dump_all, parse_documents
from support import REPO
from support.blueprint.shipped import hetzner_claim as claim
from support.harness.cli import run
from support.harness.programs import need
from support.plan.repository import WEST

ROUNDS = int(os.environ.get("BP_MUTATIONS", "30"))
OWN = f"clusters/{WEST}"
TEAM = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: team, namespace: flux-system}
spec:
  interval: 1m
  prune: true
  path: ./teams/a
  sourceRef: {kind: GitRepository, name: flux-system}
"""
ADDITIONS = [
    "# a comment",
    "namePrefix: x-",
    "namespace: other",
    "labels: [{pairs: {team: a}}]",
    "patches: [{target: {name: a}, patch: '- {op: replace, path: /metadata/name, value: z}'}]",
    "patches: [{target: {kind: HetznerVolume}, patch: '{$patch: delete, kind: A, metadata: {name: a}}'}]",  # noqa: E501
    "  targetNamespace: other",
    "  suspend: true",
]


def mutate(repo, chance):
    files = repo.git("ls-files", "*.yaml", ":!clusters/_bundle", ":!*/native/*").split()
    path = repo.root / chance.choice(files)
    if not path.is_file():
        return
    lines, name = path.read_text().splitlines(keepends=True), path.name
    at = chance.randrange(len(lines) or 1)
    match chance.randrange(8):
        case 0:
            path.write_text("".join(lines[:at] + lines[at + 1 :]))
        case 1 | 2:
            path.write_text(f"{''.join(lines)}{chance.choice(ADDITIONS)}\n")
        case 3:
            old, new = chance.choice(
                [("name: a", "name: z"), ("teams/a", "teams/b"), (": 20", ": 30")]
            )
            path.write_text("".join(lines).replace(old, new))
        case 4:
            path.unlink()
        case 5:
            path.rename(path.with_name(chance.choice([f"{name}.txt", "Kustomization", "z.yml"])))
        case 6:
            path.rename(repo.root / "moved.yaml")
            path.symlink_to(os.path.relpath(repo.root / "moved.yaml", path.parent))
        case 7:
            folder = chance.choice([repo.root, path.parent])
            (folder / ".sourceignore").write_text(f"{chance.choice([name, 'a/', '*.md'])}\n")


def flux(*arguments):
    return run(need("flux"), *arguments, cwd=REPO, env={"KUBECONFIG": os.devnull})


def delivered_claims(repo, scratch):
    """The claims of each Kustomization, as `flux build` has them. None for a build that fails."""
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(
        repo.root, scratch / "source", symlinks=True, ignore=shutil.ignore_patterns(".git")
    )
    # The command does not read these files, as the controller does.
    hidden = [
        f"--ignore-paths={file.parent.relative_to(repo.root)}/**/{line}".replace("=./", "=")
        for file in repo.root.rglob(".sourceignore")
        for line in file.read_text().split()
    ]
    places = ("--path", scratch / "source", "--output", scratch / "a.tgz")
    packed = flux("build", "artifact", *places, *hidden)
    assert packed.returncode == 0, packed.stderr
    with tarfile.open(scratch / "a.tgz") as archive:
        archive.extractall(scratch / "artifact", filter="data")

    def build(kustomization):
        (scratch / "k.yaml").write_text(dump_all([kustomization]))
        folder = scratch / "artifact" / kustomization["spec"].get("path", "")
        flags = ("--path", folder, "--kustomization-file", scratch / "k.yaml", "--dry-run")
        built = flux("build", "kustomization", kustomization["metadata"]["name"], *flags)
        return None if built.returncode else [it.data for it in parse_documents(built.stdout, "")]

    def applying(path):
        usual = parse_documents(TEAM, "")[0].data
        return usual | {"spec": usual["spec"] | {"path": path}}

    synced = build(applying(OWN))
    builds = {"claims": build(applying(f"{OWN}/infrastructure")), "team": synced and []}
    for each in synced or ():
        if each["kind"] == "Kustomization":
            builds["team"] = build(each) if each["spec"].get("prune") else None
    return {
        name: objects
        and {
            (it["metadata"].get("namespace"), it["metadata"]["name"])
            for it in objects
            if it["kind"] == "HetznerVolume"
        }
        for name, objects in builds.items()
    }


def lost(before, after):
    return {
        each for name, kept in after.items() if kept is not None for each in before[name] - {*kept}
    }


def test_no_change_is_safe_that_makes_flux_lose_or_rename_a_claim(repo, tmp_path):
    repo.claims(claim("Volume", "a"))
    repo.write("clusters/_base/b.yaml", dump_all([claim("Volume", "b")]))
    repo.lists(repo.root / "clusters/_base", "b.yaml")
    repo.lists(repo.infrastructure(), "namespace.yaml", "claims.yaml", "../../_base")
    for folder, name in (("a", "ac"), ("a/more", "ad"), ("b", "ae")):
        repo.write(f"teams/{folder}/{name}.yaml", dump_all([claim("Volume", name)]))
    repo.lists(repo.root / "teams/a/more", "ad.yaml")
    repo.write(f"{OWN}/team.yaml", TEAM)
    repo.lists(repo.root / OWN, "flux-instance.yaml", "infrastructure/resource-plane", "team.yaml")
    repo.commit()
    before = delivered_claims(repo, tmp_path / "flux")
    (repo.root / "teams/a/ac.yaml").unlink()
    assert lost(before, delivered_claims(repo, tmp_path / "flux")) == {("default", "ac")}

    verdicts = []
    for seed in range(ROUNDS):
        repo.git("reset", "--quiet", "--hard")
        repo.git("clean", "--quiet", "-fdx")
        chance = random.Random(seed)
        for _ in range(chance.randint(1, 2)):
            mutate(repo, chance)
        try:
            verdicts.append(repo.plan().exit_code)
        except InputError:
            continue
        if verdicts[-1] == 0:
            gone = lost(before, delivered_claims(repo, tmp_path / "flux"))
            assert not gone, f"seed {seed}: {repo.git('status', '--short')}{repo.git('diff')}"
    assert {0, 3} <= set(verdicts)
