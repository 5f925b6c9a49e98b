"""The working tree as it would be after a merge with a base that has moved on."""

import shutil
from pathlib import Path

from bp_crossplane.errors import InputError
from bp_crossplane.manifests import some
from bp_crossplane.plan.git import Revision
from bp_crossplane.workspace.git import run_git

_SETTINGS = ("user.name=bp", "user.email=bp@invalid", "core.hooksPath=/dev/null", "gc.auto=0")


def has_moved_on(base: Revision) -> bool:
    """Tell whether the base has commits that HEAD lacks, and shares a past with it."""
    found = run_git(base.repository.top, "merge-base", base.commit, "HEAD", check=False)
    return not found.returncode and found.stdout.strip() != base.commit


def merge_into(folder: Path, base: Revision, name: str) -> None:
    """Make a new repository whose working tree is the merge. The real one is only read."""
    repository = base.repository

    def git(*arguments: str, check: bool = True) -> str:
        settings = (word for each in _SETTINGS for word in ("-c", each))
        return run_git(folder, *settings, *arguments, check=check).stdout.strip()

    def own(path: str) -> Path:
        return repository.top / repository.text("rev-parse", "--git-path", path).removesuffix("\n")

    head, hash_name = repository.text("rev-parse", "HEAD", "--show-object-format").split()
    git("init", "--quiet", "--template=", f"--object-format={hash_name}")
    (folder / ".git/objects/info/alternates").write_bytes(bytes(own("objects")) + b"\n")
    for path in ("shallow", "info/exclude"):
        if own(path).is_file():
            (folder / ".git" / path).parent.mkdir(exist_ok=True)
            shutil.copyfile(own(path), folder / ".git" / path)
    # Without the repository's own setting, every file with Windows line ends would look edited.
    autocrlf = repository.text("config", "--default=false", "--get", "core.autocrlf").strip()
    git("config", "core.autocrlf", autocrlf)
    git("read-tree", head)
    # Files that a sparse checkout leaves out are not deleted.
    absent = [path for tag, _, path in repository.index if tag == "S"]
    for start in range(0, len(absent), 500):
        git("update-index", "--skip-worktree", "--", *absent[start : start + 500], check=False)
    git(f"--work-tree={repository.top}", "add", "--all")
    ours = git("commit-tree", "--no-gpg-sign", "-p", head, "-m", "Working tree", git("write-tree"))
    git("read-tree", "--empty")
    git("checkout", "--quiet", "--detach", ours)
    git("merge", "--no-commit", "--no-ff", "--no-verify-signatures", base.commit, check=False)
    conflicts = git("diff", "--name-only", "--diff-filter=U").splitlines()
    if conflicts or not (folder / ".git/MERGE_HEAD").exists():
        where = f" in {some(conflicts)}" if conflicts else ""
        raise InputError(f"{name} has moved on, and does not merge cleanly{where}; merge it first")
    git("commit", "--quiet", "--no-gpg-sign", "--message=Merge")
