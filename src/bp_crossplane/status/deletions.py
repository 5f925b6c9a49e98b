"""Deletions that do not finish. No script runs during one, so the claim does not say why."""

import dataclasses
from datetime import datetime, timedelta

from bp_crossplane.manifests import Identity, Json, field, text_at
from bp_crossplane.status.claims import PAUSED, Claim
from bp_crossplane.status.conditions import condition, printable, provider_words
from bp_crossplane.status.model import Problem, Severity, Subject
from bp_crossplane.status.snapshot import USAGES, Snapshot, Trail, referred

STUCK = "DeletionStuck"
# A deletion that shows no error has this long before it counts as stuck.
PATIENCE = timedelta(minutes=10)
_KEEP_FINALIZER = "Do not remove a finalizer: the resource would stay, with nothing to track it."


def deleted_at(obj: Json) -> str:
    return text_at(obj, "metadata", "deletionTimestamp")


class Deletions:
    def __init__(self, snapshot: Snapshot, claims: list[Claim], now: datetime) -> None:
        self._now = now
        self._owners = {
            Identity.of(obj): claim for claim in claims for _, obj in snapshot.below(claim.obj)
        }
        self._usages: dict[Identity, list[Json]] = {}
        for usage in snapshot.of_kind(USAGES):
            self._usages.setdefault(_side(usage, "of"), []).append(usage)
        self._snapshot = snapshot

    def of_claim(self, claim: Claim) -> list[Problem]:
        """Judge a claim that is being deleted. Its own problem is the first."""
        below = [((), claim.obj), *self._snapshot.below(claim.obj)]
        problem = self._judge(claim.subject, below, claim.providers)
        failing = [each for each in below if condition(each[1], "Synced").fails]
        return claim.blame_config(problem, failing)

    def of_leftovers(self) -> list[Problem]:
        """Find what a claim has dropped or left behind, and what has not gone in time."""
        problems = [
            self._judge(Subject(identity), [((), obj)], ())
            for identity, obj in self._snapshot.objects.items()
            if deleted_at(obj) and field(obj, "spec", "forProvider") is not None
            if not (identity in self._owners and deleted_at(self._owners[identity].obj))
        ]
        return [each for each in problems if each.reason == STUCK]

    def _judge(
        self, subject: Subject, objects: list[tuple[Trail, Json]], providers: tuple[Identity, ...]
    ) -> Problem:
        since = deleted_at(objects[0][1])
        stuck = Problem("claim", subject, STUCK, "", "")
        users: list[Identity] = []
        for trail, obj in objects:
            here = dataclasses.replace(stuck, through=trail)
            if text_at(obj, "metadata", "annotations", PAUSED) == "true":
                advice = f"Remove the annotation {PAUSED}."
                return dataclasses.replace(here, message="It is paused.", advice=advice)
            for usage in self._usages.get(Identity.of(obj), ()):
                user = _side(usage, "by")
                owner = self._owners.get(user)
                if owner and deleted_at(owner.obj):
                    users += [owner.subject.identity] if owner.subject != subject else []
                elif user in self._snapshot.objects or not user.name:
                    name = owner.subject.identity if owner else Identity.of(usage)
                    advice = (
                        f"Take it out of {name}, or delete that too. The deletion then goes on."
                    )
                    return dataclasses.replace(here, message=f"{name} uses it.", advice=advice)
            if error := _error(obj):
                advice = f"Mend what the message names. {_KEEP_FINALIZER}"
                return dataclasses.replace(here, message=error, advice=advice)

        message, follows = f"Its deletion began at {since}.", (*users, *providers)
        if self._now - datetime.fromisoformat(since) < PATIENCE:
            return Problem(
                "claim", subject, "Deleting", message, "Wait.", Severity.WAITING, follows
            )
        trail, last = objects[-1]
        finalizers = ", ".join(field(last, "metadata", "finalizers") or ())
        message += f" It waits for {printable(finalizers)}." if finalizers else ""
        advice = f"Check that the provider's pod runs, and read its log. {_KEEP_FINALIZER}"
        return Problem("claim", subject, STUCK, message, advice, follows=follows, through=trail)


def _side(usage: Json, name: str) -> Identity:
    side = field(usage, "spec", name) or {}
    return referred(side | (side.get("resourceRef") or {}))


def _error(obj: Json) -> str:
    """Return why an object cannot be deleted. An earlier write's error stays for good."""
    synced, last = condition(obj, "Synced"), condition(obj, "LastAsyncOperation")
    if synced.fails and not synced.is_stale and deleted_at(obj):
        return provider_words(obj, synced.message)
    if last.fails and last.reason in ("DestroyFailure", "AsyncDeleteFailure"):
        return provider_words(obj, last.message)
    return ""
