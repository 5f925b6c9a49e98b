"""What a simulation gives."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple

from bp_crossplane.blueprint import Claim
from bp_crossplane.manifests import Identity, Json, Level
from bp_crossplane.simulate.engine import Rendered
from bp_crossplane.simulate.provider import external_name, external_of, policies_of
from bp_crossplane.simulate.runner import Requirement


class Step(NamedTuple):
    """One reconcile, and its resources as they are observed after it."""

    rendered: Rendered
    observed: dict[str, Json]


@dataclasses.dataclass
class Outcome:
    """Where a claim comes to rest, and how it got there. Resources go by their keys."""

    claim: Claim
    steps: list[Step] = dataclasses.field(default_factory=list)
    # What Crossplane deleted on the way, each as it was last observed.
    dropped: dict[str, Json] = dataclasses.field(default_factory=dict)
    # What its provider was allowed to update at some step.
    written: set[str] = dataclasses.field(default_factory=set)
    # The composites among the resources, and among the dropped ones.
    children: dict[str, "Outcome"] = dataclasses.field(default_factory=dict)
    dropped_children: dict[str, "Outcome"] = dataclasses.field(default_factory=dict)
    # Why a cluster may do more than this shows, each as a clause.
    gaps: list[str] = dataclasses.field(default_factory=list)
    is_stable: bool = False
    # False if its Composition calls a function that only a cluster can run.
    was_run: bool = True
    # What its script was last given for each thing that it asked for.
    found: dict[Requirement, list[Json]] = dataclasses.field(default_factory=dict)

    @property
    def complete(self) -> bool:
        """Whether this shows all that a cluster would do, composed composites included."""
        return not self.all_gaps

    @property
    def all_gaps(self) -> list[str]:
        return list(dict.fromkeys(gap for each in self.tree() for gap in each.gaps))

    @property
    def rendered(self) -> Rendered:
        return self.steps[-1].rendered

    @property
    def resources(self) -> dict[str, Json]:
        return self.steps[-1].observed

    @property
    def status(self) -> Json:
        return dict(self.rendered.composite["status"])

    @property
    def level(self) -> Level | None:
        """The management level in force, for an API that has such levels."""
        return Level.of({"spec": self.status})

    @property
    def referents(self) -> list[Identity]:
        """The other objects that it, or a composite that it composes, asks for by name."""
        own = {each.claim.identity for each in self.tree()}
        wanted = (each for outcome in self.tree() for each in outcome.rendered.requirements)
        return [each.identity for each in wanted if each.name and each.identity not in own]

    @functools.cached_property
    def watchers(self) -> set[str]:
        """The keys of the objects that only observe what another object stands for."""
        resources = self.dropped | self.resources

        def rank(key: str) -> tuple[bool, int, int]:
            allowed = policies_of(resources[key])
            return key in self.resources, len(allowed), -len(key)

        twins: dict[object, list[str]] = {}
        for key, resource in resources.items():
            if external_name(resource):
                twins.setdefault(external_of(resource), []).append(key)
        return {
            key
            for keys in twins.values()
            for key in sorted(keys, key=rank)[:-1]
            if policies_of(resources[key]) == {"Observe"}
        }

    def after(self, earlier: "Outcome") -> "Outcome":
        """Join this run to the one that it went on from."""
        return dataclasses.replace(
            self,
            steps=earlier.steps + self.steps,
            dropped=earlier.dropped | self.dropped,
            written=earlier.written | self.written,
            children={
                key: child.after(earlier.children[key]) if key in earlier.children else child
                for key, child in self.children.items()
            },
            dropped_children=earlier.dropped_children | self.dropped_children,
        )

    def tree(self) -> Iterator["Outcome"]:
        """Yield this outcome, and those of all the composites below it."""
        yield self
        for child in self.children.values():
            yield from child.tree()
