"""How a plan is printed. Text and Markdown show one outline."""

import json
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from bp_crossplane.cli.output import Colour, count, paint
from bp_crossplane.manifests import escape_controls, escape_markdown, some
from bp_crossplane.plan import DRIFT_NOTICE, Action, Change, Described, FieldChange, Group, Plan

_LOOKS: dict[Action, tuple[str, str, Colour]] = {
    "created": ("+", "created", "green"),
    "adopted": ("<", "adopted", "cyan"),
    "changed": ("~", "changed", "yellow"),
    "destroyed": ("-", "destroyed", "red"),
    "let-go": (">", "let go", "cyan"),
    "removed": ("-", "removed", "yellow"),
    "affected": ("*", "affected", "yellow"),
    "no-effect": ("=", "no effect", "dim"),
    "refused": ("!", "refused", "red"),
}
_MOST_NAMED, _SAMPLE = 12, 3
_LONGEST_VALUE = 300
# GitHub drops a job summary of more than 1 MiB.
_MARKDOWN_BYTES = 900_000


class _Line(NamedTuple):
    """At depth 0, a heading. `lead` is coloured or bold, and `text` follows it."""

    depth: int
    lead: str
    text: str = ""
    colour: Colour = "bold"
    sign: str = ""


def format_plan(plan: Plan, format: str) -> str:
    if format == "json":
        return json.dumps(plan.to_json(), indent=2, ensure_ascii=False)
    merged = ", which has moved on, so as the merge would be" if plan.is_merged else ""
    opening = f"Against {plan.base} ({plan.commit[:7]}){merged}. {DRIFT_NOTICE}"
    layout = _as_markdown if format == "markdown" else _as_text
    return "\n".join(layout(opening, _outline(plan), plan))


def _as_text(opening: str, outline: Iterator[_Line], plan: Plan) -> Iterator[str]:
    yield escape_controls(opening)
    for line in outline:
        lead = f"{line.sign} {line.lead}" if line.sign else line.lead
        indent = "  " * line.depth or "\n"
        yield (
            indent
            + (paint(escape_controls(lead), line.colour) if lead else "")
            + escape_controls(line.text)
        )
    yield "\n" + paint(_count_line(plan), "red" if plan.exit_code else "bold")


def _as_markdown(opening: str, outline: Iterator[_Line], plan: Plan) -> Iterator[str]:
    yield f"## bp plan\n\n{escape_markdown(opening)}"
    size = 0
    for line in outline:
        lead, text = escape_markdown(line.lead), escape_markdown(line.text)
        item = f"**{lead}**{text}" if lead else re.sub(r"^([-+])", r"\\\1", text)
        shown = f"{'  ' * (line.depth - 1)}- {item}" if line.depth else f"\n### {lead}{text}\n"
        if (size := size + len(shown.encode()) + 1) > _MARKDOWN_BYTES:
            yield "\nThe rest is left out; `--format json` has all of it."
            break
        yield shown
    yield f"\n**{escape_markdown(_count_line(plan))}**"


def _outline(plan: Plan) -> Iterator[_Line]:
    for sovereign in plan.failed:
        yield _Line(0, sovereign.name, " fails to render, so its changes are not known", "red")
        yield from (_Line(1, "", str(finding)) for finding in sovereign.findings)
        if any(finding.file.startswith(f"{plan.base}:") for finding in sovereign.findings):
            yield _Line(1, "", "The base is at fault; plan against one that validates.")
    if plan.blueprint:
        yield _Line(0, "Blueprint")
        for change in plan.blueprint:
            yield _title(change, 1)
            yield from _details(plan, change, 2)
        yield from (_Line(1, "breaks", f" {each}", "red", "!") for each in plan.breaks)
    for names, groups in plan.sections().items():
        many = f"{count(len(names), 'sovereign')} alike"
        yield _Line(0, names[0]) if len(names) == 1 else _Line(0, many, f": {_some(names)}")
        yield from _section(plan, groups)


