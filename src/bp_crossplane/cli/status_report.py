"""How the status of sovereigns is printed."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from bp_crossplane.cli.output import Colour, count, paint
from bp_crossplane.status import Problem, SovereignStatus, Subject

# Of each list, in the report on a whole fleet.
MOST_SHOWN = 5
_COLUMNS = ("SOVEREIGN", "CHART", "COMMIT", "READY", "DRIFT", "STATE")
_COLOURS: dict[str, Colour] = {"healthy": "green", "unhealthy": "red", "unreachable": "yellow"}


def as_json(sovereigns: Sequence[SovereignStatus], *, one_line: bool = False) -> str:
    document = {
        "healthy": all(each.state == "healthy" for each in sovereigns),
        "sovereigns": [each.to_json() for each in sovereigns],
    }
    return json.dumps(document, indent=None if one_line else 2, ensure_ascii=False)


def as_text(sovereigns: Sequence[SovereignStatus], *, in_full: bool) -> str:
    """A line for each sovereign, and then what is wrong with each."""
    rows = [_COLUMNS, *map(_row, sovereigns)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row[:-1], widths)) + f"  {row[-1]}" for row in rows]
    for each in sovereigns:
        if each.state != "healthy":
            lines += ["", paint(each.name, "bold")]
            lines += [f"  {line}" for line in _details(each, in_full)]
    return "\n".join(lines)


def heading() -> str:
    """What sets one report of --watch apart from the last."""
    return "\n" + paint(f"{datetime.now(UTC).astimezone():%H:%M:%S}", "dim") + "\n"


def _row(sovereign: SovereignStatus) -> tuple[str, ...]:
    applied, fetched = sovereign.applied_commit, sovereign.fetched_commit
    commit = (applied or "-")[:7]
    if fetched and fetched != applied:
        commit += f" ({fetched[:7]} fetched)"
    counts = f"{sovereign.ready_claims}/{sovereign.claims}", str(len(sovereign.drift))
    if sovereign.error or sovereign.plane == "native":
        counts = "-", "-"
    chart = "native" if sovereign.plane == "native" else sovereign.chart_version or "-"
    state = sovereign.causes[0].reason if sovereign.causes else sovereign.state
    return sovereign.name, chart, commit, *counts, paint(state, _COLOURS[sovereign.state])


def _details(sovereign: SovereignStatus, in_full: bool) -> Iterator[str]:
    if sovereign.error:
        yield f"Cannot be read: {sovereign.error}"
        return
    first, *others = sovereign.causes
    yield from _cause("First cause", first)
    # The lists below show these.
    others = [it for it in others if it.reason not in ("Drift", "NotInCluster", "NotInGit")]
    for each in others if in_full else ():
        yield from _cause("Also", each)
    if others and not in_full:
        more = count(len(others), "other cause")
        yield f"{more}: see `bp status --cluster {sovereign.name}`."
    lists = {
        "Drift": [
            f"{_named(it.claim)}: {it.field} is {it.live or 'empty'}, not {it.claimed or 'empty'}"
            for it in sovereign.drift
        ],
        "In Git, but not in the cluster": [*map(_named, sovereign.not_in_cluster)],
        "In the cluster, but not in Git": [*map(_named, sovereign.not_in_git)],
        "Stuck deletions": [*map(_named, sovereign.stuck_deletions)],
    }
    for title, entries in lists.items():
        if entries:
            yield f"{title}:"
            yield from (f"  {each}" for each in (entries if in_full else _shortened(entries)))


def _cause(title: str, problem: Problem) -> Iterator[str]:
    yield f"{title}: {_named(problem.subject)}: {paint(problem.reason, 'red')}"
    affected = [str(each.identity) for each in problem.affected if each != problem.claim]
    rows = {
        "Claim": problem.claim and _named(problem.claim),
        "Through": " > ".join(map(str, problem.through)),
        "Says": problem.message,
        "Do": problem.advice,
        "Affects": ", ".join(_shortened(affected)),
    }
    yield from (f"  {label:<8} {text}" for label, text in rows.items() if text)


def _named(subject: Subject) -> str:
    return f"{subject.identity} ({subject.place})" if subject.place else str(subject.identity)


def _shortened(entries: list[str]) -> list[str]:
    rest = len(entries) - MOST_SHOWN
    return [*entries[:MOST_SHOWN], f"and {rest:,} more"] if rest > 1 else entries
