"""An SPDX 2.3 bill of materials, made from the pins.

A scanner finds nothing in a chart but the archive itself: what it installs is only named there.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from urllib.parse import quote

from bp_crossplane import workspace
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import Json
from bp_crossplane.release.pins import Pin

_DOCUMENT = "SPDXRef-DOCUMENT"


def bill_of_materials(subject: Reference, needs: Sequence[Reference], pins: Sequence[Pin]) -> Json:
    """Describe an artifact of a release, the others that it needs, and all that is pinned."""
    root, *dependencies = (
        *(_package(_last_part(each), each.tag, each) for each in (subject, *needs)),
        *(_package(pin.name, pin.version, pin.reference) for pin in pins),
    )
    return {
        "spdxVersion": "SPDX-2.3",
        "dataLicense": "CC0-1.0",
        "SPDXID": _DOCUMENT,
        "name": f"{root['name']}-{subject.tag}",
        "documentNamespace": f"https://{subject.repository}/spdx/{subject.digest}",
        "creationInfo": {
            "created": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "creators": [f"Tool: bp-{workspace.version()}"],
        },
        "packages": [root, *dependencies],
        "relationships": [
            _relationship(_DOCUMENT, "DESCRIBES", root),
            *(_relationship(root["SPDXID"], "DEPENDS_ON", each) for each in dependencies),
        ],
    }


def lists_the_same(one: Json, other: Json) -> bool:
    """Tell whether two bills agree on the materials, whoever made them and when."""
    return all(one.get(key) == other.get(key) for key in ("packages", "relationships"))


def _package(name: str, version: str, reference: Reference | None) -> Json:
    package = {
        "SPDXID": f"SPDXRef-Package-{name}",
        "name": name,
        "versionInfo": version,
        "downloadLocation": "NOASSERTION",
        "filesAnalyzed": False,
    }
    if reference:
        package["externalRefs"] = [
            {
                "referenceCategory": "PACKAGE-MANAGER",
                "referenceType": "purl",
                "referenceLocator": _package_url(reference),
            }
        ]
    return package


def _package_url(reference: Reference) -> str:
    version = reference.digest and f"@{quote(reference.digest)}"
    tag = reference.tag and f"&tag={reference.tag}"
    return f"pkg:oci/{_last_part(reference)}{version}?repository_url={reference.repository}{tag}"


def _last_part(reference: Reference) -> str:
    return reference.repository.rpartition("/")[2]


def _relationship(element: str, kind: str, package: Json) -> Json:
    return {
        "spdxElementId": element,
        "relationshipType": kind,
        "relatedSpdxElement": package["SPDXID"],
    }
