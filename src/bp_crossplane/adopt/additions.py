"""Adds fields to the objects that one sovereign gets, wherever Git has them.

An object is edited where it is written. If other sovereigns get that file too, or the edit would
not come through, the fields go into a patch of this sovereign's own. Either way the sovereign is
built again with the new files, and must come out with just those fields added.
"""

import dataclasses
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bp_crossplane.adopt.existing import text_to_edit
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Fleet, Sovereign
from bp_crossplane.fleet.sources import Sources
from bp_crossplane.manifests import (
    Document,
    Finding,
    FindingsError,
    Identity,
    Json,
    as_saved,
    dump,
    is_encrypted,
    mappings_at,
    text_at,
    with_changes,
)
from bp_crossplane.workspace import Workspace

PATCH_FILE = "recovered-ids.yaml"

_HEADER = """\
# IDs of claims whose own files cannot hold them. When a claim goes, remove its patch.
# A level that is stated here outranks the one in the claim's own file.
"""


@dataclasses.dataclass(frozen=True)
class Edits:
    """New texts for `write_files`, the file that each addition went to, and those that cannot."""

    files: dict[Path, str]
    places: dict[Identity, str]
    refusals: list[Finding]


def added_to(value: Any, addition: Any) -> Any:
    """Merge mappings deeply, and add to the end of lists."""
    if isinstance(value, dict) and isinstance(addition, dict):
        return value | {key: added_to(value.get(key), item) for key, item in addition.items()}
    if isinstance(value, list) and isinstance(addition, list):
        return value + addition
    return addition


def plan_additions(fleet: Fleet, sovereign: Sovereign, additions: Mapping[Identity, Json]) -> Edits:
    """Work out the edits that give the sovereign's objects these fields. Nothing is written."""
    if not additions:
        return Edits({}, {}, [])
    editor = _Editor(fleet, sovereign, additions)
    while True:
        texts = editor.texts()
        if not (failed := editor.failures(texts)):
            return editor.edits(texts)
        for identity in failed:
            editor.give_up(identity, "the change would not reach the cluster as it is written")


