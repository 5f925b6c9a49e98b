"""Keeps two services from taking one instance ID at the same moment.

The API server keeps a name unique only within a kind. So a service first reserves the name with a
Secret, which all its requests share, and which is removed once the instance exists.
"""

import contextlib
import time
from collections.abc import Iterator

from bp_crossplane.broker.answers import busy
from bp_crossplane.broker.composites import note_of, to_notes, with_notes
from bp_crossplane.cluster import Cluster, ClusterError, ConflictError, Resource

# Far longer than a request takes from reserving a name to using it.
SECONDS_HELD = 600


class Reservations:
    def __init__(self, cluster: Cluster, secrets: Resource) -> None:
        self._cluster, self._secrets = cluster, secrets

    @contextlib.contextmanager
    def holding(self, name: str, service_id: str) -> Iterator[None]:
        """Reserve a name for a block that creates the instance, or finds it taken by a conflict.

        After any other failure the reservation stays, since another request may be relying on it.
        """
        self._reserve(name, service_id)
        try:
            yield
        except ConflictError:
            self.release(name)
            raise
        self.release(name)

    def _reserve(self, name: str, service_id: str) -> None:
        """One that a killed broker left behind stops only other services, until it expires."""
        now = int(time.time())
        notes = {"service": service_id, "since": now}
        metadata = {"name": _secret_name(name), "annotations": to_notes(notes)}
        with contextlib.suppress(ConflictError):
            self._cluster.create(self._secrets, {"metadata": metadata})
            return
        held = self._cluster.get(self._secrets, _secret_name(name))
        if held is None:
            raise ConflictError(f"the reservation of {name} has just ended")
        age = now - note_of(held, "since")
        if note_of(held, "service") != service_id and age < SECONDS_HELD:
            raise busy("another service is being provisioned with this ID")
        if age > SECONDS_HELD / 2:
            self._cluster.replace(self._secrets, with_notes(held, **notes))

    def release(self, name: str) -> None:
        """This never fails, since an error would have the platform delete the new instance."""
        with contextlib.suppress(ClusterError):
            if held := self._cluster.get(self._secrets, _secret_name(name)):
                self._cluster.delete(self._secrets, held)


def _secret_name(name: str) -> str:
    return f"reservation.{name}"
