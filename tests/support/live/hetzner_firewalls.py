"""Writes to firewalls, in the form of hetzner_actions.py, and what each is applied to."""

from support.live.hetzner_actions import refuse_if


def is_selected(selector, labels):
    """Only `key` and `key=value` are understood, joined by commas."""
    terms = (term.partition("=") for term in selector.split(","))
    return all(key in labels and value in ("", labels[key]) for key, _, value in terms)


def firewalls_of(project, server):
    """A server lists the firewalls that it has by label as well, if it has a public address."""
    selecting = [
        firewall["id"]
        for firewall in project.resources["firewall"].values()
        if server["public_net"]
        and any(is_selected(each, server["labels"]) for each in firewall["selectors"])
    ]
    return list(dict.fromkeys([*server["firewalls"], *selecting]))


def applied_to(project, firewall):
    servers = [
        it for it in project.resources["server"].values() if firewall["id"] in it["firewalls"]
    ]
    return [{"type": "server", "server": {"id": it["id"]}} for it in servers] + [
        {"type": "label_selector", "label_selector": {"selector": it}}
        for it in firewall["selectors"]
    ]


def _list_and_entry(project, firewall, resource):
    if resource["type"] == "server":
        return project.get("server", resource["server"]["id"])["firewalls"], firewall["id"]
    return firewall["selectors"], resource["label_selector"]["selector"]


def firewall_create(project, firewall, body):
    firewall["selectors"] = []
    firewall_set_rules(project, firewall, body)
    firewall_apply_to_resources(project, firewall, body)


def firewall_set_rules(project, firewall, body):
    firewall["rules"] = body.get("rules") or []


def firewall_delete(project, firewall, body):
    refuse_if(applied_to(project, firewall), 422, "resource_in_use", "firewall is still in use")


def firewall_apply_to_resources(project, firewall, body):
    for resource in body.get("apply_to") or []:
        applied, entry = _list_and_entry(project, firewall, resource)
        refuse_if(entry in applied, 422, "firewall_already_applied", "already applied")
        applied.append(entry)


def firewall_remove_from_resources(project, firewall, body):
    for resource in body["remove_from"]:
        applied, entry = _list_and_entry(project, firewall, resource)
        code = "firewall_managed_by_label_selector"
        refuse_if(entry not in applied, 422, code, "not applied, or only by a label selector")
        applied.remove(entry)
