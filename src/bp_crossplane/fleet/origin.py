"""What a fleet's Git repository says about where its chart is published, and by whom."""

import dataclasses
import re
from pathlib import Path

from bp_crossplane import tools
from bp_crossplane.workspace.git import run_git

ISSUER = r"^https://token\.actions\.githubusercontent\.com$"
RELEASE_WORKFLOW = ".github/workflows/blueprint-release.yaml"

_REPOSITORY = r"[A-Za-z0-9][-A-Za-z0-9_]*/[-\w.]+"
_REMOTE = re.compile(
    r"(?:(?P<scheme>https?|ssh)://)?(?:(?P<user>[^@/:]+)(?::[^/]*)?@)?"
    r"(?P<host>[\w.-]+(?(scheme)(?::\d+)?))(?(scheme)/|:(?!//)/?)(?P<path>\S+?)/?"
)


@dataclasses.dataclass(frozen=True)
class Checkout:
    """Where Flux finds a workspace in its repository."""

    branch: str = "main"
    # The workspace's folder, with a slash at its end unless it is the top.
    prefix: str = ""


def signer_identity(repository: str) -> str:
    """The pattern that only the release workflow of OWNER/REPO on GitHub, run on main, matches."""
    return _exactly(f"https://github.com/{repository}/{RELEASE_WORKFLOW}@refs/heads/main")


def signer_from(given: str) -> str:
    """Read `--signer`: OWNER/REPO, one identity's URL, or the setting as it is stored."""
    if re.fullmatch(_REPOSITORY, given):
        return signer_identity(given)
    return _exactly(given) if given.startswith("https://") else given


def git_url_from(remote: str) -> str:
    """A remote as Flux takes it: with a scheme, and without a token. A local path stays as is."""
    match = _REMOTE.fullmatch(remote)
    if not match:
        return remote
    scheme = match["scheme"] or "ssh"
    user = f"{match['user']}@" if match["user"] and scheme == "ssh" else ""
    return f"{scheme}://{user}{match['host']}/{match['path']}"


def settings_from(git_url: str) -> dict[str, str]:
    """The settings that follow from a Git URL: for GitHub, a registry and a signer too."""
    settings = {"git-url": git_url}
    if repository := github_repository(git_url):
        owner = repository.partition("/")[0].lower()
        settings |= {"registry": f"oci://ghcr.io/{owner}", "signer": signer_identity(repository)}
    return settings


def github_repository(git_url: str) -> str | None:
    """OWNER/REPO, if the URL is GitHub's."""
    pattern = rf"\w+://(?:[^@/]+@)?github\.com(?::\d+)?/({_REPOSITORY}?)(?:\.git)?"
    match = re.fullmatch(pattern, git_url)
    return match[1] if match else None


def origin_url(folder: Path) -> str:
    """The `origin` remote of the repository around a folder, or nothing."""
    return git_url_from(ask_git(folder, "remote", "get-url", "origin"))


def checkout_of(folder: Path) -> Checkout:
    """Ask Git, and assume the top of main where it cannot say."""
    head = ask_git(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    prefix = ask_git(folder, "rev-parse", "--show-prefix")
    return Checkout(head.removeprefix("origin/") or "main", prefix)


def ask_git(folder: Path, *arguments: str) -> str:
    """Git's answer, or nothing if it has none."""
    if not tools.installed("git"):
        return ""
    result = run_git(folder, *arguments, check=False)
    return "" if result.returncode else result.stdout.removesuffix("\n")


def _exactly(text: str) -> str:
    return "^" + re.sub(r"[.+*?()|\[\]{}^$\\]", r"\\\g<0>", text) + "$"