class _Editor:
    """Tries to edit each object in its own file first, and then by a patch."""

    def __init__(
        self, fleet: Fleet, sovereign: Sovereign, additions: Mapping[Identity, Json]
    ) -> None:
        self._fleet, self._sovereign, self._additions = fleet, sovereign, additions
        self._paths = {fleet.sources.display(path): path for path in sovereign.files}
        self._patch_file = f"{sovereign.infrastructure_folder}/{PATCH_FILE}"
        self._users = {
            os.path.realpath(fleet.sources.real(path)): other
            for other in fleet.names
            if other != sovereign.name
            for path in fleet.load(other).files
        }
        self._written = {it: found for it in additions if (found := self._as_written(it))}
        self._in_place = dict.fromkeys(additions)
        # Each with why it could not be edited in place.
        self._patched: dict[Identity, str] = {}
        self._refusals: list[Finding] = []
        for identity in additions:
            if sovereign.delivered[identity].is_encrypted:
                self._refuse(identity, "SOPS has encrypted it", "decrypt it and try again, or ")
            elif identity not in self._written:
                self.give_up(identity, "it cannot be traced to a file of this fleet")
            elif obstacle := self._obstacle(self._written[identity][0]):
                self.give_up(identity, obstacle)

    def give_up(self, identity: Identity, reason: str) -> None:
        """Try a patch for an object that cannot be edited in place. Refuse it if that fails."""
        if identity in self._patched:
            self._refuse(identity, f"{self._patched[identity]}, and a patch fails too: {reason}")
        elif self._sovereign.delivered[identity].applier.document != self._sovereign.claims_step:
            self._refuse(identity, reason)
        else:
            del self._in_place[identity]
            self._patched[identity] = reason

    def texts(self) -> dict[str, str]:
        """Return the new text of each file, by its path from the workspace."""
        by_path: dict[str, list[Identity]] = defaultdict(list)
        for identity in self._in_place:
            by_path[self._written[identity][0]].append(identity)
        texts: dict[str, str] = {}
        for path, identities in by_path.items():
            if not (text := self._edited(path, identities)):
                for identity in [it for it in identities if not self._edited(path, [it])]:
                    self.give_up(identity, "an anchor shares its fields")
                text = self._edited(path, [it for it in identities if it in self._in_place])
            texts |= {path: text} if text else {}
        try:
            return texts | (self._patch_texts() if self._patched else {})
        except InputError as error:
            for identity in list(self._patched):
                self.give_up(identity, str(error))
            return texts

    def failures(self, texts: dict[str, str]) -> list[Identity]:
        """Build the sovereign with these files, and name the edits that went wrong."""
        tried = [*self._in_place, *self._patched]
        if not tried:
            return []
        with tempfile.TemporaryDirectory(prefix="bp-adopt-") as folder:
            fleet = Fleet(self._fleet.workspace)
            fleet.sources = _EditedSources(fleet.workspace, texts, Path(folder))
            after = fleet.load(self._sovereign.name)
        wanted = {key: it.document.data for key, it in self._sovereign.delivered.items()}
        wanted |= {key: added_to(wanted[key], self._additions[key]) for key in tried}
        got = {key: it.document.data for key, it in after.delivered.items()}
        if got == wanted and not after.findings:
            return []
        wrong = [] if after.findings else [key for key in tried if got.get(key) != wanted[key]]
        return wrong or list(self._patched) or tried

    def edits(self, texts: dict[str, str]) -> Edits:
        paths = {self._fleet.workspace.inside(path): text for path, text in texts.items()}
        places = {identity: self._written[identity][0] for identity in self._in_place}
        places |= dict.fromkeys(self._patched, self._patch_file)
        return Edits(
            {path: as_saved(path, text) for path, text in paths.items()},
            {identity: self._fleet.sources.display(path) for identity, path in places.items()},
            sorted(self._refusals),
        )

    def _as_written(self, identity: Identity) -> tuple[str, Document] | None:
        built = self._sovereign.delivered[identity].document
        path = self._paths.get(built.file)
        for document in self._fleet.sources.read(path).documents if path else ():
            is_there = (document.source, document.root) == (built.source, built.root)
            if path and is_there and document.data.get("kind") == identity.kind:
                return path, document
        return None

    def _obstacle(self, path: str) -> str | None:
        """Say why a file cannot be changed for this sovereign alone."""
        real, file = os.path.realpath(self._fleet.sources.real(path)), Path(path).name
        if other := self._users.get(real):
            return f"{other} uses {file} too"
        if not Path(real).is_relative_to(self._fleet.workspace.root):
            return f"{file} is outside the fleet's folder"
        if any(is_encrypted(each.data) for each in self._fleet.sources.read(path).documents):
            return f"SOPS keeps a checksum of {file}"
        return None

    def _edited(self, path: str, identities: list[Identity]) -> str | None:
        documents = [(self._written[it][1], self._additions[it]) for it in identities]
        changes = [(document, added_to(document.data, new)) for document, new in documents]
        try:
            return with_changes(text_to_edit(self._fleet, path), changes) if changes else None
        except FindingsError:
            return None

    def _patch_texts(self) -> dict[str, str]:
        sources, file = self._fleet.sources, self._patch_file
        (listing,) = sources.kustomization_in(self._sovereign.infrastructure_folder)
        if obstacle := self._obstacle(listing) or self._obstacle(file):
            raise InputError(obstacle)
        is_there = sources.is_file(file)
        text = text_to_edit(self._fleet, file) if is_there else _HEADER
        known = {Identity.of(it.data): it for it in sources.read(file).documents if is_there}
        changes, new = [], []
        for patch in self._patches():
            if old := known.get(Identity.of(patch)):
                changes.append((old, _replaced(old.data, patch)))
            else:
                new.append(f"---\n{dump(patch)}")
        texts = {file: with_changes(text, changes).removesuffix("\n") + "\n" + "".join(new)}
        (kustomization,) = sources.read(listing).documents
        if (entry := {"path": PATCH_FILE}) not in mappings_at(kustomization.data, "patches"):
            listed = added_to(kustomization.data, {"patches": [entry]})
            texts[listing] = with_changes(sources.text(listing), [(kustomization, listed)])
        return texts

    def _patches(self) -> Iterator[Json]:
        for identity in self._patched:
            built = self._sovereign.delivered[identity].document.data
            # Kustomize finds an object by the name that it was written with.
            written = self._written[identity][1].data if identity in self._written else built
            names = {key: text_at(written, "metadata", key) for key in ("name", "namespace")}
            header = {key: written[key] for key in ("apiVersion", "kind")}
            header["metadata"] = {key: name for key, name in names.items() if name}
            yield added_to(header, _with_whole_lists(built, self._additions[identity]))

    def _refuse(self, identity: Identity, reason: str, fix: str = "") -> None:
        self._in_place.pop(identity, None)
        self._patched.pop(identity, None)
        fields = json.dumps(self._additions[identity], ensure_ascii=False)
        message = (
            f"bp cannot add to {identity}, since {reason}; {fix}give it these fields yourself, "
            f"for {self._sovereign.name} alone: {fields}"
        )
        document = self._sovereign.delivered[identity].document
        self._refusals.append(document.finding((), "recovery", message))


class _EditedSources(Sources):
    """A fleet's files, with some texts in the place of what is on the disk."""

    def __init__(self, workspace: Workspace, texts: dict[str, str], folder: Path) -> None:
        self._copies = {path: folder / str(number) for number, path in enumerate(texts)}
        for path, copy in self._copies.items():
            copy.write_text(texts[path], encoding="utf-8")
        super().__init__(workspace)

    def real(self, path: str) -> str:
        return str(self._copies.get(path) or super().real(path))


def _with_whole_lists(value: Any, addition: Any) -> Any:
    """A patch replaces a custom resource's list, so it must repeat the items that are there."""
    if isinstance(value, dict) and isinstance(addition, dict):
        return {key: _with_whole_lists(value.get(key), item) for key, item in addition.items()}
    return added_to(value, addition)


def _replaced(value: Any, patch: Any) -> Any:
    if isinstance(value, dict) and isinstance(patch, dict):
        return value | {key: _replaced(value.get(key), item) for key, item in patch.items()}
    return patch
