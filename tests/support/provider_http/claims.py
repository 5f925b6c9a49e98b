"""Claims that live through a provider-http, modelled or real, against a stand-in service."""

import concurrent.futures
import contextlib
import itertools
import threading
import traceback

from bp_crossplane.blueprint import composite_for, reconcile
from support.blueprint.shipped import admit, own_blueprint
from support.hetzner.cluster import Member
from support.provider_http.gateway import ADMIN_TOKEN

SECRETS = {"gateway": {"token": ADMIN_TOKEN}}
_NUMBERS = itertools.count()
# A script keeps its settings in a global.
_ONE_SCRIPT_AT_A_TIME = threading.Lock()


def composed(claim, observed=None, *, others=(), values=None, details=None, status=None):
    """One reconcile of a claim, which finds `others` when it asks for them."""
    blueprint = own_blueprint()
    api = blueprint.api_of(claim)

    def lookup(wanted):
        return [
            it
            for it in others
            if (it["kind"], it["metadata"].get("namespace"), it["metadata"]["name"])
            == (wanted.kind, wanted.namespace, wanted.name)
        ]

    with _ONE_SCRIPT_AT_A_TIME:
        admission = admit(claim)
        assert not admission.violations
        composite = composite_for(api, admission.object) | {"status": status or {}}
        merged = blueprint.values({"cluster": {"name": "north.example.net"}} | (values or {}))
        return reconcile(api, composite, merged, lookup, observed, details)


class Site:
    """One sovereign. Each has namespaces of its own, so that many can share a provider."""

    def __init__(self, provider, service):
        self.provider, self.service = provider, service
        self.values = service.values
        self.namespace = f"team-{next(_NUMBERS)}"
        self.members, self.others, self.history = {}, [], []
        self._requests = set()

    def apply(self, claim, namespace=None):
        metadata = claim["metadata"] | {"namespace": namespace or self.namespace}
        claim = claim | {"metadata": metadata}
        identity = claim["kind"], metadata["namespace"], metadata["name"]
        member = self.members.setdefault(identity, Member(claim))
        member.claim = claim
        self._compose(member)
        return member

    def until(self, condition):
        for _ in range(self.provider.patience):
            if condition():
                return
            self.provider.turn(sorted(self._requests))
            for member in self.members.values():
                self._compose(member)
        states = [(member.reason, member.message) for member in self.members.values()]
        raise AssertionError(f"it never came about: {states}, {self.service.calls[-8:]}")

    def reaches(self, member, reason, words=""):
        self.until(lambda: member.reason == reason and words in member.message)
        assert member.rendered.ready == (reason == "Available")
        return member

    def ready(self, claim, namespace=None):
        return self.reaches(self.apply(claim, namespace), "Available")

    def goes_on(self):
        """Let the provider look a few more times."""
        reads = self.service.reads
        self.until(lambda: self.service.reads >= reads + 3 * max(1, len(self.members)))

    def delete(self, member):
        """No script runs at deletion: the objects go with the policies that they have."""
        self.members = {key: it for key, it in self.members.items() if it is not member}
        for name in self._names(member):
            self.provider.delete(name)

    def is_gone(self, member):
        return not any(map(self.provider.get, self._names(member)))

    def remove(self, member):
        self.delete(member)
        self.until(lambda: self.is_gone(member))

    def restore(self, member):
        """Lose every status, as a restore from a backup does."""
        for name in self._names(member):
            self.provider.lose_status(name)
        member.rendered = None
        self._compose(member)

    def close(self):
        for name in self._requests:
            self.provider.abandon(name)

    def _names(self, member):
        return [it["metadata"]["name"] for it in member.objects.values() if it["kind"] == "Request"]

    def _compose(self, member):
        observed = {}
        for key, obj in member.objects.items():
            if (
                live := self.provider.get(obj["metadata"]["name"])
                if obj["kind"] == "Request"
                else obj
            ):
                observed[key] = live
        others = [it.claim | {"status": it.status} for it in self.members.values()] + self.others
        member.rendered = rendered = composed(
            member.claim, observed, others=others, values=self.values, status=member.status
        )
        self.history.append(rendered)
        for key in member.objects.keys() - rendered.resources.keys():
            self.provider.delete(member.objects[key]["metadata"]["name"])
        for key, resource in rendered.resources.items():
            if resource["kind"] == "Request" and resource != member.objects.get(key):
                self.provider.apply(resource)
                self._requests.add(resource["metadata"]["name"])
        member.objects = rendered.resources


def play(situation, provider, service_type):
    """Run a situation on a site and a service of its own. Returns the site."""
    with service_type() as service, contextlib.closing(Site(provider, service)) as site:
        situation(site, service)
    return site


def play_together(situations, run):
    """Run situations at once, since the real provider spends most of its time waiting."""
    with concurrent.futures.ThreadPoolExecutor(len(situations)) as threads:
        runs = {situation.__name__: threads.submit(run, situation) for situation in situations}
    failures = [
        f"{name}:\n{''.join(traceback.format_exception(error, limit=-3))}"
        for name, future in runs.items()
        if (error := future.exception())
    ]
    assert not failures, "\n".join(failures)
