"""Pulls the real CRDs of everything pinned, which proves the pins."""

import dataclasses
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.blueprint.tables import load_tables
from bp_crossplane.errors import BpError, InputError, ToolError
from bp_crossplane.kube import Kinds
from bp_crossplane.manifests import (
    Finding,
    FindingsError,
    Json,
    dump,
    field,
    name_of,
    parse_documents,
)
from bp_crossplane.release.images import read_image
from bp_crossplane.release.pins import Pin, read_pins
from bp_crossplane.release.registry import Client
from bp_crossplane.workspace import Workspace, lock_folder, write_files

_CRD_NAME = re.compile(r"([a-z0-9-]+)\.([a-z0-9.-]+)")


@dataclasses.dataclass(frozen=True)
class Pulled:
    """The CRDs of one pin by their names, and exactly where they came from."""

    pin: Pin
    origin: str
    crds: dict[str, Json]


def pull_crds(workspace: Workspace, client: Client, mirror: str | None) -> list[Pulled]:
    """Pull every pin, and fail with all that is wrong with any of them."""
    pins = read_pins(workspace)
    tools.require("oras")  # once, not from each thread
    with ThreadPoolExecutor(max_workers=4) as pool:
        attempts = [(pin, pool.submit(_pull, pin, client, mirror)) for pin in pins]
    pulled: list[Pulled] = []
    findings: list[Finding] = []
    environment_failed = False
    for pin, attempt in attempts:
        try:
            pulled.append(attempt.result())
        except BpError as error:
            environment_failed |= isinstance(error, ToolError)
            findings.append(pin.finding(str(error)))
    if environment_failed:
        raise ToolError("\n".join(["not every pin could be pulled", *map(str, sorted(findings))]))
    if findings := findings or list(_unserved_kinds(workspace, pulled)):
        raise FindingsError(sorted(findings))
    return pulled


def write_crds(folder: Path, pulled: Sequence[Pulled]) -> None:
    """Write a file for each CRD. Only files that an earlier run wrote are replaced or removed."""
    contents: dict[Path, str] = {}
    for each in pulled:
        for name, crd in each.crds.items():
            plural, _, group = name.partition(".")
            path = folder / each.pin.name / f"{group}_{plural}.yaml"
            contents[path] = f"{_mark(path)}{each.origin}\n{dump(crd)}"
    folder.mkdir(parents=True, exist_ok=True)
    with lock_folder(folder):
        ours = {path for path in folder.glob("*/*.yaml") if _is_ours(path)}
        for path in contents.keys() - ours:
            if path.exists() or path.is_symlink():
                raise InputError(
                    f"{path} was not written by `bp crds`; move it, or give --out another folder"
                )
        write_files(contents)
        for path in ours - contents.keys():
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()


def _mark(path: Path) -> str:
    """How a file of ours begins. It names its place, so that a user's copy of it is not ours."""
    return f"# `bp crds` wrote {path.parent.name}/{path.name} from "


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    mark = os.fsencode(_mark(path))
    with path.open("rb") as file:
        return file.read(len(mark)) == mark


def _pull(pin: Pin, client: Client, mirror: str | None) -> Pulled:
    if pin.reference is None:
        return _export_flux(pin)
    reference = pin.reference.mirrored(mirror)
    try:
        digest, files = read_image(client, reference, pin.crd_files)
        if not files:
            raise InputError(f"it holds no {pin.crd_files}")
        objects = [each.data for path in files for each in parse_documents(files[path], path)]
        crds = _crds_among([each for each in objects if _is_served(pin, each)])
        _check_content(pin, objects, crds)
    except InputError as error:
        fix = "correct the pin, or fill the mirror" if mirror else "correct the pin"
        raise InputError(f"{reference} cannot serve as {pin.name}: {error}; {fix}") from None
    return Pulled(pin, str(dataclasses.replace(reference, digest=digest)), crds)


def _export_flux(pin: Pin) -> Pulled:
    """Flux's command line holds the CRDs of its own version, and they change only with a minor."""
    text = tools.run("flux", "install", "--export").stdout
    crds = _crds_among([each.data for each in parse_documents(text, "flux install --export")])
    exported = re.search(r"^# Flux Version: v(\S+)", text, re.MULTILINE)
    version = exported[1] if exported else "of no known version"
    if version.split(".")[:2] != pin.version.split(".")[:2]:
        raise InputError(
            f"the pin is Flux {pin.version}, but bp's flux is {version} and has only its own CRDs; "
            "pin that version, or use a bp that has the other"
        )
    return Pulled(pin, f"flux {version}", crds)


def _is_served(pin: Pin, obj: Json) -> bool:
    """Leave out the hundreds of managed kinds of a large provider that no sovereign has."""
    is_managed = "managed" in (field(obj, "spec", "names", "categories") or ())
    is_activated = any(fnmatchcase(name_of(obj), pattern) for pattern in pin.activate)
    return is_activated or not (is_managed and pin.activates_no_more)


def _crds_among(objects: list[Json]) -> dict[str, Json]:
    crds = {}
    for obj in objects:
        if obj.get("kind") == "CustomResourceDefinition":
            Kinds().add_crd(obj)  # refuses what --crds would
            name = str((obj.get("metadata") or {}).get("name"))
            if not _CRD_NAME.fullmatch(name):
                raise InputError(f"it has a CRD with the invalid name {name!r}")
            crds[name] = obj
    return crds


def _check_content(pin: Pin, objects: list[Json], crds: dict[str, Json]) -> None:
    declared = [
        str(obj.get("kind"))
        for obj in objects
        if str(obj.get("apiVersion")).startswith("meta.pkg.crossplane.io/")
    ]
    if pin.package_kind and declared != [pin.package_kind]:
        found = " and a ".join(declared) or "package of no kind"
        raise InputError(f"it is a {found}, not a {pin.package_kind}")
    # A function that takes no input has no CRD.
    if not crds and pin.package_kind != "Function":
        raise InputError("it holds no CRD")
    for pattern in pin.activate:
        if not any(fnmatchcase(name, pattern) for name in crds):
            raise InputError(f"none of its CRDs is {pattern}, which the chart activates")


def _unserved_kinds(workspace: Workspace, pulled: list[Pulled]) -> Iterator[Finding]:
    """Find kinds that we emit, in a pin's API group, that the pin lacks: a table would hide it."""
    kinds = Kinds()
    owners: dict[str, Pin] = {}
    for each in pulled:
        for crd in each.crds.values():
            kinds.add_crd(crd)
            owners[crd["spec"]["group"]] = each.pin
    for api_version, kind in load_tables(workspace):
        pin = owners.get(api_version.partition("/")[0])
        if pin and not kinds.get(api_version, kind):
            yield pin.finding(
                f"{pin.name} {pin.version} does not serve {api_version} {kind}, which "
                "platform/crossplane/kinds lists; correct the pin or the table"
            )
