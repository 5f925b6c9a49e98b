"""A fleet repository's GitHub workflows and editor settings. No file is ever replaced."""

import dataclasses
import json
import os
import re
from pathlib import Path

import jinja2

from bp_crossplane.blueprint import load_blueprint
from bp_crossplane.blueprint.templating import DIALECT
from bp_crossplane.errors import InputError
from bp_crossplane.fleet.bootstrap import (
    BOOTSTRAP,
    KEY_SIGNER,
    PLACEHOLDER,
    Bootstrap,
    read_bootstrap,
)
from bp_crossplane.fleet.editor import editor_settings, schema_files
from bp_crossplane.fleet.origin import (
    RELEASE_WORKFLOW,
    Checkout,
    checkout_of,
    github_repository,
    origin_url,
)
from bp_crossplane.fleet.own_revision import Revision, own_revision
from bp_crossplane.manifests import as_saved
from bp_crossplane.workspace import Workspace, installed_source, write_files

CHECK_WORKFLOW = ".github/workflows/fleet-check.yaml"

_TEMPLATES = "platform/crossplane/scaffold/github"
# What GitHub would read as an expression, or as a pattern in a filter.
_SPECIAL = re.compile(r"[$*?+\[\]!\\\x00-\x1f]")


@dataclasses.dataclass(frozen=True)
class Setup:
    """The files that were written, and what is left for the user to do."""

    written: list[Path]
    notes: list[str]


def add_workflows(workspace: Workspace) -> Setup:
    """Write those of the workflows, the editor's settings and its schemas that are missing."""
    bootstrap = read_bootstrap(workspace)
    if bootstrap is None:
        raise InputError(f"there is no {BOOTSTRAP} here or above; run `bp init` first")
    checkout, revision = checkout_of(workspace.root), own_revision()
    if special := _SPECIAL.search(checkout.prefix + checkout.branch):
        raise InputError(
            f"GitHub gives {special[0]!r} a meaning of its own in a workflow; take it out of the "
            "name of the fleet's folder or branch, and run `bp init --workflows` again"
        )
    top = Workspace(workspace.root.joinpath(*[".."] * checkout.prefix.count("/")))
    branch = _signing_branch(workspace, bootstrap, checkout)
    registry = bootstrap.registry
    uses_ghcr = registry.startswith("oci://ghcr.io/") or PLACEHOLDER in registry
    slots = {"revision": revision, "prefix": checkout.prefix, "uses_ghcr": uses_ghcr}
    names = [CHECK_WORKFLOW, *([RELEASE_WORKFLOW] if branch else [])]
    workflows = {top.inside(name): _render(name, branch=branch, **slots) for name in names}
    settings = {top.inside(name): text for name, text in editor_settings(checkout.prefix).items()}
    files = workflows | settings | schema_files(workspace, load_blueprint(workspace))

    with workspace.lock():
        kept = [path for path in files if os.path.lexists(path)]
        written = write_files({path: text for path, text in files.items() if path not in kept})

    notes = []
    for path in kept:
        if not (path.is_file() and path.read_bytes() == as_saved(path, files[path]).encode()):
            advice = f" Merge this into it:\n{files[path].rstrip()}" if path in settings else ""
            notes.append(f"Kept {workspace.display(path)} as it is.{advice}")
    if workflows.keys() & written:
        notes.append(_about_revision(revision))
    return Setup(written, notes + _about_release(bootstrap, checkout, branch, uses_ghcr=uses_ghcr))


def _signing_branch(workspace: Workspace, bootstrap: Bootstrap, checkout: Checkout) -> str | None:
    """Find the branch on which this repository's release workflow is the signer, if any."""
    signer = bootstrap.setting("signer")
    if PLACEHOLDER in signer:
        return checkout.branch
    if signer.startswith(KEY_SIGNER):
        return None
    # Flux may read a mirror, and a new repository may have no remote yet.
    urls = (origin_url(workspace.root), bootstrap.setting("git-url"))
    named = re.search(r"github\.com/([^/]+/[^/]+)/", signer.replace("\\", ""))
    repositories = [*filter(None, map(github_repository, urls))] or (
        named.groups() if named else ()
    )
    for branch in (checkout.branch, "main"):
        for repository in repositories:
            identity = f"https://github.com/{repository}/{RELEASE_WORKFLOW}@refs/heads/{branch}"
            try:
                if re.search(signer, identity):
                    return branch
            except re.error as error:
                raise InputError(
                    f"the signer in {BOOTSTRAP} is not a regular expression ({error}); mend it"
                ) from None
    return None


def _about_revision(revision: Revision) -> str:
    if PLACEHOLDER in revision.repository + revision.commit:
        return (
            "warning: this bp cannot tell where GitHub would fetch it from; in each workflow, "
            f"replace {PLACEHOLDER} in BP_REPOSITORY or BP_COMMIT"
        )
    return (
        f"The workflows install bp from {revision.repository} at {revision.commit}, "
        "which GitHub must be able to fetch without a login."
    )


def _about_release(
    bootstrap: Bootstrap, checkout: Checkout, branch: str | None, *, uses_ghcr: bool
) -> list[str]:
    if branch is None:
        is_key = bootstrap.setting("signer").startswith(KEY_SIGNER)
        who = "a key, for `bp publish --key`" if is_key else "another workflow"
        return [f"No release workflow is needed: the signer in {BOOTSTRAP} is {who}."]
    notes = []
    if branch != checkout.branch:
        notes.append(
            f"warning: the signer in {BOOTSTRAP} releases from {branch}, but the default branch is "
            f"{checkout.branch}; push to {branch} too, or name {checkout.branch} in the signer and "
            "in the release workflow"
        )
    if not uses_ghcr:
        notes.append(
            "For the registry's login, give the GitHub environment `release` the variable "
            "BP_REGISTRY_USERNAME and the secret BP_REGISTRY_PASSWORD."
        )
    return notes


def _render(workflow: str, **slots: object) -> str:
    loader = jinja2.FileSystemLoader(installed_source(_TEMPLATES))
    environment = jinja2.Environment(loader=loader, **DIALECT)
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    return environment.get_template(f"{Path(workflow).name}.template").render(slots)
