"""Flag values that several tasks read in the same way."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from bp_crossplane.errors import InputError

Choice = TypeVar("Choice", bound=str)

CRDS_HELP = "Take schemas from the real CRDs in these folders, split by colons (default: $BP_CRDS)."
CONTEXT_HELP = "One sovereign's kubeconfig context (default: as in bootstrap.toml, or its name)."
KUBECONFIG_HELP = "The kubeconfig to use (default: $KUBECONFIG, or ~/.kube/config)."


def choice(flag: str, value: str, allowed: Iterable[Choice]) -> Choice:
    """The allowed value that was given: `choice("--format", format, ("text", "json"))`."""
    options = list(allowed)
    for option in options:
        if option == value:
            return option
    advice = suggest(value, options) or f"use one of: {', '.join(options)}"
    raise InputError(f"--{flag.lstrip('-')} cannot be {value!r}; {advice}")


def suggest(word: str, known: Iterable[str]) -> str | None:
    """A question that offers the nearest known word, if one is near."""
    from bp_crossplane.manifests import nearest

    guess = nearest(word, known)
    return f"did you mean {guess}?" if guess else None


def crds_folders(flag: str | None) -> list[Path]:
    """The folders of real CRDs that `--crds` or BP_CRDS lists, as PATH does."""
    given = flag or os.environ.get("BP_CRDS") or ""
    # One folder may have the separator in its name.
    names = list(filter(None, [given] if Path(given).is_dir() else given.split(os.pathsep)))
    for name in names:
        if not Path(name).is_dir():
            origin = "--crds" if flag else "BP_CRDS"
            raise InputError(
                f"{origin} names {name}, which is not a folder; `bp crds --out DIR` fills one"
            )
    return [Path(name).resolve() for name in names]
