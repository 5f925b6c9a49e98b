"""The first files of a fleet and of a sovereign. From then on they are their owner's."""

import dataclasses
import json
import sys
import textwrap
from pathlib import Path
from string import Template

import yaml

from bp_crossplane.blueprint import CHART_NAME, Family, load_blueprint, load_families
from bp_crossplane.errors import InputError
from bp_crossplane.fleet.bootstrap import (
    BOOTSTRAP,
    KEY_SIGNER,
    PLACEHOLDERS,
    Bootstrap,
    Plane,
    read_bootstrap,
    setting_problem,
)
from bp_crossplane.fleet.bundle import BUNDLE, bundle_files, revision_gap
from bp_crossplane.fleet.health_checks import with_health_checks
from bp_crossplane.fleet.origin import (
    ISSUER,
    Checkout,
    checkout_of,
    git_url_from,
    origin_url,
    settings_from,
    signer_from,
)
from bp_crossplane.fleet.sovereign import CLUSTERS, Fleet, Sovereign
from bp_crossplane.kube.formats import is_dns_label
from bp_crossplane.manifests import (
    did_you_mean,
    dump,
    field,
    read_documents,
    read_text,
    with_line_ends_of,
)
from bp_crossplane.workspace import Workspace, installed_source, write_files

_TEMPLATES = "platform/crossplane/scaffold"


@dataclasses.dataclass(frozen=True)
class Defaults:
    """What every new sovereign of a fleet starts with."""

    bootstrap: Bootstrap
    checkout: Checkout
    chart_version: str
    flux_version: str
    # The family of each cloud.
    clouds: dict[str, Family]

    @classmethod
    def of(cls, workspace: Workspace) -> "Defaults":
        bootstrap = read_bootstrap(workspace)
        if bootstrap is None:
            raise InputError(f"there is no {BOOTSTRAP} here or above; run `bp init` first")
        chart = read_documents(workspace.source(f"charts/{CHART_NAME}/Chart.yaml"))[0].data
        pins = read_documents(workspace.source("platform/crossplane/packages.yaml"))[0].data
        version = bootstrap.chart_version or chart["version"]
        flux = f"{pins['flux']['version'].rpartition('.')[0]}.x"
        clouds = {each.cloud.name: each for each in load_families(workspace).values() if each.cloud}
        return cls(bootstrap, checkout_of(workspace.root), version, flux, clouds)

    def cloud(self, given: str | None) -> str:
        """The cloud that was asked for, else the one that its family marks as the default."""
        usual = [name for name, each in self.clouds.items() if each.cloud and each.cloud.is_default]
        cloud = usual[0] if given is None and len(usual) == 1 else given
        if cloud is None or cloud not in self.clouds:
            fix = did_you_mean(cloud or "", self.clouds, f"use one of {', '.join(self.clouds)}")
            problem = "is needed" if cloud is None else f"cannot be {cloud!r}"
            raise InputError(f"--cloud {problem}; {fix}")
        return cloud


def init_fleet(
    workspace: Workspace,
    registry: str | None = None,
    git_url: str | None = None,
    signer: str | None = None,
) -> list[Path]:
    """Start an empty fleet, and return the files written. The remote `origin` fills any gaps."""
    given = {
        "registry": registry and registry.rstrip("/"),
        "git-url": git_url and git_url_from(git_url),
        "signer": signer and signer_from(signer),
    }
    chosen = {key: value for key, value in given.items() if value is not None}
    for key, value in chosen.items():
        if problem := setting_problem(key, value):
            raise InputError(f"--{problem}")
    derived = settings_from(chosen.get("git-url") or origin_url(workspace.root))
    usable = {key: value for key, value in derived.items() if not setting_problem(key, value)}
    settings = PLACEHOLDERS | usable | chosen
    quoted = {key.replace("-", "_"): _toml_text(value) for key, value in settings.items()}
    files = _filled("fleet", "", quoted) | _bundle()
    outer = Workspace.find(workspace.root).root
    if workspace.root.is_relative_to(outer / CLUSTERS):
        raise InputError(
            f"this folder is part of the fleet in {outer}; `bp add-cluster FQDN` adds a sovereign "
            "to it, and a new fleet needs a folder of its own"
        )
    with workspace.lock():
        if (workspace.root / BOOTSTRAP).exists():
            raise InputError(
                f"this folder is a fleet already; edit {BOOTSTRAP}, or refresh {BUNDLE} with "
                "`bp init --update`"
            )
        if not (workspace.root / ".gitignore").exists():
            files[".gitignore"] = "/dist/\n/cosign.key\n"
        return write_files(_new_files(workspace, files))


def update_bundle(workspace: Workspace) -> list[Path]:
    """Write the installed bundle, with checks of this workspace's APIs. Return what changed."""
    with workspace.lock():
        if not (workspace.root / BOOTSTRAP).exists():
            raise InputError(f"there is no {BOOTSTRAP} here or above; run `bp init` first")
        if revision_gap(workspace) > 0:
            raise InputError(f"{BUNDLE} is newer than the one that this bp ships; upgrade bp")
        files = with_health_checks(_bundle(), Fleet(workspace), load_blueprint(workspace))
        return write_files({workspace.inside(path): text for path, text in files.items()})


