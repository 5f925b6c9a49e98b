"""The composites that a pool composes: how to ask for one, and how to delete one."""

from shared.core import API_VERSION, CONDITION, EXTERNAL_NAME, GROUP, Composite, Json, Observed
from shared.guard import guard_lifted, is_allowed
from shared.managed import has_answered, is_healthy, object_name

# Crossplane takes its own labels off a child that it deletes.
CHILD_OF = f"{GROUP}/child-of"
# A digest of what a child was made from, where its spec does not show that.
MADE_FROM = f"{GROUP}/made-from"


class Children:
    """The children of one composite."""

    def __init__(self, xr: Composite, *kinds: str) -> None:
        self._xr = xr
        self._label = {CHILD_OF: object_name(xr, CHILD_OF)}
        # A dropped child stays until Hetzner has deleted its resource.
        self._deleting = {
            each.metadata["name"]: each
            for kind in kinds
            for each in xr.fetch_all(API_VERSION, kind, self._label)
            if "deletionTimestamp" in each.metadata
        }

    def add(self, key: str, kind: str, level: str, parameters: Json, marks: Json) -> None:
        """Ask for a child, and pass on why it is not Ready and how it has drifted."""
        xr, child = self._xr, self._xr.observed.get(key)
        if object_name(xr, key) in self._deleting:
            return
        xr.add(key, self._child(key, kind, level, parameters, marks), ready=is_healthy(child))
        if child is None:
            return
        synced, verdict = child.condition("Synced"), child.condition(CONDITION)
        if synced.get("status") == "False":
            xr.not_ready("ChildError", f"{key}: {synced.get('message', '')}")
        elif verdict.get("status") == "False":
            xr.not_ready(verdict["reason"], f"{key}: {verdict['message']}")
        for entry in child.status.get("drift", []):
            xr.status.setdefault("drift", []).append(entry | {"field": f"{key}.{entry['field']}"})

    def finish(self, level: str, passed_on: dict[str, Json] | None = None) -> None:
        """Remove the children that were not asked for. As with a part, only Observe lets one go.

        `passed_on` has, by kind, the parameters that still reach one on its way out.
        """
        xr = self._xr
        for key, child in xr.observed.items():
            if key not in xr.desired and child.metadata["name"] not in self._deleting:
                changes = (passed_on or {}).get(child.body["kind"], {})
                self._remove(key, child, "Observe" if level == "Observe" else "Own", changes)
        for child in self._deleting.values():
            xr.not_ready("Waiting", f"Deleting {child.spec['parameters']['name']}.")

    def _remove(self, key: str, child: Observed, level: str, changes: Json) -> None:
        """Drop a child once its deletion would do what the level says, and pass the guard."""
        xr, parameters = self._xr, child.spec["parameters"] | changes
        has_level = has_answered(child) and child.status.get("management") == level
        is_held = has_level and level == "Own" and child.status.get("leavesResource")
        if is_held:
            xr.not_ready(
                "WouldBeLeft",
                f"{key} is not deleted while it has delete protection, is in use, or is not "
                "verified. To let it go as it is, set management to Observe.",
            )
        else:
            xr.not_ready("Waiting", f"Removing {key}.")
        if has_level and not is_held and is_allowed(child.body):
            return
        kept = self._child(key, child.body["kind"], level, parameters, {})
        xr.add(key, guard_lifted(kept), ready=False)

    def _child(self, key: str, kind: str, level: str, parameters: Json, marks: Json) -> Json:
        xr = self._xr
        had = xr.observed[key].annotations if key in xr.observed else {}
        marks = marks | {name: had[name] for name in (EXTERNAL_NAME, MADE_FROM) if name in had}
        metadata = {"name": object_name(xr, key), "labels": self._label}
        return {
            "apiVersion": API_VERSION,
            "kind": kind,
            "metadata": metadata | ({"annotations": marks} if marks else {}),
            "spec": {
                "management": level,
                "providerConfigRef": xr.spec["providerConfigRef"],
                "parameters": parameters,
            },
        }
