"""The file that new claims are written to, whichever source they come from."""

from pathlib import Path

from bp_crossplane.adopt.existing import CLAIMS_FILE, text_to_edit
from bp_crossplane.errors import InputError
from bp_crossplane.fleet import Fleet, Sovereign, list_resource
from bp_crossplane.manifests import MAX_FILE_BYTES, as_saved


class ClaimsFile:
    """One sovereign's file. Its methods return texts for `write_files`, and write nothing."""

    def __init__(self, fleet: Fleet, sovereign: Sovereign) -> None:
        self._fleet = fleet
        self.relative = f"{sovereign.infrastructure_folder}/{CLAIMS_FILE}"
        self.shown = fleet.sources.display(self.relative)
        self.path = fleet.workspace.inside(self.relative)
        self.is_listed = self.relative in sovereign.files

    def text(self) -> str:
        return text_to_edit(self._fleet, self.relative) if self.path.exists() else ""

    def appended(self, text: str, header: str, claims: str) -> dict[Path, str]:
        """Put claims at the end of the file's text, or after a header if that is empty."""
        head = (text if text.strip() else header).removesuffix("\n")
        saved = as_saved(self.path, f"{head}\n{claims}")
        if len(saved.encode()) > MAX_FILE_BYTES:
            raise InputError(
                f"{self.shown} would pass the limit of {MAX_FILE_BYTES // 2**20} MiB for a file; "
                "move its claims to another file, or adopt fewer resources at once"
            )
        return {self.path: saved}

    def listing(self) -> dict[Path, str]:
        """Add the file to its folder's kustomization, unless something lists it."""
        workspace = self._fleet.workspace
        texts = {} if self.is_listed else list_resource(workspace, self.path.parent, CLAIMS_FILE)
        return {workspace.inside(path): text for path, text in texts.items()}
