"""The commands and manifests of the manual, with a loopback registry for the public ones."""

import shlex
import shutil

from bp_crossplane.blueprint.semver import allows
from bp_crossplane.fleet import ISSUER, signer_identity
from bp_crossplane.kube import Kinds
from bp_crossplane.manifests import parse_documents
from support.harness.manual import blocks
from support.release.publishing import flags_among, flags_of

PAGE = "docs/reference/bp/publish.md"
GUIDE = "docs/guides/releasing.md"
PUBLIC = "ghcr.io/acme"


def objects_in(text):
    return [document.data for document in parse_documents(text, "text")]


def test_the_commands_publish_what_the_manifests_pull(publisher):
    for suffix in (".key", ".pub"):
        shutil.copy(publisher.key.with_suffix(suffix), publisher.root)
    here = publisher.url.removeprefix("oci://")
    ran = []
    for line in (
        "".join(blocks(GUIDE, "sh") + blocks(PAGE, "sh")).replace(PUBLIC, here).splitlines()
    ):
        program, task, *flags = shlex.split(line, comments=True)
        if program == "cosign":
            publisher.run(program, task, *flags, "--allow-http-registry")
        elif task == "publish":
            result = publisher.bp(task, *flags, "--plain-http")
            assert result.returncode == 0, result.stderr
        else:  # test_crds.py runs these two, with its own mirror
            assert flags_among(flags) <= flags_of(task)
        ran.append(task)
    assert ran == ["publish", "publish", "verify", "verify-attestation", "crds", "build"]

    source, kustomization = objects_in("".join(blocks(PAGE, "yaml")).replace(PUBLIC, here))
    repository = source["spec"]["url"].removeprefix(f"oci://{publisher.registry.host}/")
    [tag] = publisher.registry.tags(repository)
    [layer] = publisher.registry.manifest(repository, tag)["layers"]
    assert allows(source["spec"]["ref"]["semver"], tag)
    assert layer["mediaType"] == source["spec"]["layerSelector"]["mediaType"]
    assert kustomization["spec"]["sourceRef"]["name"] == source["metadata"]["name"]
    assert (publisher.root / "dist/bundle" / kustomization["spec"]["path"]).is_dir()


def test_flux_admits_the_manifests_and_they_trust_the_release_workflow(publisher):
    kinds = Kinds()
    for obj in objects_in(publisher.run("flux", "install", "--export")):
        if obj["kind"] == "CustomResourceDefinition":
            kinds.add_crd(obj)
    objects = objects_in("".join(blocks(PAGE, "yaml")))
    for obj in objects:
        assert kinds.get(obj["apiVersion"], obj["kind"]).admit(obj).violations == []
    assert objects[0]["spec"]["verify"]["matchOIDCIdentity"] == [
        {"issuer": ISSUER, "subject": signer_identity("acme/fleet")}
    ]
