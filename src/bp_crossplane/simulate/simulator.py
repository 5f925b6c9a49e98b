"""Claims, each reconciled until it is stable, with the claims that it refers to or composes."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from bp_crossplane.blueprint import Api, Blueprint, Claim
from bp_crossplane.manifests import FindingsError, Identity, Json, field, name_of
from bp_crossplane.simulate.composites import composite_for, composition_for
from bp_crossplane.simulate.engine import CompositionError, Reason, Rendered, Shortcut, reconcile
from bp_crossplane.simulate.outcome import Outcome, Step
from bp_crossplane.simulate.placeholders import Placeholders
from bp_crossplane.simulate.provider import FakeProvider, Provider, answers_of, policies_of
from bp_crossplane.simulate.runner import Requirement
from bp_crossplane.simulate.unreported import unreported_gaps

MAX_STEPS = 40
NEVER_STABLE = "the Composition never comes to rest; it must ask for a steady state"
# Both keep the recursion within Python's stack.
_MAX_REFERENCE_CHAIN = 30
_MAX_NESTING = 5
_MAX_ROUNDS = 4


class ChildRefusedError(CompositionError):
    """The API server would refuse a composite that a Composition asks for."""


class Simulator:
    """One cluster. What a claim refers to and `claims` lacks is taken to exist, and to be Ready."""

    def __init__(
        self,
        blueprint: Blueprint,
        claims: Mapping[Identity, Claim] | None = None,
        values: Json | None = None,
        *,
        placeholders: Placeholders | None = None,
        shortcut: bool = True,
        others: Iterable[Json] = (),
    ) -> None:
        """`others` are the cluster's objects that are no claims, as far as they are known."""
        self._other_compositions = {name_of(it) for it in others if it.get("kind") == "Composition"}
        self.blueprint, self.claims = blueprint, claims or {}
        self.values = values or blueprint.values_with_everything
        self.placeholders = placeholders or Placeholders()
        self._shortcut = shortcut
        # Those of the claims, and those of the composites that they compose.
        self._outcomes: dict[Identity, Outcome | FindingsError] = {}
        self._under_way: set[Identity] = set()
        # The claims that were asked for while under way, with their outcomes of the round before.
        self._last_round: dict[Identity, Outcome | None] = {}
        self._silent: Identity | None = None

    def outcome(self, identity: Identity) -> Outcome:
        """Settle one of `claims`, once. A Composition that fails is a finding on the claim."""
        if identity not in self._outcomes:
            run = self._run if self._under_way else self._run_with_cycles
            run(identity)
        found = self._outcomes[identity]
        if isinstance(found, FindingsError):
            raise found
        return found

    def settle(
        self, claim: Claim, prior: Outcome | None = None, *, provider: Provider | None = None
    ) -> Outcome:
        """Reconcile a claim until nothing moves, from nothing or from where `prior` left it."""
        return self._settle(claim, prior, provider, 0)

    def has_id_without(self, identity: Identity, referent: Identity) -> bool:
        """Tell whether a claim publishes its ID while one of its referents publishes nothing."""
        claim, apart = self.claims[identity], Simulator(self.blueprint, self.claims, self.values)
        apart._silent = referent
        return self.blueprint.id_field(claim.api) in apart.outcome(identity).status

    def look_up(self, wanted: Requirement, composite: Json) -> list[Json]:
        """Answer a script that asks for other objects."""
        api = self.blueprint.api_of(wanted.stub)
        if api is None and wanted.identity not in self.claims:
            is_missing = self._is_missing(wanted.identity)
            return [] if is_missing else self.placeholders.object_for(wanted, composite)
        identities = [wanted.identity]
        if wanted.name is None:
            identities = [key for key, each in self.claims.items() if wanted.selects(each.obj)]
        return [found for each in identities if (found := self._referent(each, wanted))]

    def _run(self, identity: Identity) -> None:
        claim = self.claims[identity]
        self._under_way.add(identity)
        try:
            tree = self._simulate(claim).tree()
            self._outcomes.update((each.claim.identity, each) for each in tree)
        except CompositionError as error:
            message = f"{claim} cannot be composed: {error}"
            finding = claim.document.finding((), "composition", message)
            self._outcomes[identity] = FindingsError([finding])
        finally:
            self._under_way.remove(identity)

    def _run_with_cycles(self, identity: Identity) -> None:
        """Run claims that refer to each other again, each on what the others last published."""
        known, self._last_round = len(self._outcomes), {}
        for _ in range(_MAX_ROUNDS):
            while len(self._outcomes) > known:
                self._outcomes.popitem()
            given = _statuses(self._last_round)
            self._run(identity)
            found = {each: self._outcomes.get(each) for each in self._last_round}
            self._last_round = {
                k: it if isinstance(it, Outcome) else None for k, it in found.items()
            }
            if _statuses(self._last_round) == given:
                break

    def _simulate(self, claim: Claim) -> Outcome:
        return self.settle(claim)

    def _values_of(self, claim: Claim) -> Json:
        return self.values

    def _first_id(self, claim: Claim) -> str:
        return claim.external_name or self.placeholders.id_of(claim.identity)

    def _is_missing(self, identity: Identity) -> bool:
        """Tell whether the cluster is known to lack an object."""
        return False

    def _referent(self, identity: Identity, wanted: Requirement) -> Json | None:
        """Return a claim with its status. What it does not publish in a simulation is made up."""
        if identity == self._silent:
            return self.claims[identity].obj
        try:
            outcome = self._find(identity)
        except FindingsError:  # It is reported as that claim's own.
            outcome = None
        if outcome and outcome.rendered.ready:
            return outcome.claim.obj | {"status": outcome.status}
        claim = outcome.claim if outcome else self.claims.get(identity)
        api = claim.api if claim else self.blueprint.api_of(wanted.stub)
        assert api
        own_id = self._first_id(claim) if claim else self.placeholders.id_of(identity)
        made_up = self.placeholders.status_of(self.blueprint, api, own_id)
        status = made_up | (outcome.status if outcome else {})
        return (claim.obj if claim else wanted.stub) | {
            "status": status | {"conditions": made_up["conditions"]}
        }

    def _find(self, identity: Identity) -> Outcome | None:
        """Settle a referent. None if there is none, or if it is waiting for the one that asks."""
        if identity in self._under_way:
            return self._last_round.setdefault(identity, None)
        if len(self._under_way) > _MAX_REFERENCE_CHAIN:
            return None
        if not identity.namespace and identity not in self.claims:
            # Any claim may compose it.
            for other in self.claims:
                if identity not in self._outcomes and other not in self._under_way:
                    self.outcome(other)
        is_known = identity in self.claims or identity in self._outcomes
        return self.outcome(identity) if is_known else None

    def _settle(
        self, claim: Claim, prior: Outcome | None, given: Provider | None, depth: int
    ) -> Outcome:
        api, composite = _as_continued(claim, prior)
        if reason := _why_not_runnable(api, composite, self._other_compositions):
            nothing = Rendered(composite | {"status": {"conditions": []}}, {}, {}, ())
            return Outcome(claim, [Step(nothing, {})], gaps=[reason], is_stable=True, was_run=False)
        outcome = Outcome(claim, children=dict(prior.children) if prior else {})
        observed = prior.resources if prior else {}
        # Its composites may refer to each other, and find them as they were until each has run.
        self._outcomes.update((each.claim.identity, each) for each in outcome.children.values())
        provider = given or self._fake_provider(claim, observed)
        values, shortcut = self._values_of(claim), Shortcut() if self._shortcut else None

        def look_up(wanted: Requirement) -> list[Json]:
            is_dropped = wanted.identity in map(Identity.of, outcome.dropped.values())
            outcome.found[wanted] = [] if is_dropped else self.look_up(wanted, composite)
            return outcome.found[wanted]

        def step(observed: dict[str, Json]) -> Rendered:
            details = {key: provider.connection_details(each) for key, each in observed.items()}
            details |= {k: it.rendered.connection_details for k, it in outcome.children.items()}
            # The script may ask for a composite that it composes, and those move between steps.
            way = Shortcut() if shortcut and outcome.children else shortcut
            return reconcile(api, composite, values, look_up, observed, details, shortcut=way)

        # A change may roll through the composites one at a time.
        while not outcome.is_stable and len(outcome.steps) < MAX_STEPS + len(outcome.children):
            rendered = step(observed)
            composite, before = rendered.composite, observed
            kept = _drop_unwanted(outcome, before, rendered, provider)
            for child in outcome.dropped_children.values():
                self._outcomes.pop(child.claim.identity, None)
            observed = {
                key: self._compose(outcome, key, desired, given, depth)
                if self.blueprint.api_of(desired)
                else provider.observe(desired, kept.get(key))
                for key, desired in rendered.resources.items()
            }
            outcome.written.update(k for k, it in observed.items() if "Update" in policies_of(it))
            outcome.steps.append(Step(rendered, observed))
            outcome.is_stable = observed == before
        outcome.gaps += self._gaps(outcome, prior)
        if not (outcome.gaps or given):
            composition = composition_for(api, composite)
            outcome.gaps += unreported_gaps(self.blueprint, composition, observed, step)
        return outcome

    def _fake_provider(self, claim: Claim, observed: dict[str, Json]) -> Provider:
        return FakeProvider(
            self.blueprint.tables,
            claim.identity,
            self.placeholders,
            first_id=None if observed else self._first_id(claim),
            answer=answers_of(self.blueprint.families.get(claim.api.family)),
            is_creator=claim.external_name is None,
            existing=observed.values(),
        )

    def _compose(
        self, parent: Outcome, key: str, desired: Json, provider: Provider | None, depth: int
    ) -> Json:
        """Admit and settle a composite that another composes, and return it with its status."""
        api, earlier = self.blueprint.api_of(desired), parent.children.get(key)
        last = parent.steps[-1] if parent.steps else None
        is_unchanged = last and last.rendered.resources.get(key) == desired
        if last and is_unchanged and earlier and self._stays_at_rest(earlier):
            return last.observed[key]
        kind = self.blueprint.kinds.get(desired["apiVersion"], desired["kind"])
        if not (api and kind):
            raise CompositionError(f"{desired['kind']} is not served at {desired['apiVersion']}")
        if depth == _MAX_NESTING:
            raise CompositionError(f"composites nest more than {depth} deep; end the recursion")
        admission = kind.admit({"spec": {}} | desired, earlier.claim.obj if earlier else None)
        if admission.violations:
            raise ChildRefusedError(f"{key} would be refused: {admission.violations[0].message}")
        claim = Claim(parent.claim.document, api, admission.object)
        child = self._settle(claim, earlier, provider, depth + 1)
        if not api.is_enabled(self.values):
            child.gaps.append(f"the chart does not install {desired['kind']} here")
        if earlier and parent.steps:
            child = child.after(earlier)
        parent.children[key] = self._outcomes[claim.identity] = child
        return claim.obj | {"status": child.status}

    def _stays_at_rest(self, outcome: Outcome) -> bool:
        """Tell whether all that a stable composite, and those below it, refer to is as it was."""
        return outcome.is_stable and all(
            self.look_up(wanted, each.rendered.composite) == found
            for each in outcome.tree()
            for wanted, found in each.found.items()
        )

    def _gaps(self, outcome: Outcome, prior: Outcome | None) -> Iterator[str]:
        seen = (each for step in outcome.steps for each in step.observed.values())
        for stub in {(it.get("apiVersion"), it.get("kind")): it for it in seen}.values():
            if not (self.blueprint.table_of(stub) or self.blueprint.api_of(stub)):
                yield f"no kind table describes {stub.get('kind')} ({stub.get('apiVersion')})"
        if not outcome.is_stable:
            yield "its Composition never comes to rest"
        elif not (outcome.rendered.ready or self._is_rightly_unready(outcome, prior)):
            said = outcome.rendered.condition().get("message", "").rstrip(".")
            yield "it never turns Ready on what the kind tables report" + (said and f" ({said})")

    def _is_rightly_unready(self, outcome: Outcome, prior: Outcome | None) -> bool:
        """Tell whether a claim would not be Ready on a cluster either, whatever providers said."""
        reason = outcome.rendered.reason
        if not reason.is_waiting:
            is_new_complaint = bool(reason and prior and prior.rendered.ready)
            return reason.is_invalid or reason == Reason.NOTHING_TO_OBSERVE or is_new_complaint
        found = [self._outcomes.get(each) for each in outcome.referents]
        awaited = [*outcome.children.values(), *(it for it in found if isinstance(it, Outcome))]
        return any(map(self._is_missing, outcome.referents)) or any(
            each.complete and not each.rendered.ready for each in awaited
        )


