"""Where a release goes and who signs it: from the flags, else from bootstrap.toml."""

from pathlib import Path

from bp_crossplane.errors import InputError
from bp_crossplane.fleet import BOOTSTRAP, ISSUER, PLACEHOLDER, Bootstrap
from bp_crossplane.fleet.bootstrap import KEY_SIGNER
from bp_crossplane.fleet.references import Reference, parse_location
from bp_crossplane.manifests import Finding, FindingsError
from bp_crossplane.release.broker_image import DEFAULT_BASE
from bp_crossplane.release.registry import Client
from bp_crossplane.release.signing import Signer, in_github_actions


def choose_registry(bootstrap: Bootstrap | None, flag: str | None) -> str:
    """Return HOST/PATH."""
    if flag is not None:
        return parse_location(flag, "--registry")
    registry = _setting(bootstrap, "registry", "write oci://HOST/PATH", "--registry")
    return parse_location(registry, f"the registry in {BOOTSTRAP}")


def choose_signer(client: Client, bootstrap: Bootstrap | None, key: Path | None) -> Signer:
    if key is not None:
        return Signer.with_key(client, key)
    if not in_github_actions():
        raise InputError(
            "keyless signing is for GitHub Actions; give --key FILE, "
            "which `cosign generate-key-pair` makes"
        )
    subject = _setting(bootstrap, "signer", "write the release workflow's identity", "--key")
    if subject.startswith(KEY_SIGNER):
        raise InputError(f"the signer in {BOOTSTRAP} is a key, not a workflow; give --key FILE")
    return Signer.keyless(client, ISSUER, subject)


def choose_base(flag: str | None) -> Reference:
    """Return the base of the broker's image."""
    if base := Reference.parse(DEFAULT_BASE if flag is None else flag):
        return base
    raise InputError("--broker-base must be HOST/PATH with a tag or a digest, in lower case")


def untrusted_key(bootstrap: Bootstrap | None, registry: str) -> Finding | None:
    """Warn if the fleet pulls from this registry, and would not accept a key's signature."""
    if bootstrap is None or bootstrap.registry != f"oci://{registry}":
        return None
    if bootstrap.setting("signer").startswith(KEY_SIGNER):
        return None
    message = (
        "this signer is not a key, so sovereigns that have it will refuse what --key signs; "
        f'write "{KEY_SIGNER}NAME", or let the workflow sign this version too'
    )
    return bootstrap.finding(("signer",), "signer", message, "warning")


def _setting(bootstrap: Bootstrap | None, key: str, fix: str, flag: str) -> str:
    if bootstrap is None:
        raise InputError(
            f"there is no {BOOTSTRAP} to name the {key}; give {flag}, or run `bp init`"
        )
    if PLACEHOLDER in bootstrap.setting(key):
        message = f"{key} is a placeholder; {fix}, or give {flag}"
        raise FindingsError([bootstrap.finding((key,), "placeholder", message)])
    return bootstrap.setting(key)
