"""Each mistake in a definition gets one finding, on its line, that names it."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.manifests import FindingsError
from support.blueprint.offerings import (
    KEY,
    LANTERN,
    PLANS,
    SERVICE_ID,
    api_of,
    apis_in,
    entry_of,
    instance,
    lantern,
    run_instance,
    write_offering,
)

HERE = " # here"
COPY = "fromFieldPath: spec.parameters.a, toFieldPath: spec.forProvider.values.a"


def changed(old, new):
    assert old in LANTERN
    return LANTERN.replace(old, new + ("" if HERE in new else HERE), 1)


def after(line, added, deeper=0):
    """Add a line after the first that ends so, at the same depth or `deeper`."""
    whole = next(each for each in LANTERN.splitlines() if each.endswith(line))
    depth = len(whole) - len(whole.lstrip()) + deeper
    return changed(whole, f"{whole}\n{' ' * depth}{added}")


def patch(fields):
    return after("- fromFieldPath: metadata.annotations", f"- {{{fields}}}")


def into(path):
    return patch(f'fromFieldPath: spec.parameters.a, toFieldPath: "{path}"')


def transform(fields):
    return patch(f"{COPY}, transforms: [{{{fields}}}]")


def regexp(fields):
    return transform(f"type: string, string: {{type: Regexp, regexp: {{{fields}}}}}")


def match(fields):
    return transform(f"type: match, match: {{{fields}}}")


def service(line):
    return after("xrd: CompositeLanternInstance", line)


def credential(text):
    return service(f'credentials: {{a: ["{text}"]}}')


def binding(base, fields="xrd: CompositeLanternUser"):
    return service(f"binding: {{{fields}, resources: {{a: {{base: {{{base}}}}}}}}}")


def parameters(schema):
    nested = f"{{properties: {{spec: {{properties: {{parameters: {schema}}}}}}}}}"
    return after("referenceable: true", f"schema: {{openAPIV3Schema: {nested}}}")


def marked(text, line):
    return text.replace(HERE, "").replace(line, line + HERE, 1)


EXTRA = (
    "{base: {apiVersion: helm.crossplane.io/v1beta1, kind: Release, "
    "spec: {forProvider: {chart: {}, namespace: a}}}}"
)
NAMESPACE = "apiVersion: v1, kind: Namespace"
MISTAKES = {
    "no root": ("serviceDefinition: {}" + HERE, "shape", "write serviceDefinitions"),
    "root is a list": ("serviceDefinitions: []" + HERE, "shape", "not a map"),
    "empty service": ("serviceDefinitions:\n  a:" + HERE, "shape", "service is empty"),
    "short uuid": (changed(SERVICE_ID, SERVICE_ID[:-1]), "uuid", "not a UUID"),
    "numeric uuid": (changed(PLANS["small"], "12"), "uuid", "'12' is not a UUID"),
    "capital uuid": (changed(SERVICE_ID, SERVICE_ID.upper()), "uuid", f"write {SERVICE_ID}"),
    "uuid of a plan twice": (changed(PLANS["medium"], PLANS["small"]), "uuid", "also used at"),
    "uuid of the service": (changed(PLANS["small"], SERVICE_ID), "uuid", "lantern.yaml:6"),
    "metadata is text": (
        changed("{displayName: Small, memory: 1Gi, storageCapacity: 5Gi}", "'{\"a\": 1}'"),
        "shape",
        "is a string, not an object",
    ),
    "metadata is a list": (
        changed(
            'metadata:\n          displayName: Lantern\n          version: "4.2"', "metadata: []"
        ),
        "shape",
        "metadata is a list, not an object",
    ),
    "numeric tag": (changed("logs, search]", "logs, 010]"), "shape", "quote it"),
    "unknown key": (changed("cluster: east-1", "clutser: east-1"), "shape", "did you mean cluster"),
    "cluster": (changed("cluster: east-1", "cluster: East"), "shape", "lower-case"),
    "plan name": (changed("small:", "very small:"), "shape", "becomes a label"),
    "updatable": (changed('updatable: "true"', "updatable: maybe"), "shape", "'maybe'"),
    "not referenceable": (
        marked(changed("referenceable: true", "referenceable: false"), "versions:"),
        "shape",
        "exactly one",
    ),
    "readiness checks": (after("01_chart:", "readinessChecks: []", 2), "shape", "readinessChecks"),
    "eaten by Helm": (changed("For a team.", "a <no value>"), "text", "Helm deletes"),
    "rounded number": (after("fullnameOverride: lantern", "id: 9007199254740993"), "text", "2^53"),
    "declared key": (after("- password", "- token"), "connection", "connection key token"),
    "key of no Secret": (
        after("- fromConnectionSecretKey: port", "- fromConnectionSecretKey: token"),
        "connection",
        "toConnectionSecretKey: token",
    ),
    "detail with no name": (
        after("- fromConnectionSecretKey: port", "- value: a"),
        "connection",
        "has no name",
    ),
    "unknown kind": (changed("kind: Release", "kind: Chart"), "kind", "no schema for Chart"),
    "field of the base": (changed("rollbackLimit: 3", "rollbackLimt: 3"), "base", "rollbackLimit?"),
    "field of a plan": (
        after("heap 600mb", "wait: 'true'", -4),
        "base",
        "remove the quotes",
    ),
    "unquoted version": (
        changed('4.2.1, repository: "https://charts.example.com"}', "4.2}"),
        "base",
        "quote it",
    ),
    "resource of one plan": (
        changed(
            "5Gi}\n            resources:",
            f"5Gi}}\n            resources:\n              extra: {EXTRA}",
        ),
        "resource-key",
        "plan small has the Release extra and plan medium does not",
    ),
    "no such field": (into("spec.forProvider.valeus.a"), "field-path", "did you mean values?"),
    "same path": (
        patch("fromFieldPath: spec.parameters.a"),
        "field-path",
        "no field spec.parameters",
    ),
    "below a scalar": (into("spec.rollbackLimit.a"), "field-path", "of type integer"),
    "list as map": (into("spec.connectionDetails.name"), "field-path", "of type array"),
    "below a label": (into("metadata.labels.a.b"), "field-path", "no field metadata.labels.a.b"),
    "gap in a list": (into("spec.connectionDetails[5].name"), "field-path", "no item before [5]"),
    "idle wildcard": (into("spec.forProvider.set[*].name"), "field-path", "wildcard"),
    "through a value": (
        into("spec.forProvider.values.service.type.a"),
        "field-path",
        "needs a map",
    ),
    "release status": (into("status.failed"), "field-path", "cannot set"),
    "owner": (into("metadata.ownerReferences"), "field-path", "cannot set"),
    "malformed path": (into("spec..a"), "field-path", "character 5"),
    "unknown source": (
        patch("type: ToCompositeFieldPath, fromFieldPath: status.atProvider.ip"),
        "field-path",
        "no field status.atProvider.ip",
    ),
    "instance's labels": (
        patch("type: ToCompositeFieldPath, fromFieldPath: metadata.labels"),
        "field-path",
        "cannot set the instance's metadata.labels",
    ),
    "instance's conditions": (
        patch("type: ToCompositeFieldPath, fromFieldPath: status.conditions"),
        "field-path",
        "cannot set the instance's status.conditions",
    ),
    "patch type": (
        patch("type: FromEnvironmentFieldPath"),
        "unsupported",
        "FromEnvironmentFieldPath",
    ),
    "transform": (transform("type: sort, sort: {}"), "unsupported", "transform sort is not"),
    "no pattern": (match("patterns: []"), "shape", "patterns"),
    "no result": (match("patterns: [{literal: a}]"), "shape", "result is required"),
    "untyped regexp": (match("patterns: [{regexp: a, result: 1}]"), "patch", "type: regexp"),
    "pattern": (match("patterns: [{type: regexp, regexp: (, result: 1}]"), "patch", "not RE2"),
    "two fallbacks": (
        match("patterns: [{literal: a, result: 1}], fallbackTo: Input, fallbackValue: 2"),
        "patch",
        "only one",
    ),
    "unknown value": (credential("${instanse.id}"), "credentials", "did you mean instance.id?"),
    "unknown secret key": (credential("${instance.secret.token}"), "credentials", "key token"),
    "value of no parent": (credential("${parent.id}"), "credentials", "has no parent"),
    "value of no binding": (credential("${binding.password}"), "credentials", "has no binding"),
    "filter": (credential("${instance.id|upper}"), "credentials", "no filter 'upper'"),
    "open reference": (credential("${instance.id"), "credentials", "never closed"),
    "number in text": (credential(":${instance.secret.port|int}"), "credentials", "longer string"),
    "credentials as text": (service("credentials: a"), "shape", "not an object"),
    "unknown parent": (service("parent: lantern-k8"), "parent", "did you mean lantern-k8s?"),
    "its own parent": (service("parent: lantern-k8s"), "parent", "its own ancestor"),
    "empty binding": (service("binding: {xrd: A, resources: {}}"), "shape", "no resources"),
    "binding of the same kind": (
        binding(NAMESPACE, "xrd: CompositeLanternInstance"),
        "duplicate",
        "the kind",
    ),
    "field of a binding": (binding(f"{NAMESPACE}, spek: 1"), "base", "did you mean spec?"),
    "no namespace": (binding("apiVersion: v1, kind: ConfigMap"), "base", "metadata.namespace"),
    "a role": (
        binding("apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole"),
        "rights",
        "may not create a ClusterRole",
    ),
    "string type": (transform("type: string, string: {type: Shout}"), "shape", "Shout"),
    "math type": (transform("type: math, math: {type: Divide}"), "shape", "Divide"),
    "policy": (patch(f"{COPY}, policy: {{toFieldPath: Blend}}"), "shape", "Blend"),
    "no setting": (transform("type: math, math: {type: ClampMin}"), "patch", "needs clampMin"),
    "conversion": (transform("type: convert, convert: {toType: object}"), "patch", "format json"),
    "verb": (transform("type: string, string: {fmt: '%e'}"), "patch", "%e is not supported"),
    "two verbs": (transform("type: string, string: {fmt: '%s%s'}"), "patch", "takes 2 values"),
    "look-ahead": (regexp("match: '(?=a)'"), "patch", "not RE2"),
    "POSIX class": (regexp("match: '[[:alpha:]]'"), "patch", "not supported"),
    "group": (regexp("match: a, group: 1"), "patch", "no group 1"),
    "no patch set": (patch("type: PatchSet, patchSetName: a"), "patch", "no patch set a"),
    "set in a set": (
        after(
            "baseComposition:",
            "patchSets: [{name: a, patches: [{type: PatchSet, patchSetName: a}]}]",
            2,
        ),
        "patch",
        "cannot hold",
    ),
    "untyped": (parameters("{type: object, properties: {a: {}}}"), "schema", "has no type"),
    "keyword": (parameters("{type: object, requird: [a]}"), "shape", "did you mean required?"),
    "no items": (parameters("{type: array}"), "schema", "no items"),
    "default": (parameters("{type: object, default: {a: 1}}"), "schema", "default.a"),
}


@pytest.mark.parametrize(("text", "rule", "words"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake(text, rule, words):
    with pytest.raises(FindingsError) as raised:
        api_of(text)
    (finding,) = raised.value.findings
    assert finding.file.endswith("offerings/lantern.yaml")
    assert finding.line == text[: text.index(HERE)].count("\n") + 1
    assert finding.rule == f"offering-{rule}" and words in finding.message


def test_names_and_uuids_are_unique_across_files(tmp_path):
    write_offering(tmp_path, LANTERN, "a.yaml")
    with pytest.raises(FindingsError) as raised:
        apis_in(write_offering(tmp_path, LANTERN, "b.yaml"))
    found = raised.value.findings
    assert [each.message.split()[1] for each in found] == [
        "service",
        "UUID",
        "kind",
        "UUID",
        "UUID",
    ]
    assert all(each.file.endswith("b.yaml") and "a.yaml:" in each.message for each in found)


def test_a_release_needs_its_required_fields_and_a_secret_to_write_to():
    for dropped, words in ((2, "namespace is required"), (4, "name is required")):
        service = lantern()
        del entry_of(service)["patches"][dropped]
        with pytest.raises(FindingsError, match=words):
            api_of(service)
    del entry_of(service)["base"]["spec"]["writeConnectionSecretToRef"]
    with pytest.raises(FindingsError, match=r"give the Release a spec\.writeConnectionSecretToRef"):
        api_of(service)


def test_a_plan_that_drops_a_resource_is_refused_too():
    service = lantern()
    service["baseComposition"]["resources"]["second"] = copy.deepcopy(entry_of(service))
    service["plans"]["medium"]["resources"][KEY] = None
    with pytest.raises(FindingsError, match=f"has the Release {KEY} and plan medium does not"):
        api_of(service)


def places(value, path=()):
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step)
            yield from places(item, (*path, step))


@settings(max_examples=80)
@given(
    st.sampled_from(list(places(lantern()))),
    st.sampled_from([None, "", "a", 1, True, [], [None], {}, {"a": None}]),
)
def test_any_wrong_value_anywhere_is_a_finding_or_runs(path, value):
    holder = service = lantern()
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    try:
        api = api_of(service)
    except FindingsError as error:
        lines = [finding.line for finding in error.findings]
    else:
        lines = [api.xrd.line()]
        assert run_instance(api, instance()).condition()["type"] == "Fulfilled"
    assert min(lines) > 1
