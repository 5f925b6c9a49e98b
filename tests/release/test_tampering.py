"""Artifacts and tags that are not as `bp publish` left them."""

import gzip

from support.release.publishing import BOTH_PROOFS, BUNDLE, CHART, steps_of


def test_an_attestation_is_not_taken_for_a_signature(publisher):
    publisher.wrap("cosign", before='[ "$1" = sign ] && exit 0')
    result = publisher.publish()
    assert result.returncode == 2 and "has no valid signature by this signer" in result.stderr
    assert publisher.tags() == [[], []]

    # Even under the version's tag, where `cosign verify` is content with it.
    digest = result.stderr.partition(f"{CHART}@")[2].split()[0]
    publisher.run("oras", "tag", "--plain-http", f"{publisher.address(CHART)}@{digest}", "1.0.0")
    assert publisher.proofs(CHART) == ["https://spdx.dev/Document"]

    publisher.wrap("cosign")
    result = publisher.publish()
    assert steps_of(result) == [("sign", CHART), ("sign", BUNDLE), ("tag", BUNDLE)]
    assert result.returncode == 0 and publisher.proofs(CHART) == BOTH_PROOFS


def test_a_tag_that_was_moved_is_neither_signed_nor_moved_back(publisher):
    assert publisher.publish().returncode == 0
    registry, repository = publisher.registry, publisher.repository(CHART)
    genuine = registry.manifest(repository, "1.0.0")
    [layer] = genuine["layers"]
    archive = gzip.decompress(registry.blob(repository, layer["digest"]))

    def move_tag(*archives):
        layers = [registry.put_blob(repository, layer["mediaType"], each) for each in archives]
        return registry.put_manifest(repository, genuine | {"layers": layers}, "1.0.0")["digest"]

    same = gzip.compress(archive, 1)
    altered = gzip.compress(archive.replace(b"hcloud-credentials", b"stolen-credentials"))
    for archives, reason in [((altered,), "values.yaml"), ((same, altered), "not a single layer")]:
        digest = move_tag(*archives)
        before = publisher.writes()
        result = publisher.publish()
        assert result.returncode == 1 and reason in result.stderr and digest in result.stderr
        assert publisher.writes() == before

    # Another compression of the same files is the same content, and keeps its digest.
    digest = move_tag(same)
    result = publisher.publish()
    assert result.returncode == 0 and f"{CHART}:1.0.0@{digest}" in result.stdout
    assert publisher.proofs(CHART) == BOTH_PROOFS


def test_no_tag_is_set_on_what_comes_back_changed_or_was_taken_meanwhile(publisher):
    publisher.wrap("flux", after='[ "$1" != pull ] || echo "#" >> "$5/resourceset.yaml"')
    result = publisher.publish()
    assert result.returncode == 2
    assert "came back changed (differences in resourceset.yaml)" in result.stderr
    assert publisher.tags() == [[], []]

    rival = f"{publisher.url}/{BUNDLE}:1.0.0 --path=platform --source=a --revision=b"
    publisher.wrap("flux", after=f'[ "$1" != pull ] || "$real" push artifact {rival}')
    result = publisher.publish()
    assert result.returncode == 1 and "during this run; it was left so" in result.stderr
    assert publisher.tags() == [[], ["1.0.0"]]
