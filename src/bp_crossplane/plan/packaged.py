"""A blueprint made of a packaged chart, so that a plan can start from what was published."""

import dataclasses
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from bp_crossplane.blueprint import CHART_NAME, Api, Blueprint, template_chart
from bp_crossplane.blueprint.model import FAMILY_LABEL
from bp_crossplane.errors import InputError
from bp_crossplane.kube import Kinds, derive_crds
from bp_crossplane.manifests import Document, Json, field, name_of, parse_documents, text_at

_SETTINGS = re.compile(r'(?m)^SETTINGS_JSON = ".*"$')


def packaged_blueprint(files: Mapping[str, str], current: Blueprint) -> Blueprint:
    """Take the APIs and values from a chart's files. Only `current` has tables and families."""
    if not {"Chart.yaml", "values.yaml", "packages.yaml"} <= files.keys():
        raise InputError(f"the base chart is not {CHART_NAME}; give a package of `bp build`")
    chart, values, packages = (
        parse_documents(files[name], name)[0].data
        for name in ("Chart.yaml", "values.yaml", "packages.yaml")
    )
    objects = _with_everything(files, values)
    kinds, apis = Kinds(), []
    for table in current.tables.values():
        kinds.add(table.to_kind())
    for xrd in (each for each in objects if each["kind"] == "CompositeResourceDefinition"):
        apis.append(_api(xrd, objects, current))
        for crd in derive_crds(xrd):
            kinds.add_crd(crd)
    return dataclasses.replace(
        current, chart=chart, default_values=values, packages=packages, apis=apis, kinds=kinds
    )


def _with_everything(files: Mapping[str, str], defaults: Json) -> list[Json]:
    """Have Helm render every API, since only the chart knows how it stores its scripts."""
    values: Json = {"cluster": {"name": "sovereign.example"}}
    values |= {
        key: {"enabled": True} for key in defaults if field(defaults, key, "enabled") is False
    }
    for family, switch in re.findall(r"(?m)^apis/(\w+)\.(\w+)/", "\n".join(files)):
        values.setdefault(family, {})[switch] = True
    with tempfile.TemporaryDirectory(prefix="bp-base-chart-") as scratch:
        folder = Path(scratch).resolve()
        for name, text in files.items():
            if not (path := (folder / name).resolve()).is_relative_to(folder):
                raise InputError(f"the base chart has a file at {name!r}, outside its own folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        return template_chart(folder, "apis", values)


def _api(xrd: Json, objects: list[Json], current: Blueprint) -> Api:
    group, kind = xrd["spec"]["group"], xrd["spec"]["names"]["kind"]
    compositions = {}
    for each in objects:
        if text_at(each, "spec", "compositeTypeRef", "kind") == kind:
            for step in each["spec"].get("pipeline", []):
                if script := text_at(step, "input", "script"):
                    step["input"]["script"] = _SETTINGS.sub('SETTINGS_JSON = "{}"', script)
            compositions[name_of(each)] = Document("the base chart", each)
    document = Document("the base chart", xrd)
    if known := current.api_of({"apiVersion": group, "kind": kind}):
        return Api(known.name, known.family, known.switch, document, compositions)
    label = text_at(xrd, "metadata", "labels", FAMILY_LABEL)
    family = next((key for key, it in current.families.items() if it.label == label), "offerings")
    return Api(name_of(xrd), family, None, document, compositions)
