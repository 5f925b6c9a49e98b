"""The chart: staged, templated by Helm, and packaged to the same bytes every time."""

import base64
import functools
import json
import os
import re
import tempfile
import textwrap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from bp_crossplane import tools
from bp_crossplane.blueprint.model import CHART_NAME, SUBCHART, Api, Blueprint
from bp_crossplane.blueprint.offerings import plan_clusters
from bp_crossplane.cache import kept, recalled
from bp_crossplane.errors import InputError
from bp_crossplane.manifests import Document, Json, dump, dump_all, parse_source

# Helm stores each file's time in the archive, and ignores SOURCE_DATE_EPOCH.
FIXED_TIME = 946_684_800
# Without a cluster Helm 3 assumes a version that is older than the chart allows.
KUBE_VERSION = "1.34.0"
KEEP = "helm.sh/resource-policy"
# Where a step's script stands in a Composition's YAML. templates/apis.yaml knows it too.
_SCRIPT_INDENT = " " * 10
_IN_SUBCHART = f"charts/{SUBCHART['name']}/"
# What Helm writes before each object. A pattern that starts with ^ would be far slower.
_SOURCE_LINES = re.compile(r"---(?<=\n---)\n# Source: [^/]+/(.*)\n")
_ACTION = re.compile(rb"\{\{(?!-? ?/\*).*?(?:\}\}|\Z)", re.DOTALL)
# Helm's functions that ask the clock or chance. What they give is never kept.
_UNREPEATABLE = re.compile(
    rb"(?<![\w.$])(?:now|ago|(?:date|htmlDate|duration|rand|gen)(?:[A-Z]\w*)?|shuffle|uuidv4"
    rb"|encryptAES|bcrypt|htpasswd)\b"
)


def chart_files(blueprint: Blueprint) -> dict[str, str]:
    """Return every file of the staged chart, by its path in the chart."""
    files = dict(blueprint.chart_texts)
    files["Chart.yaml"] = dump(blueprint.chart)
    files["packages.yaml"] = dump(blueprint.packages)
    files["offerings/clusters.yaml"] = dump(plan_clusters(blueprint.apis))
    # One entry of the cache is quicker to read than one for each object.
    contents = [_content_of(api) for api in blueprint.apis]
    xrds, compositions = recalled((__name__, contents), lambda: _api_files(blueprint.apis))
    files |= xrds
    # A workspace's own templates/apis.yaml may know nothing of the subchart.
    if SUBCHART not in (blueprint.chart.get("dependencies") or ()):
        return files | compositions
    # As Helm writes it when it packs the chart, so that a published chart compares equal.
    metadata = {"apiVersion": "v2", "name": SUBCHART["name"], "version": SUBCHART["version"]}
    compositions["Chart.yaml"] = dump(metadata)
    return files | {_IN_SUBCHART + name: text for name, text in compositions.items()}


def _content_of(api: Api) -> object:
    compositions = {name: each.data for name, each in api.compositions.items()}
    return api.name, api.family, api.switch, api.xrd.data, compositions, api.shared_text


