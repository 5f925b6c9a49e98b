"""A zone and its records."""

from shared.core import EXTERNAL_NAME, present, run

POLICIES = {"Observe": ["Observe"], "Manage": ["Observe", "Create", "Update"], "Own": ["*"]}


def compose_zone(xr):
    def add(key, kind, fields, annotations):
        spec = {"managementPolicies": POLICIES[xr.spec["management"]], "forProvider": fields}
        body = {"kind": kind, "metadata": {"annotations": annotations}, "spec": spec}
        ready = key in xr.observed and xr.observed[key].is_true("Ready")
        xr.add(key, {"apiVersion": "dns.example.org/v1"} | body, ready=ready)

    zone_id = xr.itself.annotations[EXTERNAL_NAME]
    zone = present({name: xr.parameters.get(name) for name in ("domain", "nameServers")})
    add("zone", "Zone", zone, {EXTERNAL_NAME: zone_id})
    for host, address in xr.parameters.get("records", {}).items():
        add(f"record-{host}", "Record", {"zoneId": zone_id, "host": host, "address": address}, {})


def compose(req, rsp):
    run(req, rsp, compose_zone)
