"""A cloud behind an Upjet provider that runs Terraform's SDK, with the habits that lose data.

- With Create, whatever has the name is taken over.
- Under [Observe, Delete] a missing resource goes unnoticed.
- An update resets each field that the kind's table marks and the spec omits. One that needs a
  replacement is refused.
- Each observation is merged into the last, so a removed tag stays in the report.
- An illegal set of policies fails the test.

Known differences: calls finish at once, and Ready and Synced have no generations.
"""

import copy

from bp_crossplane.blueprint import Claim
from bp_crossplane.blueprint.tables import FOR_PROVIDER
from bp_crossplane.manifests import Document, Identity, field
from bp_crossplane.simulate import RESOURCE_KEY, Provider, Simulator, external_name, policies_of
from bp_crossplane.simulate.provider import CREATE_PENDING, FakeProvider
from support.blueprint.shipped import admit, own_blueprint
from support.clouds.claims import BY_KIND

REFERENTS = {"resourceGroupRef": "AzureResourceGroup", "bucketRefs": "GCPBucket"}
ABSENT = "observe failed: external resource does not exist"


def conditions(error=None, *, ready=True):
    synced = {"type": "Synced", "status": str(not error)} | ({"message": error} if error else {})
    return [synced, {"type": "Ready", "status": str(ready)}]


def merged(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: merged(old.get(name), value) for name, value in new.items()}
    return new


def admitted(obj, old=None):
    admission = admit(obj, old)
    assert admission.violations == []
    return Claim(Document("test", obj), own_blueprint().api_of(obj), admission.object)


class Cloud(Provider):
    """One claim's life. `cloud["bucket"]` is the live resource that a key stands for."""

    def __init__(self):
        self.world, self.writes, self.steps, self.outcome = {}, [], [], None
        # By action and key, the error with which the cloud answers.
        self.errors = {}
        # Called with each object just before the provider looks at it.
        self.before = lambda _desired: None
        self._places = {}

    def settle(self, obj, *referents):
        """Apply the claim, or an edit of it, and reconcile until nothing moves."""
        claim = admitted(obj, self.outcome and self.outcome.claim.obj)
        parameters = obj["spec"]["parameters"]
        others = referents or [BY_KIND[REFERENTS[it]] for it in REFERENTS.keys() & parameters]
        claims = {it.identity: it for it in (*map(admitted, others), claim)}
        simulator = Simulator(own_blueprint(), claims)
        self.outcome = simulator.settle(claim, self.outcome, provider=self)
        assert self.outcome.is_stable
        self.steps += self.outcome.steps
        return self.outcome

    def again(self):
        return self.settle(self.outcome.claim.document.data)

    def delete_claim(self):
        for resource in self.outcome.resources.values():
            self.delete(resource)
        self.outcome = None

    def forget(self):
        """Keep the cloud's resources, and lose the cluster."""
        self.outcome, self.writes = None, []
        return self

    def policies(self, key):
        return policies_of(self.outcome.resources[key])

    def __getitem__(self, key):
        return self.world[self._places[key]]

    def __delitem__(self, key):
        del self.world[self._places[key]]

    def __contains__(self, key):
        return self._places.get(key) in self.world

    def observe(self, desired, previous):
        key, allowed = desired["metadata"]["annotations"][RESOURCE_KEY], policies_of(desired)
        assert "Observe" in allowed
        assert allowed != {"Observe", "Update", "Delete"}
        place = self._places[key] = self._place_of(desired)
        self.before(desired)
        resource, was = copy.deepcopy(desired), field(previous, "status") or {}
        marks = resource["metadata"]["annotations"]
        if called := field(previous, "metadata", "annotations", CREATE_PENDING):
            marks[CREATE_PENDING] = called
        error = self.errors.get(("observe", key))
        if not error and place not in self.world:
            if allowed == {"Observe", "Delete"} and was:
                return resource | {"status": was}
            error = ABSENT
            if "Create" in allowed:
                marks[CREATE_PENDING] = "2000-01-01T00:00:00Z"
                error = self._create(key, desired)
        elif not error and "Update" in allowed:
            error = self._update(key, desired)
        report = was.get("atProvider", {})
        if error:
            status = {"atProvider": report, "conditions": conditions(error, ready=bool(report))}
            return resource | {"status": status}
        report = copy.deepcopy(merged(report, self.world[place]))
        return resource | {"status": {"atProvider": report, "conditions": conditions()}}

    def delete(self, resource):
        if "Delete" in policies_of(resource) and self.world.pop(self._place_of(resource), None):
            self.writes.append(("delete", resource["metadata"]["annotations"][RESOURCE_KEY]))

    def connection_details(self, resource):
        return self._fake().connection_details(resource)

    def _fake(self):
        return FakeProvider(own_blueprint().tables, Identity("", "Claim", "", "any"))

    def _place_of(self, resource):
        name = external_name(resource) or own_blueprint().table_of(resource).id_of(resource)
        return resource["apiVersion"], resource["kind"], name

    def _create(self, key, desired):
        if error := self.errors.get(("create", key)):
            return error
        made = self._fake().observe(desired, None)["status"]["atProvider"]
        self.world[self._place_of(desired)] = copy.deepcopy(made)
        self.writes.append(("create", key))
        return None

    def _update(self, key, desired):
        live, asked = self[key], desired["spec"]["forProvider"]
        after = copy.deepcopy(live)
        for path, facts in own_blueprint().table_of(desired).fields.items():
            *blocks, name = steps = path.removeprefix(FOR_PROVIDER).split(".")
            if facts.change == "replacement" and field(asked, *steps) != field(live, *steps):
                return f"refuse to update the external resource: {name} forces a replacement"
            if facts.reset_if_omitted or facts.type == "map":
                (field(after, *blocks) or {}).pop(name, None)
        after = merged(after, copy.deepcopy(asked))
        if after == live:
            return None
        if error := self.errors.get(("update", key)):
            return error
        self.world[self._place_of(desired)] = after
        self.writes.append(("update", key))
        return None