def _api_files(apis: list[Api]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the XRDs' files, and those of the Compositions and of what their scripts share."""
    xrds, compositions = {}, dict[str, str]()
    for api in apis:
        place = "apis/" + ".".join(filter(None, (api.family, api.switch)))
        xrds[f"{place}/xrd-{api.name}.yaml"] = _as_staged(api.xrd.data)
        for name, composition in api.compositions.items():
            text = _without_shared_text(_as_staged(composition.data), api, compositions)
            compositions[f"{place}/composition-{name}.yaml"] = text
    return xrds, compositions


def write_chart(blueprint: Blueprint, folder: Path) -> None:
    """Stage the chart in an empty folder."""
    _write(_encoded(chart_files(blueprint)), folder)


def _write(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (FIXED_TIME, FIXED_TIME))


def _encoded(files: dict[str, str]) -> dict[str, bytes]:
    return {name: files[name].encode() for name in sorted(files)}


class Chart:
    """A chart's files. They go into `scratch` only if Helm must run, which the cache may spare."""

    def __init__(self, files: dict[str, bytes], scratch: Path) -> None:
        self.files, self._scratch = files, scratch

    @classmethod
    @contextmanager
    def of(cls, blueprint: Blueprint) -> Iterator[Self]:
        """A blueprint's chart, for as long as the block lasts."""
        with tempfile.TemporaryDirectory(prefix="bp-chart-") as scratch:
            yield cls(_encoded(chart_files(blueprint)), Path(scratch))

    @functools.cached_property
    def folder(self) -> Path:
        # Each worker process that needs it writes a copy of its own.
        folder = Path(tempfile.mkdtemp(dir=self._scratch)) / CHART_NAME
        _write(self.files, folder)
        return folder


@contextmanager
def staged_chart(blueprint: Blueprint) -> Iterator[Path]:
    """Stage the chart in a folder that lasts as long as the block."""
    with Chart.of(blueprint) as chart:
        yield chart.folder


def template_chart(chart: Chart | Path, stage: str, values: Json) -> list[Json]:
    """Have Helm render one stage. Helm's refusal of the chart or values is an InputError."""
    return [document.data for document in templated_documents(chart, stage, values)]


def templated_documents(chart: Chart | Path, stage: str, values: Json) -> list[Document]:
    """As `template_chart`, and each object's file is its template's path in the chart."""
    files = chart.files if isinstance(chart, Chart) else _read(chart)
    helm, run = tools.fingerprint("helm"), functools.partial(_helm_template, chart, stage, values)
    key = ("helm template", helm, files, stage, values)
    output = recalled(key, run, lambda: _is_repeatable(files, values)) if helm and files else run()
    parts = _SOURCE_LINES.split(f"\n{output}")
    named = zip(parts[1::2], parts[2::2], strict=True)
    return [document for file, text in named for document in parse_source(text, file)]


def _is_repeatable(files: dict[str, bytes], values: Json) -> bool:
    never_run = ("apis/", "shared/", _IN_SUBCHART)
    texts = [text for name, text in files.items() if not name.startswith(never_run)]
    actions = (it for text in (*texts, dump(values).encode()) for it in _ACTION.findall(text))
    return not any(map(_UNREPEATABLE.search, actions))


def _read(folder: Path) -> dict[str, bytes]:
    paths = {str(it.relative_to(folder)): it for it in folder.rglob("*") if it.is_file()}
    return {name: paths[name].read_bytes() for name in sorted(paths)}


def _helm_template(chart: Chart | Path, stage: str, values: Json) -> str:
    folder = chart.folder if isinstance(chart, Chart) else chart
    result = tools.run(
        "helm",
        *("template", f"{CHART_NAME}-{stage}", str(folder), "--values", "-"),
        *("--namespace", "crossplane-system", "--kube-version", KUBE_VERSION),
        stdin=dump(values | {"stage": stage}),
        check=False,
    )
    if result.returncode:
        raise InputError(f"Helm refuses stage {stage}: {' '.join(result.stderr.split())}")
    return result.stdout


def package_chart(chart: Path) -> bytes:
    """Have Helm pack a staged chart."""
    with tempfile.TemporaryDirectory(prefix="bp-package-") as scratch:
        tools.run("helm", "package", str(chart), "--destination", scratch)
        return next(Path(scratch).glob("*.tgz")).read_bytes()


@kept
def release_size(files: dict[str, str], objects: list[Json]) -> int:
    """Estimate the bytes of the Secret in which Helm keeps a release: the chart and its output."""
    own = sorted(name for name in files if not name.startswith("charts/"))  # not a subchart's
    stored = {name: base64.b64encode(files[name].encode()).decode() for name in own}
    record = json.dumps([stored, dump_all(objects)], ensure_ascii=False)
    return len(base64.b64encode(zlib.compress(record.encode(), level=9)))


def _without_shared_text(composition: str, api: Api, files: dict[str, str]) -> str:
    """Move the text that scripts share to files of its own. A template puts it back."""
    for path, text in api.shared_text.items():
        block = _indented(text)
        if block in composition and files.setdefault(path, block) == block:
            composition = composition.replace(block, f"{_SCRIPT_INDENT}# include {path}\n")
    return composition


@functools.lru_cache(maxsize=256)
def _indented(script: str) -> str:
    return textwrap.indent(script, _SCRIPT_INDENT, lambda line: line != "\n")


@kept
def _as_staged(obj: Json) -> str:
    """Forbid Helm to delete the object: removing an XRD removes its claims and what they made."""
    metadata = obj["metadata"]
    annotations = metadata.get("annotations", {}) | {KEEP: "keep"}
    labels = metadata.get("labels", {}) | {"app.kubernetes.io/part-of": CHART_NAME}
    return dump(obj | {"metadata": metadata | {"labels": labels, "annotations": annotations}})
