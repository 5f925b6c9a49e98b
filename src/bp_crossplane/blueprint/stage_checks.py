"""A template that waits for a stage that never comes renders nothing, and Helm does not say so."""

import re
from collections.abc import Collection, Iterator

from bp_crossplane.blueprint.model import STAGES, Blueprint
from bp_crossplane.blueprint.values import advice
from bp_crossplane.manifests import Finding, nearest
from bp_crossplane.workspace import Workspace

_ACTION = re.compile(r"\{\{(?!-?\s*/\*)(.*?)\}\}", re.DOTALL)
_TEXT = re.compile(r'["`]([^"`]*)["`]')
_VALUE = re.compile(r"\.Values\.(\w+)(?![\w.])")
_ALIAS = re.compile(r"(\$\w+)\s*:?=\s*[$\w.]*\.Values\.stage\s*-?\}\}")
# The operands of one `eq`, `ne` or `has`, with what is piped into it.
_COMPARISON = re.compile(r"(?:\S+\s*\|\s*)?\b(?:eq|ne|has)\s(?:[^()|]|\(list\s)+")


def misspelt_stages(workspace: Workspace, blueprint: Blueprint) -> Iterator[Finding]:
    for name, path in blueprint.chart_origins.items():
        if name.startswith(("templates/", "notes/")):
            for line, message in stage_faults(workspace.read_text(path), blueprint.default_values):
                yield Finding(workspace.display(path), line, "error", "chart", message)


def stage_faults(template: str, values: Collection[str]) -> Iterator[tuple[int, str]]:
    """Yield the line and the fault of each comparison with the stage that is always false."""
    aliases = set(_ALIAS.findall(template))
    for action in _ACTION.finditer(template):
        for comparison in _COMPARISON.finditer(template, *action.span(1)):
            line = template.count("\n", 0, comparison.start()) + 1
            names, texts = _VALUE.findall(comparison[0]), _TEXT.findall(comparison[0])
            if "stage" in names or aliases.intersection(comparison[0].split()):
                for text in (each for each in texts if each not in STAGES):
                    yield line, f"the chart has no stage {text}; {advice(text, STAGES)}"
            for name in (each for each in names if each not in values):
                if nearest(name, ["stage"]) or any(each in STAGES for each in texts):
                    yield line, f"the chart has no value {name}; write stage"
