"""The commits that lead from the native plane to Crossplane, each of which a plan calls safe."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bp_crossplane.fleet import BOOTSTRAP, Fleet, Sovereign
from bp_crossplane.fleet.delivery import Delivered
from bp_crossplane.fleet.kustomize import read_unbuilt
from bp_crossplane.fleet.operators import Operators
from bp_crossplane.manifests import Document


class Commit(NamedTuple):
    """What to change, and the objects that it is to be done to."""

    text: str
    objects: Sequence[Document] = ()


def commits_of(
    fleet: Fleet, sovereign: Sovereign, operators: Operators, families_off: Sequence[str]
) -> Iterator[Commit]:
    """Yield the commits that are still to be made."""
    leaving: list[Delivered] = []
    dependents: list[Document] = []
    for operator in (each for each in operators.known if each.family):
        own = [it for it in sovereign.delivered.values() if operator.manages(it.document.data)]
        staying = [it.document for it in own if operator.serves_cluster_api(it.document.data)]
        going = [it for it in own if not operator.serves_cluster_api(it.document.data)]
        leaving += going
        owned = [s for s in staying if any(operator.owns(it.document.data, s.data) for it in going)]
        if unmarked := [
            each
            for each in (*(it.document for it in going), *owned)
            if not operator.keeps(each.data)
        ]:
            yield Commit(f"Annotate these with {operator.keep_mark}.", unmarked)
        dependents += owned
        staying = [each for each in staying if not any(each is it for it in owned)]
        if moving := [each for each in staying if _is_on_the_plane(fleet, sovereign, each)]:
            yield Commit(
                f"Move Cluster API's objects out of {sovereign.plane_folder}/native, under the "
                "Flux Kustomization that applies them now.",
                moving,
            )
    if held := [it.document for it in leaving if _is_held(it)]:
        text = "Let Flux apply and prune these: lift what suspends, skips or spares them."
        yield Commit(text, held)
    if leaving:
        text = "Remove the adopted objects, but not their operator. Wait until they have gone."
        also = " Remove these too, which the cluster deletes with their owners:"
        yield Commit(text + also if dependents else text, dependents)
    display = fleet.sources.display
    inputs = display(f"{sovereign.plane_folder}/crossplane/inputs.yaml")
    settings = "".join(f" Switch {key} on in {inputs}." for key in families_off)
    yield Commit(
        f"Select crossplane in {display(f'{sovereign.plane_folder}/kustomization.yaml')} and in "
        f"{BOOTSTRAP}.{settings} The providers need their credentials by then."
    )
    yield Commit("Once each claim is Ready and has no status.drift, raise its management.")


def _is_held(found: Delivered) -> bool:
    applier = found.applier
    is_spared = found.keeps_on_prune or not applier.prunes
    return is_spared or found.is_skipped or found.is_create_only or applier.is_suspended


def _is_on_the_plane(fleet: Fleet, sovereign: Sovereign, document: Document) -> bool:
    """Tell whether the switch would prune an object, or one of the appliers above it."""
    sources = fleet.sources
    files = set(
        map(sources.display, read_unbuilt(sources, f"{sovereign.plane_folder}/native").files)
    )
    found = next(it for it in sovereign.delivered.values() if it.document is document)
    chain, applier = [document], found.applier
    while applier.parent:
        chain.append(applier.document)
        applier = applier.parent
    return chain[-1].file in files
