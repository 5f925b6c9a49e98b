"""What a family says about adopting its kinds. See docs/reference/extending/adopters.md."""

import dataclasses
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bp_crossplane.adopt.attributes import Attributes
from bp_crossplane.adopt.state import Instance
from bp_crossplane.manifests import Json, Level

if TYPE_CHECKING:
    from bp_crossplane.adopt.inventory import Inventory, Resource


class Ref(NamedTuple):
    """A resource, by its claim kind and its ID in the cloud."""

    kind: str
    id: str


class Link(NamedTuple):
    """A part's key among the composed resources, and the resource that it joins its parent to."""

    key: str
    other: Ref | None = None


class Found(NamedTuple):
    """A resource that a cloud's API lists, with the attributes that a state would have for it."""

    terraform_type: str
    # What the report calls it, such as `server web`.
    title: str
    attributes: Json
    # The controller that manages it, if that takes more than its attributes to tell.
    controller: str | None = None


@dataclasses.dataclass(frozen=True, eq=False)
class PartAdopter:
    """A Terraform type that becomes a part of another's claim, as a subnet is of its network."""

    terraform_type: str
    # The attribute with the parent's ID, or with a list of them.
    parent: str
    link: Callable[[Attributes], Link]
    # Adds the part to the claim's parameters, in place.
    add_to: Callable[[Json, Attributes], None]
    # Kind.group of its managed resource, or None if it is only a field of the parent's.
    managed_kind: str | None = None
    _: dataclasses.KW_ONLY
    # As in Adopter.
    read_back: Callable[[Attributes], Json] = lambda _values: {}
    # The parts of this type that the parent's own attributes list.
    inline: Callable[[Attributes], Iterable[Attributes]] = lambda _parent: ()
    # Whether a parent can have only one, so that a resource of this type outranks an inline one.
    single: bool = False
    # Why this one has to stay with OpenTofu, if it does.
    why_left: Callable[[Attributes], str | None] = lambda _values: None
    # Without a managed kind: the keys of the parts that the parent's `forProvider` lists.
    listed: Callable[[Json], Iterable[str]] = lambda _fields: ()
    # Or, if `forProvider` does not always have them, those that the claim's parameters list.
    stated: Callable[[Json], Iterable[str]] = lambda _parameters: ()
    # Which resources of its type it takes from the type's other adopter.
    when: Callable[[Attributes], bool] | None = None
    # The claim's parameter for it, if a workspace may have an older API that lacks it.
    optional_parameter: str | None = None


@dataclasses.dataclass(frozen=True, eq=False)
class Adopter:
    """A Terraform type that becomes a claim."""

    terraform_type: str
    claim_kind: str
    # Kind.group of the managed resource. Its table in kinds/ says what an import reads back.
    managed_kind: str
    # The claim's `spec.parameters`. Whatever is None or empty is left out.
    parameters: Callable[[Attributes], Json]
    _: dataclasses.KW_ONLY
    # In the order in which they are added to the parameters.
    parts: Sequence[PartAdopter] = ()
    # Reads an ID from the named attribute, in this type and in its parts.
    read_id: Callable[[Attributes, str], str | None] = Attributes.text
    # The attribute with the resource's name in its cloud.
    name_attribute: str = "name"
    # The attributes that an import would find otherwise than the state has them.
    read_back: Callable[[Attributes], Json] = lambda _values: {}
    # Adds to this kind's resources what only their parts, or the rest of the state, can tell.
    complete: "Callable[[Inventory, list[Resource]], None]" = lambda _inventory, _resources: None
    # The controller that made or manages this one, such as `the autoscaler`. It gets no claim.
    controller: Callable[[Attributes], str | None] = lambda _values: None
    # The attributes that no claim carries over, for the report to name if they are set.
    not_carried: Sequence[str] = ()
    # Further Terraform types that become this kind of claim, each with its managed kind.
    variants: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # Whether a workspace may lack the API, as one with its own copy of older sources does.
    optional: bool = False

    @property
    def managed_kinds(self) -> dict[str, str]:
        """Kind.group of the managed resource, by Terraform type."""
        return {self.terraform_type: self.managed_kind, **self.variants}

    @property
    def noun(self) -> str:
        """The kind in a sentence, such as `load balancer` or `SSH key`."""
        words = re.findall("[A-Z][a-z]+|[A-Z0-9]+(?![a-z])", self.managed_kind.partition(".")[0])
        return " ".join(word if word.isupper() else word.lower() for word in words)

    def ref_of(self, values: Attributes, name: str = "id") -> Ref:
        return Ref(self.claim_kind, values.need(name, self.read_id(values, name)))

    def parents_of(self, part: PartAdopter, values: Attributes) -> list[Ref]:
        named = values.values.get(part.parent)
        if not isinstance(named, list):
            return [self.ref_of(values, part.parent)]
        ids = (self.read_id(Attributes({part.parent: each}), part.parent) for each in named)
        return [Ref(self.claim_kind, each) for each in dict.fromkeys(ids) if each]


def policies_of_level(_kind: str, level: Level) -> Collection[str]:
    """Allow what the level promises: no write at Observe, and no deletion below Own."""
    writes = ("Create", "Update", "LateInitialize") if level.may_update else ()
    return ("Observe", *writes, *(("Delete", "*") if level.may_delete else ()))


@dataclasses.dataclass(frozen=True, eq=False)
class TerraformProvider:
    """What a family's `adopt` module calls PROVIDER."""

    # The last part of the provider's source address.
    name: str
    # In the order in which claims are written.
    adopters: Sequence[Adopter]
    _: dataclasses.KW_ONLY
    # The parts before the name that count as this provider. Empty means any.
    namespaces: Collection[str] = ()
    # The management policies that an adopted resource of a managed kind may have at a level.
    allowed_policies: Callable[[str, Level], Collection[str]] = policies_of_level
    # For `--label`: reads from the cloud's API what a label selector matches, and its parts.
    find: Callable[[str], Iterable[Found]] | None = None
    # By claim kind, for one that adopts through its parameters: the resources that they list.
    holders: Mapping[str, Callable[[Json], Iterable[Ref]]] = dataclasses.field(default_factory=dict)

    def manages(self, instance: Instance) -> bool:
        """Recognise the provider whichever registry or mirror it came from."""
        *path, name = instance.provider.lower().split("/")
        is_known = not (path and self.namespaces) or path[-1] in self.namespaces
        return is_known and name.partition(".")[0] == self.name
