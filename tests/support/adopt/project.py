"""The loopback Hetzner project, with what only OpenTofu and `bp adopt --label` ask of it.

That is pages, label selectors on lists, the creation of primary IPs, and reverse DNS. Known
differences: selectors know only `key` and `key=value`, and a primary IP is never marked assigned.
"""

import pytest

from support.live.hetzner_actions import location, refuse_if
from support.live.hetzner_firewalls import is_selected
from support.live.hetzner_project import TOKEN, HetznerProject

PRIMARY_IPS = {"ipv4": "203.0.113.10", "ipv6": "2001:db8::/64"}


class ListingProject(HetznerProject):
    def __init__(self):
        super().__init__()
        self.resources["primary_ip"] = {}
        self.largest_page = 50

    @property
    def environment(self):
        return {"HCLOUD_TOKEN": TOKEN, "HCLOUD_ENDPOINT": self.url}

    def _read(self, kind, rest, query):
        answer = super()._read(kind, rest, query)
        if rest or kind not in self.resources:
            return answer
        found = answer[f"{kind}s"]
        for selector in query.get("label_selector", ()):
            refuse_if("(" in selector, 400, "invalid_input", "invalid label_selector")
            found = [it for it in found if is_selected(selector, it["labels"])]
        page = int(query.get("page", [1])[0])
        size = min(int(query.get("per_page", [25])[0]), self.largest_page)
        pagination = {"page": page, "next_page": page + 1 if page * size < len(found) else None}
        return {f"{kind}s": found[(page - 1) * size :][:size], "meta": {"pagination": pagination}}

    def _write(self, kind, resource, verb, body):
        if verb == "change_dns_ptr":
            resource["public_net"]["ipv4"]["dns_ptr"] = body["dns_ptr"]
            return resource
        if (kind, verb) == ("primary_ip", "create"):
            number = 9000 + len(self.resources[kind])
            own = {"id": number, "ip": PRIMARY_IPS[body["type"]], "labels": body.get("labels", {})}
            self.resources[kind][number] = body | own | {"location": location(body["location"])}
            return self.resources[kind][number]
        return super()._write(kind, resource, verb, body)


@pytest.fixture
def listing_project(monkeypatch):
    """A project that `--label` reads in this process."""
    with ListingProject() as project:
        for name, value in project.environment.items():
            monkeypatch.setenv(name, value)
        yield project
