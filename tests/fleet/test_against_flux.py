"""What a Flux Kustomization applies: ours against `flux build`, on seeded random repositories."""

import json
import os
import random
import tarfile

import pytest

from bp_crossplane.manifests import dump, parse_documents
from support.fleet.folders import flux_kustomization
from support.harness.cli import run
from support.harness.programs import need

SEEDS = range(int(os.environ.get("BP_SEEDS", "12")))
FOLDERS = ("app", "app/a", "app/a/deep", "app/.hidden", "base")
IGNORED = ("*.yml", "a/", "/app/a", "deep", "!one.yaml", "app/*.yaml", "**/two.*", "/app/**/kust*")
TEXTS = (
    *("plain", "${A}", "${N}", "x${A}y$A", "$${A}$$", "${UNSET}z", "${UNSET:=d}", "${E:-d}"),
    *("${A^^}", "${A:1:2}", "${HOME}x", "one\n${A}\n", "k: ${N}", "${ARR[@]}"),
)
SETTINGS = (
    {"targetNamespace": "other"},
    {"namePrefix": "p-"},
    {"commonMetadata": {"labels": {"team": "a"}}},
    {"postBuild": {"substitute": {"A": "value", "N": "12", "E": ""}}},
    {"postBuild": {"substitute": {"A": "value"}}},
    {"patches": [{"target": {"name": ".*one"}, "patch": "- {op: add, path: /spec/x, value: 1}"}]},
)


def write_repository(root, choose):
    def thing(name):
        spec = {"text": choose.choice(TEXTS)}
        metadata = {"name": name, "namespace": "default"}
        return dump({"apiVersion": "a.io/v1", "kind": "Thing", "metadata": metadata, "spec": spec})

    for number, folder in enumerate(FOLDERS):
        (root / folder).mkdir(parents=True, exist_ok=True)
        names = choose.sample(["one.yaml", "two.yml", "three.json", "four"], choose.randint(1, 3))
        for name in names:
            text, path = thing(f"n{number}-{name.partition('.')[0]}"), root / folder / name
            if choose.random() < 0.06:
                (root / f"target-{number}-{name}").write_text(text)
                path.symlink_to(os.path.relpath(root / f"target-{number}-{name}", path.parent))
            else:
                path.write_text(text)
        if folder == "base" or choose.random() < 0.4:
            listed = {"resources": names + (["../base"] if folder == "app" else [])}
            own = choose.choice([{}, {}, {"namespace": "own"}, {"namePrefix": "own-"}])
            (root / folder / "kustomization.yaml").write_text(dump(listed | own))


def flux_builds(root, scratch, kustomization, ignored):
    """The objects, or None if Flux fails."""
    flux, archive = need("flux"), scratch / "artifact.tgz"
    flags = ("--path", root, "--output", archive, "--ignore-paths", ",".join([".git/", *ignored]))
    assert run(flux, "build", "artifact", *flags, cwd=root).returncode == 0
    with tarfile.open(archive) as tar:
        tar.extractall(scratch / "artifact", filter="data")
    (scratch / "kustomization").write_text(dump(kustomization))
    flags = ("--path", scratch / "artifact/app", "--kustomization-file", scratch / "kustomization")
    result = run(flux, "build", "kustomization", "app", "--dry-run", *flags, cwd=root)
    if result.returncode:
        return None
    objects = [each.data for each in parse_documents(result.stdout, "flux")]
    for metadata in (each["metadata"] for each in objects):
        labels = {k: v for k, v in metadata.pop("labels").items() if "fluxcd" not in k}
        metadata.update({"labels": labels} if labels else {})
    return in_order(each for each in objects if each["kind"] == "Thing")


def in_order(objects):
    return sorted(json.dumps(each, sort_keys=True) for each in objects)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_applier_gives_what_flux_builds_or_fails_where_flux_does(north, tmp_path, seed):
    choose = random.Random(seed)
    write_repository(north.root, choose)
    ignored = choose.sample(IGNORED, choose.choice([0, 0, 1, 2]))
    (north.root / ".sourceignore").write_text("\n".join(ignored))
    settings = {k: v for each in choose.sample(SETTINGS, 2) for k, v in each.items()}
    kustomization = flux_kustomization("app", "./app", **settings)
    north.write("app.yaml", [kustomization])

    sovereign = north.load()
    [applier] = [each for each in sovereign.appliers.values() if each.identity.name == "app"]
    ours = None if applier.gaps else in_order(each.document.data for each in applier.objects)
    assert ours == flux_builds(north.root, tmp_path, kustomization, ignored), applier.gaps
