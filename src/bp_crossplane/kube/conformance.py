"""Strict schema validation of many objects at once, by kubeconform or the built-in validator."""

import dataclasses
import functools
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import jsonschema_rs

from bp_crossplane import tools
from bp_crossplane.cache import recalled
from bp_crossplane.errors import ToolError
from bp_crossplane.kube.kinds import Kind, Kinds
from bp_crossplane.kube.violations import Violation, field_name
from bp_crossplane.manifests import FieldPath, Json, dump

_SCHEMA_LOCATION = "schemas/{{.Group}}_{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

_Sample = tuple[Kind, Json]
# By a refused sample's index, the places in it that the validator objects to.
_Refusals = dict[int, list[FieldPath]]


@dataclasses.dataclass(frozen=True)
class Conformance:
    """The engine that ran, and the violations of each refused object by its index."""

    engine: Literal["kubeconform", "built-in"]
    violations: dict[int, list[Violation]]


def conform(
    objects: Sequence[Json], kinds: Kinds, *, demand_kubeconform: bool = False, keep: bool = False
) -> Conformance:
    """Check objects against their kinds' JSON Schemas. A kind without a schema is a violation.

    With `keep`, the cache keeps kubeconform's answer for these very objects, schemas and program.
    """
    program = tools.require("kubeconform") if demand_kubeconform else tools.find("kubeconform")
    violations: dict[int, list[Violation]] = {}
    schemas: dict[Kind, Json] = {}
    alike: dict[tuple[Kind, object], list[int]] = {}
    for index, obj in enumerate(objects):
        kind = kinds.get(obj.get("apiVersion", ""), obj.get("kind", ""))
        if kind is None:
            violations[index] = [_no_schema(obj, kinds)]
            continue
        if kind not in schemas:
            schemas[kind] = kind.json_schema()
        alike.setdefault((kind, kind.shape(obj)), []).append(index)
    groups = list(alike.values())
    samples = [(kind, objects[group[0]]) for (kind, _), group in alike.items()]
    validate = (_kept_kubeconform if keep else _kubeconform) if program else _built_in
    for sample, places in validate(samples, schemas).items() if samples else ():
        for index in groups[sample]:
            violations[index] = _explain(samples[sample][0], objects[index], places)
    return Conformance("kubeconform" if program else "built-in", dict(sorted(violations.items())))


def _built_in(samples: list[_Sample], schemas: dict[Kind, Json]) -> _Refusals:
    try:
        validators = {kind: jsonschema_rs.Draft7Validator(each) for kind, each in schemas.items()}
    except ValueError as error:
        problem = str(error).partition("\n")[0]
        raise ToolError(f"the built-in validator cannot use a schema: {problem}") from error
    return {
        index: [tuple(error.instance_path) for error in validators[kind].iter_errors(obj)]
        for index, (kind, obj) in enumerate(samples)
        if not validators[kind].is_valid(obj)
    }


def _kept_kubeconform(samples: list[_Sample], schemas: dict[Kind, Json]) -> _Refusals:
    run = functools.partial(_kubeconform, samples, schemas)
    program = tools.fingerprint("kubeconform")
    given = [(schemas[kind], obj) for kind, obj in samples]
    return recalled((__name__, program, given), run) if program else run()


def _kubeconform(samples: list[_Sample], schemas: dict[Kind, Json]) -> _Refusals:
    with tempfile.TemporaryDirectory(prefix="bp-conform-") as name:
        folder = Path(name)
        _write_inputs(folder, samples, schemas)
        flags = ("-strict", "-summary", "-output", "json", "-schema-location", _SCHEMA_LOCATION)
        env = {"GOGC": "400"}  # It ends too soon for collecting garbage to pay.
        result = tools.run("kubeconform", *flags, "objects", cwd=folder, env=env, check=False)
    try:
        report = json.loads(result.stdout)
        summary, refused = report["summary"], report["resources"]
    except (ValueError, KeyError, TypeError) as error:
        raise ToolError(f"kubeconform gave no report: {result.stderr.strip()}") from error
    if summary["valid"] + summary["invalid"] != len(samples):
        failures = (each["msg"] for each in refused if each["status"] != "statusInvalid")
        raise ToolError(f"kubeconform did not check every object: {next(failures, summary)}")
    refusals = {}
    for each in refused:
        index = int(Path(each["filename"]).stem)
        pointers = [error["path"] for error in each.get("validationErrors") or [{"path": ""}]]
        refusals[index] = [_path(pointer) for pointer in pointers]
    return refusals


def _write_inputs(folder: Path, samples: list[_Sample], schemas: dict[Kind, Json]) -> None:
    (folder / "schemas").mkdir()
    (folder / "objects").mkdir()
    for kind, schema in schemas.items():
        # For the core group, kubeconform takes the version as the group too.
        group, version = kind.api_version.partition("/")[0], kind.api_version.rpartition("/")[2]
        file = folder / "schemas" / f"{group}_{kind.kind.lower()}_{version}.json"
        file.write_text(json.dumps(schema), encoding="utf-8")
    # A file each, because the report identifies an object by little else.
    for index, (_, obj) in enumerate(samples):
        (folder / "objects" / f"{index}.yaml").write_text(dump(obj), encoding="utf-8")


def _path(pointer: str) -> FieldPath:
    steps = (step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:])
    return tuple(int(step) if step.isascii() and step.isdigit() else step for step in steps)


def _explain(kind: Kind, obj: Json, places: list[FieldPath]) -> list[Violation]:
    """The engines' own messages quote values and give no fix, so admission words the refusal."""
    fix = "remove it if it is empty, or else correct its value"
    return kind.check_schema(obj) or [
        Violation(
            path, "schema", f"{field_name(path)} does not fit the schema of {kind.kind}; {fix}"
        )
        for path in sorted(set(places), key=str)
    ]


def _no_schema(obj: Json, kinds: Kinds) -> Violation:
    api_version, kind = obj.get("apiVersion"), obj.get("kind")
    if not isinstance(api_version, str) or not isinstance(kind, str):
        return Violation((), "unknown-kind", "the object needs an apiVersion and a kind; add them")
    meant = kinds.suggest(api_version, kind)
    fix = f"did you mean {meant}?" if meant else "give its CRD with --crds"
    return Violation(("kind",), "unknown-kind", f"no schema for {api_version} {kind}; {fix}")
