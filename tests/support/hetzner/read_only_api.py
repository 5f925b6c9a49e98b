"""A read-only Hetzner API on loopback, with one resource of each kind. It refuses every write."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.blueprint.shipped import ANYWHERE, PUBLIC_KEY

LOCATION = {"id": 1, "name": "fsn1", "network_zone": "eu-central"}
COMMON = {"name": "a", "labels": {"team": "blue"}, "created": "2026-01-01T00:00:00Z"}
PROTECTED = {"protection": {"delete": True, "rebuild": True}}
SERVER_ID = 2147483901
HEALTH_CHECK = {"port": 8080, "interval": 15, "timeout": 10, "retries": 3}
RESOURCES = {
    "server": {
        "id": SERVER_ID,
        "status": "running",
        "server_type": {"id": 1, "name": "cx33"},
        "image": {"id": 1, "name": "ubuntu-24.04", "type": "system"},
        "location": LOCATION,
        "backup_window": "22-02",
        "placement_group": {"id": 9},
        "primary_disk_size": 80,
        "public_net": {
            "ipv4": {"id": 1, "ip": "203.0.113.10"},
            "ipv6": {"id": 2, "ip": "2001:db8::/64"},
            "firewalls": [{"id": 3, "status": "applied"}],
        },
        "private_net": [{"network": 5, "ip": "10.0.1.2", "alias_ips": [], "mac_address": "86:00"}],
    },
    "network": {
        "id": 5,
        "ip_range": "10.0.0.0/16",
        "expose_routes_to_vswitch": True,
        "subnets": [
            {
                "type": "cloud",
                "ip_range": "10.0.1.0/24",
                "network_zone": "eu-central",
                "gateway": "10.0.0.1",
            }
        ],
    },
    "firewall": {
        "id": 3,
        "rules": [
            {"direction": "in", "protocol": "icmp", "source_ips": ANYWHERE},
            {
                "direction": "in",
                "protocol": "tcp",
                "port": "22",
                "source_ips": ANYWHERE,
                "description": "${X}",
            },
        ],
        "applied_to": [{"type": "server", "server": {"id": SERVER_ID}}],
    },
    "ssh_key": {"id": 4, "public_key": PUBLIC_KEY, "fingerprint": "48:b0"},
    "volume": {
        "id": 8,
        "size": 20,
        "location": LOCATION,
        "server": SERVER_ID,
        "linux_device": "/dev/sdb",
    },
    "load_balancer": {
        "id": 7,
        "location": LOCATION,
        "load_balancer_type": {"id": 1, "name": "lb11"},
        "algorithm": {"type": "least_connections"},
        "public_net": {
            "enabled": False,
            "ipv4": {"ip": "203.0.113.20"},
            "ipv6": {"ip": "2001:db8::2"},
        },
        "private_net": [{"network": 5, "ip": "10.0.1.1"}],
        "targets": [{"type": "server", "server": {"id": SERVER_ID}, "use_private_ip": True}],
        "services": [
            {
                "protocol": "tcp",
                "listen_port": 80,
                "destination_port": 8080,
                "health_check": HEALTH_CHECK | {"protocol": "tcp"},
            },
            {
                "protocol": "https",
                "listen_port": 443,
                "destination_port": 8080,
                "http": {
                    "certificates": [6],
                    "cookie_name": "HCLBSTICKY",
                    "cookie_lifetime": 300,
                    "sticky_sessions": True,
                },
                "health_check": HEALTH_CHECK
                | {"protocol": "http", "http": {"path": "/", "status_codes": ["2??"]}},
            },
        ],
    },
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        plural, _, resource_id = self.path.partition("?")[0].strip("/").partition("/")
        kind = plural.removesuffix("s")
        if kind in RESOURCES and resource_id == str(RESOURCES[kind]["id"]):
            self.answer(200, {kind: COMMON | PROTECTED | RESOURCES[kind]})
        else:
            self.answer(404, {"error": {"code": "not_found", "message": "not found"}})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def hetzner_api():
    """Yields the endpoint."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
