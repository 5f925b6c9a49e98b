"""Which ProviderConfig a claim gets. Each alias of a provider stands for one project's token."""

from collections import defaultdict
from collections.abc import Mapping

from bp_crossplane.adopt.claims import provider_config_name
from bp_crossplane.adopt.inventory import Resource
from bp_crossplane.adopt.registry import Registry
from bp_crossplane.adopt.state import Instance
from bp_crossplane.errors import InputError


class ProviderConfigs:
    """`chosen` names ProviderConfigs by ALIAS, or by PROVIDER.ALIAS."""

    def __init__(
        self, registry: Registry, instances: list[Instance], chosen: Mapping[str, str]
    ) -> None:
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for instance in instances:
            if (provider := registry.provider_of(instance)) and not instance.is_data:
                self._aliases[provider.name].add(instance.alias or "default")
        self._chosen = {self._resolve(given): name for given, name in chosen.items()}

    def of(self, resource: Resource) -> str:
        provider, alias = resource.kind.provider.name, resource.instances[0].alias
        if name := self._chosen.get((provider, alias or "default")):
            return name
        if alias and len(self._aliases[provider]) > 1:
            return provider_config_name(provider, alias)
        return resource.kind.default_config

    def _resolve(self, given: str) -> tuple[str, str]:
        known = sorted((name, alias) for name, all_ in self._aliases.items() for alias in all_)
        found = [each for each in known if given in (each[1], ".".join(each))]
        if len(found) > 1:
            choices = ", ".join(map(".".join, found))
            raise InputError(f"several providers have the alias {given!r}; name one of {choices}")
        if not found:
            providers = " or ".join(sorted(self._aliases)) or "adoptable"
            aliases = ", ".join(sorted({alias for _, alias in known})) or "none"
            raise InputError(
                f"the state has no {providers} provider with the alias {given!r}; it has: {aliases}"
            )
        return found[0]
