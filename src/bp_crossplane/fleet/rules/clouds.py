"""A sovereign's inputs have what each cloud that it switches on asks for."""

from collections.abc import Iterator

from bp_crossplane.fleet.resourceset import INPUTS
from bp_crossplane.fleet.rules.scope import Scope
from bp_crossplane.manifests import Finding, field, format_path, leaves


def clouds_are_set_up(scope: Scope) -> Iterator[Finding]:
    provider, inputs = scope.sovereign.input_provider, scope.sovereign.inputs
    for name, family in scope.blueprint.clouds.items():
        values = field(scope.values, family.key)
        if not (provider and family.cloud and field(values, "enabled")):
            continue
        given = dict(leaves(values))
        blank = [
            format_path(path)
            for path, _ in leaves(family.cloud.values)
            # With `create: false` beside it, the sovereign brings its own object.
            if given.get(path) == "" and given.get((*path[:-1], "create")) is not False
        ]
        if blank:
            message = f"the providers of {name} cannot log in; fill in {', '.join(blank)}"
            yield provider.finding((*INPUTS, "values", family.key), "cloud", message, "warning")
        for section, settings in family.cloud.crossplane_values.items():
            for key, wanted in settings.items():
                if field(inputs, "crossplaneValues", section, key) is None:
                    message = (
                        f"{name} needs Crossplane installed with {section}.{key}: {wanted}; add "
                        "that to crossplaneValues"
                    )
                    yield provider.finding(
                        (*INPUTS, "crossplaneValues"), "cloud", message, "warning"
                    )