def _section(plan: Plan, groups: list[Group]) -> Iterator[_Line]:
    """Put changes below their claims. One that says what the next does leaves it to that one."""
    by_claims: dict[tuple[str, ...], list[Group]] = {}
    for group in groups:
        by_claims.setdefault(tuple(group.claims), []).append(group)
    for claims, members in by_claims.items():
        if claims:
            kind = claims[0].partition(" ")[0]
            names = _some([claim.partition(" ")[2] for claim in claims])
            yield _Line(1, "", f"{kind} {names}")
        depth = 2 if claims else 1
        for group, following in zip(members, [*members[1:], None], strict=True):
            change = group.change
            yield _title(change, depth, group.size if len(claims) > 1 else 1)
            is_repeated = following is not None and following.change.hazards == change.hazards
            yield from _details(plan, change, depth + 1, with_hazards=not is_repeated)


def _title(change: Change, depth: int, times: int = 1) -> _Line:
    sign, word, colour = _LOOKS[change.action]
    what = "the claim" if change.claim and not change.name else f"{change.kind} {change.name}"
    extras = [f"ID {change.id}"] if change.id else [f"{times:,} times"] if times > 1 else []
    return _Line(depth, word, f" {what.strip()}" + "".join(f" ({e})" for e in extras), colour, sign)


def _details(
    plan: Plan, change: Change, depth: int, *, with_hazards: bool = True
) -> Iterator[_Line]:
    yield from (
        _Line(depth, "", _field(each, is_new=change.action == "created")) for each in change.fields
    )
    yield from (_Line(depth, "", note) for note in change.notes)
    if change.source and with_hazards:
        yield _Line(depth, "", f"At {change.source}")
    for hazard in change.hazards if with_hazards else ():
        if plan.accepts(hazard):
            yield _Line(depth, "Accepted:", f" {hazard.why}.", "yellow")
            continue
        yield _Line(depth, "Unsafe:", f" {hazard.why}.", "red")
        if len(hazard.safe_way) == 1:
            yield _Line(depth, "Safe way:", f" {hazard.safe_way[0]}")
            continue
        yield _Line(depth, "Safe way, a commit each:")
        for number, step in enumerate(hazard.safe_way, 1):
            yield _Line(depth + 1, "", f"({number}) {step}")


def _field(change: FieldChange, *, is_new: bool) -> str:
    def as_json(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(as_json, value))}]"
        if isinstance(value, dict):
            pairs = (f"{as_json(name)}: {as_json(item)}" for name, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        return value if isinstance(value, Described) else json.dumps(value, ensure_ascii=False)

    def shown(value: object) -> str:
        text = "(not set)" if value is None else as_json(value)
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."

    if change.sensitive:
        return f"{change.field}: {'' if is_new else 'changed '}(sensitive)"
    if is_new:
        return f"{change.field}: {shown(change.new)}"
    return f"{change.field}: {shown(change.old)} -> {shown(change.new)}"


def _some(names: Collection[str]) -> str:
    return some(names, _MOST_NAMED if len(names) <= _MOST_NAMED else _SAMPLE)


def _count_line(plan: Plan) -> str:
    words = {action: look[1] for action, look in _LOOKS.items()} | {"no-effect": "with no effect"}
    counts = [f"{number:,} {words[action]}" for action, number in plan.counts.items() if number]
    moved = len(plan.sovereigns) - len(plan.failed)
    nothing = "no changes known" if plan.failed else "no changes"
    line = f"Plan: {', '.join(counts) or nothing}"
    line += f" in {count(moved, 'sovereign')}." if moved else "."
    if plan.failed:
        line += f" {count(len(plan.failed), 'sovereign')} failed to render."
    if plan.is_unsafe:
        return f"{line} Unsafe."
    if plan.failed or not counts:
        return line
    flags = " ".join(f"--allow {each}" for each in sorted({it.type for it in plan.hazards}))
    flags = "--allow-destroy" if plan.allow_destroy else flags
    return f"{line} Accepted with {flags}." if plan.hazards else f"{line} Safe."