def add_cluster(
    workspace: Workspace,
    name: str,
    plane: Plane = "crossplane",
    cloud: str | None = None,
    *,
    guard: bool = False,
) -> list[Path]:
    """Add a sovereign, and return the files written. Nothing that exists is replaced."""
    if len(name) > 253 or not all(map(is_dns_label, name.split("."))):
        raise InputError(
            f"{name!r} is not a sovereign's name; give a DNS name in lower case, such as "
            "north.example.net"
        )
    with workspace.lock():
        defaults = Defaults.of(workspace)
        folder = workspace.inside(f"{CLUSTERS}/{name}")
        recorded = defaults.bootstrap.planes.get(name)
        files = sovereign_files(defaults, name, plane, defaults.cloud(cloud), guard=guard)
        # A run that was killed has written some of these files, and bootstrap.toml is its last.
        ours = (
            {} if recorded else {workspace.root / at: text.encode() for at, text in files.items()}
        )
        found = (path for path in (folder, *folder.rglob("*")) if path.is_file())
        if any(path.read_bytes() != ours.get(path) for path in found):
            raise InputError(f"{workspace.display(folder)} exists; edit it, or choose another name")
        if recorded not in (None, plane):
            raise InputError(
                f"{BOOTSTRAP} has {name} on the {recorded} plane; pass --plane {recorded}, or "
                "remove that entry"
            )
        if not (workspace.root / BUNDLE).exists():
            files |= _bundle()
        contents = _new_files(workspace, files)
        if recorded is None:
            path = workspace.inside(BOOTSTRAP)
            contents[path] = with_line_ends_of(path, _with_cluster(defaults.bootstrap, name, plane))
        return write_files(contents)


def cluster_entry(name: str, plane: Plane) -> str:
    """A sovereign's table, to go at the end of bootstrap.toml."""
    return f'\n[clusters."{name}"]\nresource-plane = "{plane}"\n'


def sovereign_files(
    defaults: Defaults, name: str, plane: Plane, cloud: str, *, guard: bool = False
) -> dict[str, str]:
    """A new sovereign's files, by their paths from the workspace. Both planes are there."""
    sovereign, setting = Sovereign(name), defaults.bootstrap.setting
    signer, prefix = setting("signer"), defaults.checkout.prefix
    trust: object = {"matchOIDCIdentity": [{"issuer": ISSUER, "subject": signer}]}
    if signer.startswith(KEY_SIGNER):
        trust = {"secretRef": {"name": signer.removeprefix(KEY_SIGNER)}}
    own = defaults.clouds[cloud]
    assert own.cloud
    # A family that is off anyway is left out, since an older chart would refuse its key.
    usual = (it for it in defaults.clouds.values() if field(it.document.data, "values", "enabled"))
    families = {family.key: {"enabled": False} for family in usual}
    families[own.key] = {"enabled": True} | own.cloud.values
    texts = {
        "name": name,
        "cloud": cloud,
        "plane": plane,
        "flux": defaults.flux_version,
        "url": setting("git-url"),
        "ref": f"refs/heads/{defaults.checkout.branch}",
        "registry": setting("registry"),
        "sync_path": prefix + sovereign.folder,
        "claims_path": f"./{prefix}{sovereign.infrastructure_folder}",
    }
    slots = {key: dump(text).removesuffix("\n") for key, text in texts.items()} | {
        "values": _block(families | ({"guard": {"enabled": True}} if guard else {})),
        "signer": _block(trust),
        "crossplane_values": _inline(own.cloud.crossplane_values),
        "version": defaults.chart_version,
        "if_private": "" if setting("git-url").startswith("ssh:") else "# ",
    }
    return _filled("sovereign", sovereign.folder, slots)


def _filled(templates: str, folder: str, slots: dict[str, str]) -> dict[str, str]:
    """Fill in a folder of templates, and name each result by its path below `folder`."""
    top = installed_source(f"{_TEMPLATES}/{templates}")
    names = sorted(path.relative_to(top) for path in top.rglob("*.template"))
    texts = {Path(folder, name.with_suffix("")).as_posix(): read_text(top / name) for name in names}
    return {path: Template(text).substitute(slots) for path, text in texts.items()}


def _bundle() -> dict[str, str]:
    return {f"{BUNDLE}/{name}": text for name, text in bundle_files().items()}


def _new_files(workspace: Workspace, files: dict[str, str]) -> dict[Path, str]:
    contents = {workspace.inside(path): text for path, text in files.items()}
    for path, text in contents.items():
        if path.exists() and (not path.is_file() or path.read_bytes() != text.encode()):
            raise InputError(f"{workspace.display(path)} is in the way; move it, and try again")
    return contents


def _with_cluster(bootstrap: Bootstrap, name: str, plane: Plane) -> str:
    import tomlkit  # Slow to load.

    document = tomlkit.parse(bootstrap.text)
    clusters = document.get("clusters")
    if not isinstance(clusters, tomlkit.items.InlineTable):
        return bootstrap.text.rstrip("\n") + "\n" + cluster_entry(name, plane)
    # An inline table cannot be continued further down.
    clusters[name] = {"resource-plane": plane}
    return tomlkit.dumps(document)


def _inline(value: object) -> str:
    return yaml.safe_dump(value, default_flow_style=True, width=sys.maxsize).strip()


def _block(value: object) -> str:
    return textwrap.indent(dump(value), " " * 6).removesuffix("\n")


def _toml_text(text: str) -> str:
    is_literal = "\\" in text and "'" not in text and text.isprintable()
    return f"'{text}'" if is_literal else json.dumps(text, ensure_ascii=False)
