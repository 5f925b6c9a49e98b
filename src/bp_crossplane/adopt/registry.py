"""The adopters of a blueprint's families, each with its API."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator

from bp_crossplane.adopt.adopters import Adopter, PartAdopter, Ref, TerraformProvider
from bp_crossplane.adopt.state import Instance
from bp_crossplane.blueprint import Api, Blueprint, Family
from bp_crossplane.errors import BpError, InputError
from bp_crossplane.manifests import Json, Level, did_you_mean, field, text_at


@dataclasses.dataclass(frozen=True, eq=False)
class AdoptableKind:
    """An adopter, and what the blueprint has for it."""

    adopter: Adopter
    provider: TerraformProvider
    family: Family
    api: Api

    @property
    def api_version(self) -> str:
        versions = self.api.xrd.data["spec"]["versions"]
        return f"{self.api.group}/{next(v['name'] for v in versions if v['referenceable'])}"

    @property
    def default_config(self) -> str:
        """The ProviderConfig of a claim that names none."""
        ref = self._spec_field("providerConfigRef")
        return text_at(ref, "default", "name") or text_at(ref, "properties", "name", "default")

    @property
    def default_level(self) -> Level:
        """The level of an adopted claim that states none."""
        default = text_at(self._spec_field("management"), "default")
        return Level.of({"spec": {"management": default}}) or Level.OBSERVE

    @property
    def takes_claims(self) -> bool:
        """Whether its API has the fields that an adopted claim is written with."""
        return bool(self._spec_field("management") and self._spec_field("parameters"))

    def _spec_field(self, name: str) -> Json:
        return field(self.api.schema, "properties", "spec", "properties", name) or {}


class Registry:
    """Finds the adopter of a claim or of a Terraform type."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        # By claim kind, in the order in which claims are written.
        self.kinds: dict[str, AdoptableKind] = {}
        # By Terraform type: the kind whose claim it becomes, and its adopter if it is a part.
        self.types: dict[str, tuple[AdoptableKind, PartAdopter | None]] = {}
        # By claim kind, what reads the resources that a claim adopts through its parameters.
        self.holders: dict[str, Callable[[Json], Iterable[Ref]]] = {}
        # The adopters that take only some resources of a type, which `types` does not have.
        self._exceptions: list[tuple[AdoptableKind, PartAdopter]] = []
        self.tables = {
            f"{kind}.{api_version.rpartition('/')[0]}": table
            for (api_version, kind), table in blueprint.tables.items()
        }
        # By managed kind, the schemas of the fields that an import reads back.
        self.read_back: dict[str, Json] = {}
        for family in blueprint.families.values():
            if (module := family.module("adopt")) is None:
                continue
            provider = getattr(module, "PROVIDER", None)
            if not isinstance(provider, TerraformProvider):
                raise _fault(family, "must set PROVIDER to a TerraformProvider")
            self.holders |= provider.holders
            with self.locating_faults():
                # A fleet may have added a kind before the family had it.
                added = list(_added_adopters(family))
                own = [each for each in added if isinstance(each, Adopter)]
                taken = {name for it in own for name in (it.claim_kind, it.terraform_type)}
                for adopter in (*provider.adopters, *added):
                    if adopter not in added and _gives_way(adopter, taken):
                        continue
                    self._add(family, provider, adopter)

    def adopts(self, instance: Instance) -> bool:
        found = self.types.get(instance.type)
        return bool(found and found[0].provider.manages(instance))

    def adopter_of(self, instance: Instance) -> tuple[AdoptableKind, PartAdopter | None]:
        """Return the kind whose claim an instance becomes, and its adopter if it is a part."""
        for kind, part in self._exceptions:
            if (
                part.terraform_type == instance.type
                and part.when
                and part.when(instance.attributes)
            ):
                return kind, part
        return self.types[instance.type]

    def provider_of(self, instance: Instance) -> TerraformProvider | None:
        providers = (kind.provider for kind in self.kinds.values())
        return next((each for each in providers if each.manages(instance)), None)

    def kind_of(self, obj: Json) -> AdoptableKind | None:
        """Return the kind of a claim, or of a bare composite, which holds an ID as well."""
        api = self.blueprint.api_of(obj)
        kind = self.kinds.get(api.claim_kind or "") if api else None
        return kind if kind and kind.api is api else None

    def held_by(self, obj: Json) -> list[Ref]:
        """Return the resources that a claim adopts through its parameters, as a pool does."""
        api = self.blueprint.api_of(obj)
        read = self.holders.get(api.claim_kind or "") if api else None
        with self.locating_faults():
            return [ref for ref in read(obj) if ref.kind in self.kinds] if read else []

    @contextlib.contextmanager
    def locating_faults(self) -> Iterator[None]:
        """Report an exception in a family's code at its line, and not as a bug of ours."""
        try:
            yield
        except BpError:
            raise
        except Exception as error:
            faults = (family.modules.fault(error) for family in self.blueprint.families.values())
            raise next(filter(None, faults), error) from None

    def _add(self, family: Family, provider: TerraformProvider, adopter: Adopter) -> None:
        if not isinstance(adopter, Adopter):
            raise _fault(family, "must list only Adopter records")
        name = adopter.claim_kind
        own = {a.claim_kind: a for a in self.blueprint.apis if a.family == family.key}
        if name not in own and adopter.optional:
            return
        if name not in own:
            kinds = ", ".join(filter(None, own)) or "none"
            raise _fault(family, f"names the claim kind {name}, but the family's are: {kinds}")
        if name in self.kinds:
            raise _fault(family, f"is the second to adopt {name}; keep one adopter")
        spec = field(own[name].schema, "properties", "spec", "properties")
        known = (None, *(field(spec, "parameters", "properties") or ()))
        parts = [each for each in adopter.parts if each.optional_parameter in known]
        adopter = dataclasses.replace(adopter, parts=parts)
        kind = self.kinds[name] = AdoptableKind(adopter, provider, family, own[name])
        if not kind.takes_claims:
            raise _fault(family, f"adopts {name}; give that spec.management and spec.parameters")
        for terraform_type, managed_kind, part in (
            *((*pair, None) for pair in adopter.managed_kinds.items()),
            *((each.terraform_type, each.managed_kind, each) for each in adopter.parts),
        ):
            if part and part.when:
                self._exceptions.append((kind, part))
            elif terraform_type in self.types:
                raise _fault(family, f"is the second to adopt {terraform_type}; keep one")
            else:
                self.types[terraform_type] = (kind, part)
            if managed_kind:
                self.read_back[managed_kind] = self._readable(family, managed_kind)

    def _readable(self, family: Family, kind: str) -> Json:
        if (table := self.tables.get(kind)) is None:
            fix = did_you_mean(kind, self.tables, "write it as Kind.group, and add one")
            raise _fault(family, f"names {kind}, which has no kind table; {fix}")
        spec = field(table.to_kind().schema, "properties", "spec", "properties")
        unread = {name for name, facts in table.for_provider.items() if facts.write_only}
        fields = field(spec, "forProvider", "properties") or {}
        return {name: schema for name, schema in fields.items() if name not in unread}


def _added_adopters(family: Family) -> Iterator[Adopter]:
    """A fleet adds a kind to an installed family with one new file, and copies none."""
    for file in family.files:
        if named := re.fullmatch(r"adopt/(?!_)([\w-]+)\.py", file):
            yield from getattr(family.module(f"adopt.{named[1]}"), "ADOPTERS", ())


def _gives_way(adopter: object, taken: set[str]) -> bool:
    if not (isinstance(adopter, Adopter) and adopter.optional):
        return False
    return not taken.isdisjoint((adopter.claim_kind, adopter.terraform_type))


def _fault(family: Family, problem: str) -> InputError:
    return InputError(f"the adopt module of the family {family.name} {problem}")
