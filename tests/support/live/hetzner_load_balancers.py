"""Writes to load balancers and their certificates, in the form of hetzner_actions.py."""

from support.live.hetzner_actions import attach, detach, location, nothing_more, place_in, refuse_if

ISSUED = "-----BEGIN CERTIFICATE-----\nSVNTVUVE\n-----END CERTIFICATE-----\n"


def load_balancer_create(project, balancer, body):
    addresses = {"ipv4": {"ip": "203.0.113.20"}, "ipv6": {"ip": "2001:db8::2"}}
    balancer.setdefault("location", location("fsn1"))
    balancer.update(
        public_net={"enabled": True} | addresses, private_net=[], services=[], targets=[]
    )
    load_balancer_change_type(project, balancer, body)
    load_balancer_change_algorithm(
        project, balancer, body.get("algorithm", {"type": "round_robin"})
    )


def load_balancer_change_type(project, balancer, body):
    balancer["load_balancer_type"] = {"id": 1, "name": body["load_balancer_type"]}


def load_balancer_change_algorithm(project, balancer, body):
    balancer["algorithm"] = body


def load_balancer_enable_public_interface(project, balancer, body):
    balancer["public_net"]["enabled"] = True


def load_balancer_disable_public_interface(project, balancer, body):
    balancer["public_net"]["enabled"] = False


def _service(balancer, body):
    return next(
        (it for it in balancer["services"] if it["listen_port"] == body["listen_port"]), None
    )


def load_balancer_add_service(project, balancer, body):
    refuse_if(_service(balancer, body), 422, "source_port_already_used", "the port is in use")
    for certificate_id in body.get("http", {}).get("certificates", []):
        project.get("certificate", certificate_id)
    check = {"protocol": "tcp", "port": body["destination_port"], "interval": 15, "timeout": 10}
    balancer["services"].append({"health_check": check | {"retries": 3}} | body)


def load_balancer_update_service(project, balancer, body):
    refuse_if(not _service(balancer, body), 404, "not_found", "service not found")
    _service(balancer, body).update(body)


def load_balancer_delete_service(project, balancer, body):
    refuse_if(not _service(balancer, body), 404, "not_found", "service not found")
    balancer["services"].remove(_service(balancer, body))


def _target(balancer, body):
    field = body["type"]
    return next((it for it in balancer["targets"] if it.get(field) == body[field]), None)


def load_balancer_add_target(project, balancer, body):
    refuse_if(_target(balancer, body), 422, "target_already_defined", "target already defined")
    if body.get("use_private_ip"):
        code = "load_balancer_not_attached_to_network"
        refuse_if(not balancer["private_net"], 422, code, "the load balancer has no network")
    if body["type"] == "server":
        server = project.get("server", body["server"]["id"])
        is_apart = body.get("use_private_ip") and not place_in(
            server, balancer["private_net"][0]["network"]
        )
        refuse_if(is_apart, 422, "server_not_attached_to_network", "not in the same network")
    balancer["targets"].append(body)


def load_balancer_remove_target(project, balancer, body):
    refuse_if(not _target(balancer, body), 404, "not_found", "target not found")
    balancer["targets"].remove(_target(balancer, body))


def load_balancer_attach_to_network(project, balancer, body):
    refuse_if(balancer["private_net"], 409, "load_balancer_already_attached", "already attached")
    attach(project, balancer, body)


def certificate_create(project, certificate, body):
    certificate.update(
        type=body.get("type", "uploaded"),
        certificate=body.get("certificate", ISSUED),
        domain_names=body.get("domain_names", ["uploaded.example.net"]),
        created="2020-01-01T00:00:00Z",
        not_valid_before="2020-01-01T00:00:00Z",
        not_valid_after="2999-01-01T00:00:00Z",
        # Hetzner never reads this back.
        given_key=body.get("private_key"),
    )


def certificate_delete(project, certificate, body):
    services = [
        it for each in project.resources["load_balancer"].values() for it in each["services"]
    ]
    in_use = any(certificate["id"] in it.get("http", {}).get("certificates", []) for it in services)
    refuse_if(in_use, 422, "resource_in_use", "certificate is still in use")


load_balancer_delete = nothing_more
load_balancer_detach_from_network = detach
