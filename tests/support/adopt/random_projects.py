"""Random Hetzner projects, each told twice: to the Hetzner stand-in, and as an untidy state."""

import itertools
import random
import re

from support.adopt.states import Item
from support.blueprint.shipped import PUBLIC_KEY
from support.hetzner.provider import Hetzner

NAMES = [
    "web",
    "Web",
    "web_1",
    "web 1",
    "сеть",
    "防火墙",
    "é" * 90,
    "../../x",
    "no",
    "007",
    "a${b}",
]
NOTES = [
    "",
    "",
    "ssh: #1",
    "---",
    "${HOME} %{ x }",
    "$$",
    "{{ . }} << >>",
    "`a` \"b\" 'c'",
    "доступ",
]
KEYS = [None, None, 0, 3, "a.b", "q\"uo'te", "ключ", "${x}", "two\nlines"]
MODULES = ["", "", "module.net", 'module.pool["x.y"].module.inner[0]']
LABELS = {"env": "010", "example.com/tier": "no", "empty": "", "catalyst.openova.io/role": "db"}


class RandomEstate:
    """`hetzner` is the truth. `items` is what a state says of it, which may be stale."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.hetzner, self.items = Hetzner(), []
        self._numbers = itertools.count(1)
        self._first_id = self.random.choice([1, 2**31, 2**53 - 1000])
        self._hosts = itertools.count(2)
        self.networks = [self._network(index) for index in range(self.random.randint(0, 2))]
        self.firewalls = [self._firewall() for _ in range(self.random.randint(0, 2))]
        self.servers = [self._server() for _ in range(self.random.randint(1, 3))]
        for make in (self._volume, self._load_balancer):
            for _ in range(self.random.randint(0, 2)):
                make()
        self._parent("SSHKey", "ssh_key", publicKey=PUBLIC_KEY + self._pick("", "\n"))
        self.random.shuffle(self.items)

    def _pick(self, *choices):
        return self.random.choice(choices)

    def _coin(self):
        return self.random.random() < 0.5

    def _some(self, choices):
        return [each for each in choices if self._coin()]

    def _spelt(self, value, name=""):
        """Spell a value in one of the ways that states do."""
        if isinstance(value, dict) and name != "labels":
            snake = {re.sub("[A-Z]", lambda c: f"_{c[0].lower()}", k): v for k, v in value.items()}
            return {key: self._spelt(item, key) for key, item in snake.items()}
        if isinstance(value, list) and value:
            return [self._spelt(item, name) for item in self.random.sample(value, len(value))]
        if name.endswith(("_id", "_ids")) and value:
            return self._pick(int(value), str(value))
        if name.endswith("_ips") and value:
            return value.removesuffix("/32") if self._coin() else value
        return (
            value
            if value or name in ("retries", "enable_public_interface")
            else self._pick(value, None)
        )

    def _tell(self, kind, fields):
        attributes = self._spelt(fields) | {"added_in_a_later_version": {"a": [1]}}
        name = f"r{next(self._numbers)}"
        item = Item(f"hcloud_{kind}", name, attributes, self._pick(*KEYS), self._pick(*MODULES))
        self.items.append(item)
        return attributes

    def _parent(self, kind, state_kind, name=None, **fields):
        number = next(self._numbers)
        resource_id = self._first_id + number
        labels = dict(self._some(LABELS.items()))
        fields = {"name": name or f"{self._pick(*NAMES)}{number}", "labels": labels} | fields
        live = self.hetzner.has(kind, str(resource_id), **fields)
        told = self._tell(state_kind, fields | {"id": self._pick(resource_id, str(resource_id))})
        return resource_id, live, told

    def _network(self, index):
        network, *_ = self._parent(
            "Network",
            "network",
            ipRange=f"10.{index}.0.0/16",
            deleteProtection=self._coin(),
            exposeRoutesToVswitch=self._coin(),
        )
        for third in range(self.random.randint(1, 3)):
            kind = self._pick("cloud", "server", "vswitch" if third else "cloud")
            subnet = {"networkId": network, "ipRange": f"10.{index}.{third}.0/24", "type": kind}
            subnet |= {"networkZone": "eu-central", "vswitchId": 4000 if kind == "vswitch" else 0}
            self.hetzner.has("Subnet", f"{network}-{subnet['ipRange']}", **subnet)
            self._tell("network_subnet", subnet)
        return network, f"10.{index}.0"

    def _firewall(self):
        rules = []
        for protocol, port in self._some(
            [("tcp", "22"), ("udp", "any"), ("tcp", "1-99"), ("gre", "")]
        ):
            ranges = ["192.0.2.7/32", *self._some(["::/0", "198.51.100.0/24"])]
            inbound = self._coin()
            rule = {"direction": "in" if inbound else "out", "protocol": protocol, "port": port}
            rule |= {"sourceIps": ranges if inbound else [], "description": self._pick(*NOTES)}
            rules.append(rule | {"destinationIps": [] if inbound else ranges})
        firewall, _, told = self._parent("Firewall", "firewall", rule=rules)
        return firewall, told

    def _attach(self, kind, owner, network, **fields):
        """Returns an attachment's fields, which name the network in one of two ways."""
        network_id, prefix = network
        fields |= {"networkId": network_id, "ip": f"{prefix}.{next(self._hosts)}"}
        self.hetzner.has("NetworkAttachment", f"{owner}-{network_id}", **fields, **{kind: owner})
        by_subnet = {"network_id": None, "subnet_id": f"{network_id}-{prefix}.0/24"}
        return fields, by_subnet

    def _server(self):
        protected = self._coin()
        server, live, told = self._parent(
            "Server",
            "server",
            name=f"{self._pick('Node', 'n.example', '7')}-{next(self._numbers)}",
            serverType=self._pick("cx22", "cax11", "cx11-ceph"),
            image=self._pick("debian-12", "40093247"),
            location="fsn1",
            backups=self._coin(),
            deleteProtection=protected,
            rebuildProtection=protected,
            placementGroupId=self._pick(0, 99),
        )
        told |= {"user_data": "c2VjcmV0", "ssh_keys": ["1"], "network": [], "firewall_ids": []}
        if self._coin():
            told |= {"location": self._pick(None, ""), "datacenter": "fsn1-dc14"}
        for network in self._some(self.networks):
            aliases = self._some([f"{network[1]}.{next(self._hosts)}"])
            fields, by_subnet = self._attach("serverId", server, network, aliasIps=aliases)
            way = self._pick("inline", "own", "both")
            if way != "own":
                told["network"].append(self._spelt(fields))
            if way != "inline":
                own = self._tell("server_network", fields | {"serverId": server})
                own |= by_subnet if self._coin() else {}
        live["firewallIds"] = []
        for firewall, firewall_told in self._some(self.firewalls):
            live["firewallIds"].append(firewall)
            match self._pick("inline", "attachment", "apply_to"):
                case "inline":
                    told["firewall_ids"].append(firewall)
                case "attachment":
                    self._tell(
                        "firewall_attachment", {"firewallId": firewall, "serverIds": [server]}
                    )
                case "apply_to":
                    applied = {"server": server, "label_selector": ""}
                    firewall_told.setdefault("apply_to", []).append(applied)
        return server

    def _volume(self):
        fields = {"size": self._pick(10, 500), "location": "fsn1", "deleteProtection": self._coin()}
        volume, _, told = self._parent("Volume", "volume", **fields)
        if self._coin():
            return
        attachment = {"volumeId": volume, "serverId": self._pick(*self.servers)}
        self.hetzner.has("VolumeAttachment", str(volume), **attachment)
        if self._coin():
            told["server_id"] = attachment["serverId"]
        else:
            self._tell("volume_attachment", attachment | {"automount": self._coin()})
            told["server_id"] = self._pick(None, 0, *self.servers)

    def _load_balancer(self):
        algorithm = [{"type": self._pick("round_robin", "least_connections")}]
        fields = {"loadBalancerType": "lb11", "location": "nbg1", "networkZone": "eu-central"}
        balancer, live, told = self._parent(
            "LoadBalancer", "load_balancer", algorithm=algorithm, **fields
        )
        networks = self._some(self.networks)[:1]
        for network in networks:
            public = {"enablePublicInterface": self._coin()}
            fields, by_subnet = self._attach("loadBalancerId", balancer, network, **public)
            own = self._tell("load_balancer_network", fields | {"loadBalancerId": balancer})
            own |= by_subnet if self._coin() else {}
        for port, protocol in self._some([(22, "tcp"), (8080, "http"), (443, "https")]):
            self._service(balancer, port, protocol)
        targets = [("server", "serverId", server) for server in self.servers]
        targets += [("label_selector", "labelSelector", "a in (b,c)"), ("ip", "ip", "2001:db8::7")]
        live["target"], told["target"] = [], []
        for kind, field, value in self._some(targets):
            target = {"loadBalancerId": balancer, "type": kind, field: value}
            target["usePrivateIp"] = bool(networks) and kind != "ip" and self._coin()
            self.hetzner.has("LoadBalancerTarget", f"{balancer}__{kind}__{value}", **target)
            live["target"].append({"type": kind, "serverId": target.get("serverId")})
            if kind == "server" and self._coin():
                told["target"].append({"type": kind, "server_id": value, "use_private_ip": False})
            else:
                self._tell("load_balancer_target", target)

    def _service(self, balancer, port, protocol):
        request = {"domain": "", "path": "/up", "response": self._pick(*NOTES), "tls": self._coin()}
        check = {
            "port": self._pick(port, 9),
            "interval": 5,
            "timeout": 2,
            "retries": self._pick(0, 3),
        }
        check |= self._pick(
            {"protocol": "tcp", "http": []},
            {"protocol": "http", "http": [request | {"statusCodes": ["2??"]}]},
        )
        http = {"stickySessions": self._coin(), "cookieName": "HCLB", "cookieLifetime": 300}
        http |= {"certificates": [5], "redirectHttp": self._coin()} if protocol == "https" else {}
        service = {"loadBalancerId": str(balancer), "protocol": protocol, "listenPort": port}
        service |= {"destinationPort": port, "proxyprotocol": self._coin(), "healthCheck": [check]}
        service["http"] = [] if protocol == "tcp" else [http]
        self.hetzner.has("LoadBalancerService", f"{balancer}__{port}", **service)
        self._tell("load_balancer_service", service)
