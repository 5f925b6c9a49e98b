"""Records in a wheel which commit it was built from, for `bp init --workflows` to pin."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RecordRevision(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        # A login in the URL must not travel with the wheel.
        remote = re.sub(r"(?<=://)[^/]*@", "", self._git("remote", "get-url", "origin"))
        commit = self._git("rev-parse", "--verify", "HEAD")
        path = Path(self._folder.name, "revision.json")
        path.write_text(json.dumps({"remote": remote, "commit": commit}), encoding="utf-8")
        build_data["extra_metadata"][str(path)] = path.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()

    def _git(self, *arguments: str) -> str:
        # An unpacked archive may lie within some other repository.
        command = ["git", "--git-dir", f"{self.root}/.git", *arguments]
        try:
            return subprocess.run(
                command, capture_output=True, text=True, check=True
            ).stdout.strip()
        except (OSError, subprocess.CalledProcessError):
            return ""
