"""A claim on AWS, Azure or GCP: how much the provider may do to each of its resources.

These clouds identify a resource by its name alone, and a provider with Create takes over whatever
has that name. So each management policy is given only while it is needed:

- Create, from when the name is reported free until the resource exists;
- Update, while a stated field differs;
- Delete, at Own, once all is verified, unless the claim is protected or being updated.
"""

from collections.abc import Sequence

from shared.cloud_reports import report, report_drift
from shared.cloud_resource import CREATING, FOUND, GRANT, MADE, ORIGIN, OWNED, Resource, Tracked
from shared.core import EXTERNAL_NAME, GROUP, Composite, Json, Observed, present
from shared.guard import guard_lifted, is_allowed
from shared.managed import has_answered, managed_resource, may, object_name, policies
from shared.references import References

# On the object of a grant, which is revoked once the claim stops listing it.
REVOCABLE = f"{GROUP}/revocable"


class CloudClaim:
    """One claim. `main` is the key of the resource that `parameters.name` names."""

    def __init__(self, xr: Composite, main: str) -> None:
        self.xr, self.main = xr, main
        self.name: str = xr.parameters["name"]
        self._observed = observed = xr.observed.get(main)
        self.references = References(xr, observed)
        self._marks: dict[str, str] = {}
        self._is_verified = False

        claimed = xr.itself.annotations.get(EXTERNAL_NAME)
        # A bare composite can lose its external name, which must not raise the default level.
        was_adopted = self.recall(ORIGIN) == FOUND
        self.adopts = claimed == self.name or was_adopted
        default = "Observe" if claimed is not None or was_adopted else "Own"
        self.level: str = xr.spec.get("management") or default
        xr.status["management"] = self.level
        self._is_adoption_valid = claimed in (None, self.name)
        if not self._is_adoption_valid:
            xr.not_ready(
                "InvalidAdoption",
                f"The annotation {EXTERNAL_NAME} is {claimed!r}, but a claim adopts by repeating "
                f"parameters.name, {self.name!r}. Correct it. On a cluster Crossplane reverts that "
                "edit: delete the claim, which leaves the resource alone, and create it again.",
            )

    def recall(self, annotation: str) -> str | None:
        """Read what an earlier run remembered."""
        return self._observed.annotations.get(annotation) if self._observed else None

    def remember(self, annotation: str, text: str) -> None:
        """Keep a text for the next run."""
        self._marks[annotation] = text

    def compose(self, resources: Sequence[Resource], *, protected: bool = False) -> None:
        """Ask for the resources. With none, what exists is kept and only observed.

        While the claim is `protected`, deleting it leaves everything, even at Own.
        """
        xr = self.xr
        tracked = {it.key: Tracked(xr, it, adopts=self.adopts) for it in resources}
        named = [it for it in tracked.values() if it.role.has_own_name]
        # One name that is taken or missing stops the whole claim, so that none is half built.
        writes = (
            bool(named)
            and self._is_adoption_valid
            and self.level != "Observe"
            and all(it.is_verified or (it.is_free and not self.adopts) for it in named)
        )
        owns = self.level == "Own" and self._is_adoption_valid and not protected
        # Providers refuse Update with Delete. While one resource lacks Delete, all the others do.
        deletes = (
            owns
            and writes
            and all(it.is_verified and not it.needs_update() for it in named if it.role == OWNED)
            # A part that is not the one claimed would be deleted with its parent.
            and not any(it.mismatched for it in tracked.values())
        )
        self._is_verified = (
            self._is_adoption_valid and bool(named) and tracked[self.main].is_verified
        )
        has_begun = self.adopts or any(it.origin for it in named)
        if self.level == "Observe" and self._is_adoption_valid and named and not has_begun:
            xr.not_ready(
                "NothingToObserve",
                "management is Observe, but the claim has made nothing. To adopt, annotate it with "
                f"{EXTERNAL_NAME}: {self.name}; to create, set management to Own.",
            )
            tracked = {}

        for each in tracked.values():
            is_due = all(tracked[key].is_verified for key in each.asked.after)
            if each.observed or each.role.has_own_name or is_due:
                self._add(each, writes=writes and is_due, deletes=deletes)
            if owns and each.role == OWNED and (each.is_verified or each.witness):
                self._add_witness(each)
        for key in sorted(xr.observed.keys() - xr.desired.keys()):
            self._retire(key, xr.observed[key], is_decided=bool(resources), writes=writes)
        report_drift(xr, list(tracked.values()))
        if self.level == "Own" and protected and self._is_verified:
            xr.summary += " It is protected, so deleting the claim would leave it in place."

    def publish(self, status: Json | None = None, **connection: str | int | None) -> None:
        """Give out the verified resource's facts: all in the status, `connection` in a Secret."""
        if self._is_verified:
            texts = {key: str(value) for key, value in connection.items() if value}
            self.xr.status |= {"cloudName": self.name} | (status or {}) | texts
            self.xr.connection_details |= {key: text.encode() for key, text in texts.items()}

    def _add(self, tracked: Tracked, *, writes: bool, deletes: bool) -> None:
        role, xr = tracked.role, self.xr
        is_new = tracked.is_free if role.has_own_name else tracked.origin is None
        creates = writes and (is_new or role.is_restored)
        updates = writes and tracked.is_verified and tracked.needs_update()
        if creates and role.has_own_name:
            tracked.origin = tracked.origin or CREATING
        marks = tracked.memory(writes=writes) | ({REVOCABLE: "true"} if role == GRANT else {})
        if tracked.key == self.main:
            marks |= self._marks | self.references.annotations()
        allowed = policies(create=creates, update=updates, delete=deletes and role.is_deleted)
        fields = tracked.for_provider(writes=writes)
        resource = self._object(
            tracked.key, tracked.asked.type_meta, tracked.asked.name, fields, allowed, marks
        )
        if (namespace := tracked.asked.secret_namespace) and tracked.origin in (MADE, FOUND):
            secret = {"namespace": namespace, "name": object_name(xr, tracked.key)}
            resource["spec"]["writeConnectionSecretToRef"] = secret
        ready = report(xr, tracked, allowed, adopts=self.adopts, level=self.level)
        xr.add(tracked.key, resource, ready=ready)

    def _add_witness(self, tracked: Tracked) -> None:
        """Add a read-only twin, since an object with Delete does not notice a vanished resource."""
        asked, key = tracked.asked, tracked.witness_key
        fields = self.xr.desired[tracked.key]["spec"]["forProvider"]
        twin = self._object(key, asked.type_meta, asked.name, fields, policies(), {})
        self.xr.add(key, twin, ready=has_answered(tracked.witness))

    def _retire(self, key: str, observed: Observed, *, is_decided: bool, writes: bool) -> None:
        """Keep an object that is no longer asked for, until its policies are right for its removal.

        A grant needs Delete first, so that it is revoked. Any other must lose it, so that it stays.
        """
        if "deletionTimestamp" in observed.metadata:
            return
        revokes = REVOCABLE in observed.annotations and self.level != "Observe"
        if revokes and writes:
            is_done = may(observed, "Delete") and is_allowed(observed.body)
        else:
            is_done = is_decided and not revokes and not may(observed, "Delete")
        if is_done:
            return
        resource = self._object(
            key,
            (observed.body["apiVersion"], observed.body["kind"]),
            observed.annotations.get(EXTERNAL_NAME),
            observed.spec["forProvider"],
            policies(delete=revokes and writes),
            {name: it for name, it in observed.annotations.items() if name.startswith(f"{GROUP}/")},
        )
        # A grant holds no data, and the guard must not keep alive access that Git has withdrawn.
        self.xr.add(key, guard_lifted(resource) if revokes and writes else resource, ready=False)

    def _object(
        self,
        key: str,
        type_meta: tuple[str, str],
        name: str | None,
        fields: Json,
        allowed: list[str],
        marks: dict[str, str],
    ) -> Json:
        return managed_resource(
            self.xr,
            key,
            type_meta,
            present(fields),
            allowed,
            provider_config=self.xr.spec["providerConfigRef"]["name"],
            external_name=name,
            annotations=marks,
        )
