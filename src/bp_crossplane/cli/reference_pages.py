"""The manual's pages on bp itself: its tasks, exit codes, hazards, rules and advice."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

from bp_crossplane.blueprint import Blueprint
from bp_crossplane.blueprint.advice import ADVICE, read_advice
from bp_crossplane.blueprint.reference import notice, page_text, row, table
from bp_crossplane.cli.failures import EXIT_CODES
from bp_crossplane.cli.frame import Command, collect_tasks
from bp_crossplane.cli.parsing import TaskParser
from bp_crossplane.manifests import Json, read_documents
from bp_crossplane.plan.model import ACCEPTABLE, HazardType
from bp_crossplane.status.claims import COMMON_ADVICE

_PACKAGE = Path(__file__).parents[1]
_FINDINGS = "findings.yaml"
_HAZARDS = "plan/hazards.yaml"


def bp_pages(blueprint: Blueprint) -> dict[str, str]:
    """Return the pages, by their path in the reference."""
    pages = {
        "commands": _commands(),
        "hazards": _hazards(),
        "rules": _rules(blueprint),
        "advice": _advice(blueprint),
    }
    return {f"bp/{name}.md": page_text(lines) for name, lines in pages.items()}


def described_rules(blueprint: Blueprint) -> dict[str, Json]:
    """Return what each rule finds, by topic: the common ones, then each family's."""
    files = [_PACKAGE / "fleet/rules" / _FINDINGS]
    files += [it.files[_FINDINGS] for it in blueprint.families.values() if _FINDINGS in it.files]
    documents = [document for file in files for document in read_documents(file)]
    return {topic: found for document in documents for topic, found in document.data.items()}


def _commands() -> Iterator[str]:
    tasks: dict[str, Command] = dict(sorted(collect_tasks().tasks.items()))
    yield from (notice("the tasks", "the task's help"), "", "# Commands", "")
    yield from ("Every task also takes `--help`, and `--debug` for the traceback of an error.", "")
    rows = [
        row(f"[`{name}`](#bp-{name})", _help(task).partition("\n")[0])
        for name, task in tasks.items()
    ]
    yield from table(("Task", "Does"), rows)
    yield from ("## Exit codes", "")
    rows = [row(str(code), f"{what[0].upper()}{what[1:]}") for code, what in EXIT_CODES.items()]
    yield from table(("Code", "Meaning"), rows)
    yield from ("A reader that leaves early, as `head` does, changes no exit code.", "")
    for name, task in tasks.items():
        yield from (f"## bp {name}", "", _help(task), "")
        if task.clone_only:
            yield from ("Only a clone's `./bp` has this task.", "")
        if rows := [
            row(f"`{it.usage}`", f"Required. {it.help}" if it.required else it.help)
            for it in TaskParser(name, task).described
        ]:
            yield from table(("Argument", "Meaning"), rows)


def _help(task: Command) -> str:
    return inspect.cleandoc(task.__doc__ or "")


def _hazards() -> Iterator[str]:
    [causes] = read_documents(_PACKAGE / _HAZARDS)
    yield from (notice("the source", _HAZARDS), "", "# Hazards", "")
    yield "[`bp plan`](plan.md) calls a change safe only if it has simulated it, or knows that it"
    yield "reaches no claim. Any other has a hazard, which says why it is one and gives the safe"
    yield from ("way. `--allow-destroy` accepts every type that `--allow` can.", "")
    rows = [
        row(
            f"`{hazard}`",
            _cell(causes.data[hazard]),
            f"`--allow {hazard}`" if hazard in ACCEPTABLE else "No flag",
        )
        for hazard in HazardType
    ]
    yield from table(("Hazard", "When", "Accepted by"), rows)


def _rules(blueprint: Blueprint) -> Iterator[str]:
    yield from (notice("the source", f"a {_FINDINGS}"), "", "# Rules", "")
    yield "Each finding of [`bp validate`](validate.md) has a rule, which `--format json` names."
    yield from ("An error gives exit code 1, and a warning does not.", "")
    for topic, found in described_rules(blueprint).items():
        rows = [
            row(f"`{rule}`", *(_cell(finds.get(level, "")) for level in ("error", "warning")))
            for rule, finds in found.items()
        ]
        yield from (f"## {topic}", "", *table(("Rule", "Error", "Warning"), rows))


def _advice(blueprint: Blueprint) -> Iterator[str]:
    yield from (notice("the source", f"a family's {ADVICE}"), "", "# Advice", "")
    yield "What [`bp status`](status.md) advises for each reason of the `Fulfilled` condition."
    yield from ("The first row that fits counts, and a family's own rows come first.", "")
    families = {family.name: read_advice(family) for family in blueprint.families.values()}
    for name, entries in (families | {"Every family": list(COMMON_ADVICE)}).items():
        if rows := [row(_codes(it.reasons), _codes(it.containing), it.do) for it in entries]:
            yield from (f"## {name}", "", *table(("Reason", "If the message has", "Do"), rows))


def _codes(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _cell(cases: str | list[str]) -> str:
    return cases if isinstance(cases, str) else "<br>".join(cases)
