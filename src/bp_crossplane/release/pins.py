"""What packages.yaml and the families pin, and where each pin's CRDs are."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Literal

from bp_crossplane.blueprint import load_families
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import (
    Document,
    Finding,
    FindingsError,
    field,
    format_path,
    read_documents,
)
from bp_crossplane.workspace import Workspace

# A pin's name becomes the name of a folder, and of an object in the cluster.
_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")
_DEFAULT_ACTIVATIONS = ("cloud", "crossplaneValues", "provider", "defaultActivations")
_PACKAGE_KINDS: dict[str, Literal["Function", "Provider"]] = {
    "functions": "Function",
    "providers": "Provider",
}


@dataclasses.dataclass(frozen=True)
class Pin:
    """One pinned thing. Flux alone has no reference: its CRDs come from its command line."""

    name: str
    version: str
    reference: Reference | None
    # The files in it that hold CRDs, as a pattern.
    crd_files: str
    file: str
    line: int
    package_kind: Literal["Function", "Provider"] | None = None
    # Patterns for the names of the CRDs that the chart has Crossplane switch on.
    activate: tuple[str, ...] = ()
    # Whether its sovereigns have no other managed kind, as Crossplane's default policy is off.
    activates_no_more: bool = False

    def finding(self, message: str) -> Finding:
        return Finding(self.file, self.line, "error", "pin", message)


def read_pins(workspace: Workspace) -> list[Pin]:
    """Read every pin: Crossplane, Flux, Flux Operator, the functions and the providers."""
    path = workspace.source("platform/crossplane/packages.yaml")
    file = workspace.display(path)
    document = next(iter(read_documents(path, file)), Document(file, {}))
    return [
        _released_with(document, "crossplane", ("crossplane", "image"), crd_files="crds/*.yaml"),
        Pin("flux", _text(document, "flux", "version"), None, "", file, document.line(("flux",))),
        _released_with(
            document,
            "flux-operator",
            ("fluxOperator", "manifests"),
            crd_files="flux-operator/install.yaml",
        ),
        *_packages([document, *(each.document for each in load_families(workspace).values())]),
    ]


def _released_with(document: Document, name: str, path: tuple[str, str], crd_files: str) -> Pin:
    """A project whose releases each come with an artifact that is tagged v<version>."""
    version_path = (path[0], "version")
    version = _text(document, *version_path)
    reference = _reference(document, path, f"{_text(document, *path)}:v{version}")
    return Pin(name, version, reference, crd_files, document.file, document.line(version_path))


def _packages(documents: list[Document]) -> Iterator[Pin]:
    """Take each field of a pin from the first document that has it."""

    def first_with(*path: str) -> Document:
        return next((each for each in documents if field(each.data, *path)), documents[0])

    for section, kind in _PACKAGE_KINDS.items():
        names = (name for each in documents for name in field(each.data, section) or ())
        for name in dict.fromkeys(names):
            path, activate = (section, name, "package"), (section, name, "activate")
            document = first_with(*path)
            if not _NAME.fullmatch(str(name)):
                raise _fault(document, (section, name), "needs a name of a-z, 0-9 and hyphens")
            reference = _reference(document, path, _text(document, *path))
            yield Pin(
                name,
                reference.tag or reference.digest,
                reference,
                "package.yaml",
                document.file,
                document.line(path),
                kind,
                tuple(field(first_with(*activate).data, *activate) or ()),
                field(document.data, *_DEFAULT_ACTIVATIONS) == [],
            )


def _reference(document: Document, path: tuple[str, ...], text: str) -> Reference:
    if reference := Reference.parse(text):
        return reference
    raise _fault(document, path, f"gives {text!r}; it must come to HOST/PATH:TAG, in lower case")


def _text(document: Document, *path: str) -> str:
    value = field(document.data, *path)
    if not isinstance(value, str) or not value:
        raise _fault(document, path, "is missing or is not text; add it, in quotes if need be")
    return value


def _fault(document: Document, path: tuple[str, ...], problem: str) -> FindingsError:
    return FindingsError([document.finding(path, "pin", f"{format_path(path)} {problem}")])