def _statuses(outcomes: Mapping[Identity, Outcome | None]) -> dict[Identity, Json]:
    return {identity: outcome.status for identity, outcome in outcomes.items() if outcome}


def _drop_unwanted(
    outcome: Outcome, observed: dict[str, Json], rendered: Rendered, provider: Provider
) -> dict[str, Json]:
    """Delete what a reconcile no longer asks for, and return the rest."""
    kept = {}
    for key, resource in observed.items():
        if field(rendered.resources, key, "kind") == resource.get("kind"):
            kept[key] = resource
            continue
        # A key may come back to watch for what it stood for, which must not hide the deletion.
        if "Delete" in policies_of(resource) or key not in outcome.dropped:
            outcome.dropped[key] = resource
        if key in outcome.children:
            outcome.dropped_children[key] = outcome.children.pop(key)
        else:
            provider.delete(resource)
    return kept


def _why_not_runnable(api: Api, composite: Json, others: Collection[str]) -> str | None:
    composition = composition_for(api, composite)
    if not composition and (name := field(composite, "spec", "compositionRef", "name")) in others:
        return f"its Composition {name} is not the blueprint's, so only a cluster runs it"
    for step in field(composition, "spec", "pipeline") or ():
        if not isinstance(field(step, "input", "script"), str):
            return f"its Composition calls {step['functionRef']['name']}, which only a cluster runs"
    return None


def _as_continued(claim: Claim, prior: Outcome | None) -> tuple[Api, Json]:
    """Give a composite what it has from its earlier life: its status, Composition and revision."""
    composite = composite_for(claim.api, claim.obj)
    if prior is None:
        return claim.api, composite
    was, spec = prior.rendered.composite, composite["spec"]
    chosen = field(composition_for(prior.claim.api, was), "metadata", "name")
    if chosen in claim.api.compositions:
        spec = {"compositionRef": {"name": chosen}} | spec
    is_held = (
        spec.get("compositionUpdatePolicy") == "Manual"
        and field(spec, "compositionRef", "name") == chosen
        and spec.get("compositionRevisionRef") == was["spec"].get("compositionRevisionRef")
    )
    api = prior.claim.api if is_held else claim.api
    return api, composite | {"spec": spec, "status": was["status"]}
