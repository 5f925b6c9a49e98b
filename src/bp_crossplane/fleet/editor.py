"""The schemas with which an editor completes and checks claims, inputs and offerings.

They are for yaml-language-server, which gives a file every schema whose pattern it matches.
"""

import json
from pathlib import Path
from typing import Any

from bp_crossplane.blueprint import Blueprint, load_blueprint
from bp_crossplane.blueprint.offerings.file_schema import file_schema
from bp_crossplane.fleet.inputs import PROVIDER
from bp_crossplane.manifests import Json, as_saved
from bp_crossplane.workspace import Workspace, write_files

SCHEMAS = ".schemas"

_HEADER = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "$comment": "Written by bp. `bp init --update` writes it anew.",
}
_PATTERNS = {
    "claims": ["clusters/**/*.yaml", "clusters/**/*.yml"],
    "inputs": ["clusters/*/infrastructure/resource-plane/crossplane/inputs.yaml"],
    "offerings": [f"platform/crossplane/offerings/*.{suffix}" for suffix in ("yaml", "yml")],
}


def editor_settings(prefix: str) -> dict[str, str]:
    """VS Code's files, by their paths from the top of a repository with the fleet in `prefix`."""
    schemas = {
        f"./{prefix}{_file_of(name)}": [prefix + pattern for pattern in patterns]
        for name, patterns in _PATTERNS.items()
    }
    return {
        ".vscode/settings.json": _text({"yaml.schemas": schemas}),
        ".vscode/extensions.json": _text({"recommendations": ["redhat.vscode-yaml"]}),
    }


def schema_files(workspace: Workspace, blueprint: Blueprint) -> dict[Path, str]:
    schemas = {
        "claims": _claims(blueprint),
        "inputs": _inputs(blueprint),
        "offerings": file_schema(workspace),
    }
    return {workspace.inside(_file_of(name)): _text(_HEADER | it) for name, it in schemas.items()}


def update_schemas(workspace: Workspace) -> list[Path]:
    """Write anew those schemas that the fleet has from bp, and return what changed."""
    paths = (workspace.root / _file_of(name) for name in _PATTERNS)
    ours = [it for it in paths if it.is_file() and _HEADER["$comment"].encode() in it.read_bytes()]
    if not ours:
        return []
    files = schema_files(workspace, load_blueprint(workspace))
    with workspace.lock():
        return write_files({path: as_saved(path, files[path]) for path in ours})


def _claims(blueprint: Blueprint) -> Json:
    """One schema for any manifest. An object of a kind that is not ours passes."""
    kinds = [
        kind
        for kind in blueprint.kinds
        if (api := blueprint.api_of({"apiVersion": kind.api_version, "kind": kind.kind}))
        and api.kind == kind.kind
    ]
    return {
        "title": "Claims",
        # An editor offers examples, and does not insist on them.
        "properties": {
            "apiVersion": {"examples": sorted({kind.api_version for kind in kinds})},
            "kind": {"examples": sorted({kind.kind for kind in kinds})},
        },
        "allOf": [_for_kind(it.api_version, it.kind, it.json_schema()) for it in kinds],
    }


def _inputs(blueprint: Blueprint) -> Json:
    provider = json.loads(json.dumps(PROVIDER.json_schema()))
    inputs = provider["properties"]["spec"]["properties"]["defaultValues"]["properties"]
    # A sovereign states only what differs from the chart's defaults.
    values = _all_optional(blueprint.values_schema)
    definitions = values.pop("definitions", {})
    inputs["values"] = _embedded(values)
    inputs["cloud"] |= {"examples": sorted(blueprint.clouds)}
    condition = _for_kind(PROVIDER.api_version, PROVIDER.kind, provider)
    return {"title": "A sovereign's inputs", "definitions": definitions} | condition


def _for_kind(api_version: str, kind: str, schema: Json) -> Json:
    header = {"apiVersion": {"const": api_version}, "kind": {"const": kind}}
    condition = {"type": "object", "required": list(header), "properties": header}
    return {"if": condition, "then": _embedded(schema)}


def _embedded(schema: Json) -> Json:
    return {keyword: value for keyword, value in schema.items() if keyword != "$schema"}


def _all_optional(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_all_optional, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        keyword: value if keyword == "if" else _all_optional(value)
        for keyword, value in schema.items()
        if not (keyword == "required" and isinstance(value, list))
    }


def _file_of(name: str) -> str:
    return f"{SCHEMAS}/{name}.json"


def _text(value: Json) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
