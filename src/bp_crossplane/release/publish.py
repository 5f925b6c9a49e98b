"""Takes a build to a registry: finds out what remains to be done, then does that.

The registry is the only state, so any run can finish what another began. Everything is pushed,
signed and checked by digest, where no version range can see it; the version's tags come last.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from bp_crossplane.blueprint.semver import is_version
from bp_crossplane.errors import InputError, ToolError
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import Json, some
from bp_crossplane.release.artifacts import Artifact, Bundle, Chart
from bp_crossplane.release.broker_image import BrokerImage
from bp_crossplane.release.build import Built
from bp_crossplane.release.history import tag_of
from bp_crossplane.release.pins import Pin
from bp_crossplane.release.registry import Client, Manifest, digest_of
from bp_crossplane.release.sbom import bill_of_materials, lists_the_same
from bp_crossplane.release.signing import Signer

Action = Literal["push", "sign", "attest", "tag"]


@dataclasses.dataclass(frozen=True)
class Part:
    """An artifact, its place in the registry, and what it lacks there."""

    artifact: Artifact | BrokerImage
    # With the version's tag and the digest.
    reference: Reference
    sbom: Json
    remaining: tuple[Action, ...]

    @property
    def by_digest(self) -> Reference:
        return self.reference.at(self.reference.digest)


@dataclasses.dataclass(frozen=True)
class Release:
    """One version of the chart and the bundle, and of the broker's image if it is asked for."""

    chart: Part
    bundle: Part
    image: Part | None = None

    @property
    def parts(self) -> tuple[Part, ...]:
        """Each is of no use without the one before it."""
        return tuple(filter(None, (self.image, self.chart, self.bundle)))

    @property
    def is_new(self) -> bool:
        """Whether sovereigns cannot see this version yet."""
        return "tag" in self.chart.remaining

    @property
    def steps(self) -> list[tuple[Action, Part]]:
        """What remains, in order."""
        steps = [(action, part) for part in self.parts for action in part.remaining]
        return sorted(steps, key=lambda step: step[0] == "tag")


def compare_with_registry(
    client: Client,
    signer: Signer | None,
    registry: str,
    built: Built,
    pins: Sequence[Pin],
    image: Part | None = None,
) -> Release:
    """Compare a build with the registry, and write nothing. Refuses a version that is taken.

    Without a signer, what was pushed before is taken to be signed and attested.
    """

    def part(artifact: Artifact, needs: Part | None) -> Part:
        tag = _tag(registry, artifact.name, built)
        return _part(client, signer, artifact, tag, [needs.reference] if needs else [], pins)

    chart = part(Chart.of(built.chart, built.blueprint.chart), image)
    return Release(chart, part(Bundle.of(built.bundle, built.blueprint.version), chart), image)


def compare_image(
    client: Client, signer: Signer | None, registry: str, built: Built, base: Reference
) -> Part:
    """Build the broker's image and compare it in the same way. The chart needs its digest."""
    tag = _tag(registry, BrokerImage.name, built)
    image = BrokerImage.build(client, base, client.manifest(tag))
    return _part(client, signer, image, tag, [], image.pins)


def _tag(registry: str, name: str, built: Built) -> Reference:
    version = built.blueprint.chart["version"]
    if not is_version(version):
        raise InputError(
            f"Flux cannot follow the version {version}; give Chart.yaml one such as 1.2.0"
        )
    return Reference(f"{registry}/{name}", tag_of(version))


def _part(
    client: Client,
    signer: Signer | None,
    artifact: Artifact | BrokerImage,
    tag: Reference,
    needs: Sequence[Reference],
    pins: Sequence[Pin],
) -> Part:
    published = client.manifest(tag)
    reference = dataclasses.replace(tag, digest=_digest(client, artifact, tag, published))
    sbom = bill_of_materials(reference, needs, pins)
    remaining: list[Action] = []
    if not (published or client.manifest(reference)):
        remaining += ["push", "sign", "attest"]
    elif signer:
        remaining += _missing_proofs(signer, reference, sbom)
    if not published:
        remaining.append("tag")
    return Part(artifact, reference, sbom, tuple(remaining))


def publish(
    client: Client, signer: Signer, release: Release, announce: Callable[[str], None]
) -> None:
    """Do what remains. No tag is set until all artifacts have been pulled back and verified."""
    for action, part in release.steps:
        if action == "tag":
            break
        announce(f"{action:6} {part.by_digest}")
        if action == "push":
            client.push(part.reference.repository, part.artifact.manifest, part.artifact.blobs)
        elif action == "sign":
            signer.sign(part.by_digest)
        else:
            signer.attest(part.by_digest, part.sbom)
    for part in release.parts:
        _verify(client, signer, part)
    # A registry cannot set a tag only if it is free, so look as late as possible.
    for part in [part for part in release.parts if not _is_tagged(client, part)]:
        announce(f"{'tag':6} {part.reference}")
        client.tag(part.by_digest, part.reference.tag)
        if not _is_tagged(client, part):
            raise ToolError(f"the registry does not show {part.reference} yet; run this again")


def _digest(
    client: Client, artifact: Artifact | BrokerImage, tag: Reference, published: Manifest | None
) -> str:
    """Our own digest, unless the same files are published under another: that one then stays."""
    own = digest_of(artifact.manifest)
    if published is None or published.digest == own:
        return own
    try:
        changed = artifact.changes_in(client, tag, published)
    except InputError as error:
        reason = str(error)
    else:
        if not changed:
            return published.digest
        reason = f"differences in {some(changed)}"
    raise InputError(
        f"{tag} is already published with other content ({reason}), and a version never changes; "
        "raise `version` in Chart.yaml, or `chart-version` in bootstrap.toml. If the sources are "
        f"as they were, someone has moved the tag: it is now {published.digest}"
    )


def _missing_proofs(signer: Signer, reference: Reference, sbom: Json) -> Iterator[Action]:
    """The signature comes first, since Flux would take an attestation for one."""
    subject = reference.at(reference.digest)
    if not signer.has_signed(subject):
        yield "sign"
    if not any(lists_the_same(each, sbom) for each in signer.attested(subject)):
        yield "attest"


def _verify(client: Client, signer: Signer, part: Part) -> None:
    if changed := part.artifact.changes_when_pulled(client, part.by_digest):
        raise ToolError(f"{part.by_digest} came back changed (differences in {some(changed)})")
    for missing in _missing_proofs(signer, part.reference, part.sbom):
        proof = "signature" if missing == "sign" else "SBOM attestation"
        raise ToolError(f"{part.by_digest} has no valid {proof} by this signer; run this again")


def _is_tagged(client: Client, part: Part) -> bool:
    tag = dataclasses.replace(part.reference, digest="")
    current = client.manifest(tag)
    if current and current.digest != part.reference.digest:
        raise InputError(
            f"someone has published {tag} as {current.digest} during this run; it was left so. "
            "Run this again to compare the two"
        )
    return current is not None
