"""Which context of the user's kubeconfig leads to a running sovereign."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bp_crossplane.errors import InputError
from bp_crossplane.fleet.bootstrap import BOOTSTRAP
from bp_crossplane.fleet.resourceset import OPERATOR_GROUP
from bp_crossplane.fleet.sovereign import Fleet, Sovereign
from bp_crossplane.manifests import name_of, text_at

if TYPE_CHECKING:
    from bp_crossplane.cluster import Cluster


def choose_contexts(fleet: Fleet, names: Sequence[str], flag: str | None = None) -> dict[str, str]:
    """Each sovereign's context: `--context`, else its setting, else its name.

    The current context never counts, since it may be any cluster's.
    """
    for name in names:
        fleet.require(name)
    if flag is None:
        settings = fleet.bootstrap.contexts if fleet.bootstrap else {}
        return {name: settings.get(name, name) for name in names}
    if not flag:
        raise InputError("--context is empty; give the name of a context, or leave the flag out")
    if len({*names}) != 1:
        raise InputError(
            "--context leads to one cluster; name its sovereign with --cluster, "
            f"or set each sovereign's context in {BOOTSTRAP}"
        )
    return {names[0]: flag}


def context_advice(name: str) -> str:
    return (
        f"name the cluster's context {name}, give --context, "
        f'or set context under [clusters."{name}"] in {BOOTSTRAP}'
    )


def connect_to(sovereign: Sovereign, context: str, kubeconfig: str | None = None) -> "Cluster":
    """Open a sovereign's cluster, and refuse one whose inputs name another sovereign.

    An InputError is the kubeconfig's fault or the context's, and a ClusterError the cluster's.
    """
    from bp_crossplane.cluster import Resource, connect  # slow to import

    try:
        cluster = connect(kubeconfig, context)
    except InputError as error:
        # The library's words for a context that is not there.
        if not re.search(r"Expected object with name .*/contexts list", str(error)):
            raise
        problem = f"the kubeconfig has no context {context!r}"
        raise InputError(f"{problem}; {context_advice(sovereign.name)}") from None
    inputs = sovereign.input_provider.data if sovereign.input_provider else {}
    providers = Resource(
        f"{OPERATOR_GROUP}/v1",
        "ResourceSetInputProvider",
        "resourcesetinputproviders",
        text_at(inputs, "metadata", "namespace") or "flux-system",
    )
    found = cluster.get(providers, name_of(inputs) or "sovereign")
    if (other := text_at(found, "spec", "defaultValues", "name")) not in ("", sovereign.name):
        problem = f"the context {context!r} leads to the sovereign {other}"
        raise InputError(f"{problem}; {context_advice(sovereign.name)}")
    return cluster
