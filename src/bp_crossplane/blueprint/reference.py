"""The API reference, written from the XRDs."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bp_crossplane.blueprint.model import Api, Blueprint
from bp_crossplane.blueprint.offerings import FAMILY as OFFERINGS
from bp_crossplane.manifests import Json

_WRITTEN = re.compile(rb"<!-- Written from [\w ]+ by `\./bp reference`")
_RULES = "x-kubernetes-validations"
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "maxItems": "up to {} items",
    "maxProperties": "up to {} keys",
}


def reference_pages(blueprint: Blueprint) -> dict[str, str]:
    """Return a Markdown page for each API but the offerings, and an index, by file name."""
    apis = [api for api in blueprint.apis if api.family != OFFERINGS]
    rows = [
        row(f"[{api.kind}]({api.name}.md)", _switches(api), _summary(api.schema)) for api in apis
    ]
    index = [notice(), "", "# API reference", "", *table(("Claim", "Needs", "Purpose"), rows)]
    pages = {"README.md": index} | {f"{api.name}.md": list(_page(api)) for api in apis}
    return {name: page_text(lines) for name, lines in pages.items()}


def is_written_by_bp(path: Path) -> bool:
    """Tell whether a file is a page of the reference, and so may be replaced or removed."""
    return path.is_file() and bool(_WRITTEN.match(path.read_bytes()))


def _page(api: Api) -> Iterator[str]:
    spec, status = (api.schema.get("properties", {}).get(name, {}) for name in ("spec", "status"))
    yield from (notice(), "", f"# {api.kind}", "", api.schema.get("description", ""), "")
    yield f"API version `{api.group}/{api.version['name']}`, composite `{api.composite_kind}`."
    yield from (f"The chart installs it with {_switches(api)}.", "", "## Spec", "")
    fields = list(_fields(spec, ""))
    rows = [
        row(f"`{path}`", _type(field), _notes(field, required), field.get("description", ""))
        for path, field, required in fields
    ]
    yield from table(("Field", "Type", "Notes", "Meaning"), rows)
    if rules := [
        each for path, field, _ in [("", spec, True), *fields] for each in _rules(path, field)
    ]:
        yield from ("## Rules", "", *table(("Field", "Refused with"), rules))
    rows = [
        row(f"`{path}`", _type(field), field.get("description", ""))
        for path, field, _ in _fields(status, "")
    ]
    yield from ("## Status", "", *table(("Field", "Type", "Meaning"), rows))


def _fields(schema: Json, prefix: str) -> Iterator[tuple[str, Json, bool]]:
    required = schema.get("required", [])
    for name, field in schema.get("properties", {}).items():
        yield prefix + name, field, name in required
        yield from _fields(field, f"{prefix}{name}.")
        yield from _fields(field.get("items", {}), f"{prefix}{name}[].")


def _rules(path: str, field: Json) -> Iterator[str]:
    for place, schema in ((path, field), (f"{path}[]", field.get("items", {}))):
        for rule in schema.get(_RULES, []):
            if not _is_immutability(rule):
                name = (place + rule.get("fieldPath", "")).lstrip(".") or "spec"
                yield row(f"`{name}`", rule.get("message") or f"`{rule['rule']}`")


def _is_immutability(rule: Json) -> bool:
    return bool(rule["rule"] == "self == oldSelf")


def _type(field: Json) -> str:
    if field.get("type") == "array":
        return f"list of {_type(field.get('items', {}))}"
    if isinstance(field.get("additionalProperties"), dict):
        return f"map of {_type(field['additionalProperties'])}"
    return str(field.get("type", "any"))


def _notes(field: Json, required: bool) -> str:
    notes = ["required"] if required else []
    if any(map(_is_immutability, field.get(_RULES, []))):
        notes.append("immutable")
    if "default" in field:
        notes.append(f"default `{json.dumps(field['default'])}`")
    if "enum" in field:
        notes.append("one of " + ", ".join(f"`{value}`" for value in field["enum"]))
    notes += [words.format(field[bound]) for bound, words in _BOUNDS.items() if bound in field]
    return "; ".join(notes)


def _switches(api: Api) -> str:
    return " and ".join(f"`{api.family}.{name}`" for name in ("enabled", api.switch) if name)


def _summary(schema: Json) -> str:
    return str(schema.get("description", "")).partition(". ")[0].rstrip(".") + "."


def notice(source: str = "the XRDs", to_edit: str = "the XRD") -> str:
    """Return the first line of a page, by which `is_written_by_bp` knows it."""
    return f"<!-- Written from {source} by `./bp reference`. Edit {to_edit}, not this page. -->"


def page_text(lines: Iterable[str]) -> str:
    return "\n".join(lines).rstrip() + "\n"


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def table(header: tuple[str, ...], rows: list[str]) -> list[str]:
    return [row(*header), row(*["---"] * len(header)), *rows, ""]
