"""Asks sovereigns side by side, each within a time limit."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from bp_crossplane.blueprint import load_blueprint
from bp_crossplane.blueprint.advice import read_advice
from bp_crossplane.errors import BpError, InputError
from bp_crossplane.fleet import Fleet, choose_contexts, connect_to
from bp_crossplane.status.conditions import printable
from bp_crossplane.status.diagnosis import Diagnosis
from bp_crossplane.status.model import SovereignStatus
from bp_crossplane.status.snapshot import Snapshot
from bp_crossplane.status.threads import in_background, side_by_side
from bp_crossplane.workspace import Workspace

if TYPE_CHECKING:
    from bp_crossplane.cluster import Cluster

SOVEREIGNS_AT_ONCE = 16


class Survey:
    """Some sovereigns of a fleet, by default all. It keeps its connections for the next `take`."""

    def __init__(
        self,
        workspace: Workspace,
        only: Sequence[str] = (),
        *,
        context: str | None = None,
        kubeconfig: str | None = None,
        seconds: float = 30,
    ) -> None:
        self._workspace, self._only, self._seconds = workspace, only, seconds
        self._context, self._kubeconfig = context, kubeconfig
        self._blueprint = load_blueprint(workspace)
        self._advice = {key: read_advice(it) for key, it in self._blueprint.families.items()}
        self._clusters: dict[tuple[str, str], Cluster] = {}

    def take(self) -> list[SovereignStatus]:
        """Read the working tree and the clusters as they are now."""
        fleet = Fleet(self._workspace)
        if not (names := list(dict.fromkeys(self._only)) or fleet.names):
            raise InputError("there is no sovereign here; run this in a fleet's repository")
        contexts = choose_contexts(fleet, names, self._context)
        # Neither the files nor the import of the client count against a cluster's time.
        wanted = [Diagnosis(fleet.load(name), self._blueprint, self._advice) for name in names]
        import bp_crossplane.cluster  # noqa: F401

        return side_by_side(
            lambda each: self._ask(each, contexts[each.sovereign.name]), wanted, SOVEREIGNS_AT_ONCE
        )

    def _ask(self, diagnosis: Diagnosis, context: str) -> SovereignStatus:
        sovereign = diagnosis.sovereign
        key = sovereign.name, context

        def read() -> Snapshot:
            cluster = self._clusters.pop(key, None)
            cluster = cluster or connect_to(sovereign, context, self._kubeconfig)
            snapshot = diagnosis.read(cluster)
            self._clusters[key] = cluster
            return snapshot

        try:
            snapshot = in_background(read).result(self._seconds)
            return diagnosis.judge(snapshot, context, datetime.now(UTC))
        except TimeoutError:
            error = f"no full answer in {self._seconds:g} s; check the network, or raise --timeout"
        except BpError as failure:
            error = str(failure)
        except Exception as failure:  # Whatever one cluster answers, the others are reported.
            error = f"bp does not understand its answer ({type(failure).__name__})"
        return SovereignStatus(sovereign.name, context, sovereign.plane, printable(error))
