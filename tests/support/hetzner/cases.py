"""Right and wrong Hetzner claims. A wrong one names the parameter that must be blamed."""
# One case a line reads better than wrapped ones.
# ruff: noqa: E501

from support.blueprint.shipped import ANYWHERE, PUBLIC_KEY

ZONE = {"networkZone": "eu-central"}
SECRET = {"secretKeyRef": {"name": "join", "key": "script"}}
REF = {"name": "main"}
UPLOAD = {"domainNames": None} | {it: {"secretKeyRef": REF} for it in ("certificateFrom", "privateKeyFrom")}  # fmt: skip
BY_NAME = {"image": None, "imageRef": REF}
PRIVATE = {"publicNet": {"ipv4Enabled": False, "ipv6Enabled": False}}


def rule(**fields):
    merged = {"direction": "in", "protocol": "tcp", "port": "443", "sourceIps": ANYWHERE} | fields
    return {name: value for name, value in merged.items() if value is not None}


def rules(**fields):
    return {"rules": [rule(**fields)]}


def service(**fields):
    return {"protocol": "tcp", "listenPort": 80, "destinationPort": 8080} | fields


def services(**fields):
    return {"services": [service(**fields)]}


def subnets(*ranges):
    return ZONE | {"subnets": [{"ipRange": each} for each in ranges]}


def routes(destination="0.0.0.0/0", **fields):
    return {"routes": [{"destination": destination} | fields]}


def hosts(count):
    return [f"10.0.0.{host}/32" for host in range(count)]


RIGHT = {
    "a network in the first form": ("Network", ZONE | {"subnetIpRange": "10.0.1.0/24", "sovereignFQDN": "a.example"}),
    "a subnet as large as its network": ("Network", ZONE | {"subnetIpRange": "10.0.0.0/16"}),
    "the smallest network and subnet": ("Network", subnets("192.168.0.0/30") | {"ipRange": "192.168.0.0/24"}),
    "fifty subnets": ("Network", subnets(*(f"10.0.{it}.0/24" for it in range(50)))),
    "a vSwitch": ("Network", ZONE | {"subnets": [{"ipRange": "10.0.9.0/24", "type": "vswitch", "vswitchId": "1"}]}),
    "a name with spaces and capitals": ("Network", {"name": "Büro Netz 1"}),
    "labels with prefixes and empty values": ("Network", {"labels": {"a.example/b_c": "", "D": "e.f"}}),
    "a port range": ("Firewall", rules(port="1024-65535")),
    "any port": ("Firewall", rules(port="any")),
    "icmp with an empty port": ("Firewall", rules(protocol="icmp", port="", destinationIps=[])),
    "an outbound rule": ("Firewall", rules(direction="out", sourceIps=None, destinationIps=["2001:db8::/32"])),
    "500 ranges": ("Firewall", {"rules": [rule(port=str(it), sourceIps=hosts(100)) for it in range(1, 6)]}),
    "fifty rules": ("Firewall", {"rules": [rule(port=str(it), sourceIps=hosts(10)) for it in range(1, 51)]}),
    "a server in the first form": ("Server", {"role": "edge", "networkId": "5", "privateIp": "10.0.1.2", "sshKeyName": "me@laptop", "firewallIds": ["1"], "userData": "#cloud-config", "placementGroupName": "spread"}),
    "an ARM server": ("Server", {"serverType": "cax21"}),
    "a snapshot": ("Server", {"image": "161547269"}),
    "a snapshot by name": ("Server", BY_NAME),
    "an image with several words": ("Server", {"image": "centos-stream-9", "region": "sin"}),
    "a dotted host name": ("Server", {"name": "Node-1.example.net"}),
    "the largest ID": ("Server", {"networkId": "9007199254740991"}),
    "32 KiB of user data": ("Server", {"userData": "x" * 32768}),
    "a private-only server": ("Server", {"networkRef": REF, "publicNet": {"ipv4Enabled": False, "ipv6Enabled": False}}),
    "a balancer in the first form": ("LoadBalancer", services(protocol="https") | {"algorithm": "round_robin", "networkId": "5", "targetServerIds": ["1"]}),
    "a balancer in a zone": ("LoadBalancer", ZONE | {"region": None}),
    "selector and address targets": ("LoadBalancer", {"targetLabelSelectors": ["a in (b,c),!d"], "targetIps": ["2001:db8::1"]}),
    "a snapshot of a claimed server": ("Snapshot", {"name": "Before 1.34: für alle", "serverId": None, "serverRef": REF}),
    "a snapshot with nothing to state": ("Snapshot", {"name": None, "serverId": None}),
    "a volume at its server": ("Volume", {"region": None, "serverRef": REF, "automount": True}),
    "a balancer type of the future": ("LoadBalancer", {"type": "lb41"}),
    "a certificate by name": ("LoadBalancer", services(protocol="https", http={"certificateRefs": [REF]})),
    "a route to a server": ("Network", routes(gatewayServerRef=REF)),
    "a route to an address": ("Network", routes("10.244.0.0/24", gateway="10.0.1.2")),
    "a firewall by label": ("Firewall", {"labelSelectors": ["role in (a,b)"]}),
    "primary IPs": ("Server", {"publicNet": {"ipv4Id": "1", "ipv6Id": "2"}}),
    "a placement group": ("PlacementGroup", {}),
    "a floating IP for a failover tool": ("FloatingIP", {"type": "ipv6"}),
    "a wildcard certificate": ("Certificate", {"domainNames": ["*.example.net", "xn--bro-hoa.de"]}),
    "an uploaded certificate": ("Certificate", UPLOAD),
    "an empty pool": ("ServerPool", {"count": 0}),
    "a pool with retired and adopted members": ("ServerPool", {"name": "a-1", "retiredMembers": ["a-1-2"], "adoptedMembers": [{"name": "a-1-1", "id": "7"}]}),
    "a key as ssh-keygen saves it": ("SSHKey", {"publicKey": PUBLIC_KEY + "\n"}),
}  # fmt: skip

WRONG = {
    "an octet above 255": ("Network", {"ipRange": "10.0.300.0/24"}, "ipRange"),
    "a prefix above 32": ("Network", {"ipRange": "10.0.0.0/99"}, "ipRange"),
    "host bits in a range": ("Network", {"ipRange": "10.0.0.1/16"}, "ipRange"),
    "a public network": ("Network", {"ipRange": "8.8.0.0/16"}, "ipRange"),
    "an IPv6 network": ("Network", {"ipRange": "fd00::/8"}, "ipRange"),
    "a network below /24": ("Network", {"ipRange": "10.0.0.0/25"}, "ipRange"),
    "a subnet outside": ("Network", ZONE | {"subnetIpRange": "10.1.0.0/24"}, "subnetIpRange"),
    "a subnet around its network": ("Network", subnets("10.0.0.0/8"), "subnets"),
    "a subnet below /30": ("Network", subnets("10.0.0.0/31"), "subnets[0].ipRange"),
    "overlapping subnets": ("Network", subnets("10.0.1.0/24", "10.0.0.0/20"), "subnets"),
    "a subnet in both places": ("Network", subnets("10.0.1.0/24") | {"subnetIpRange": "10.0.1.0/24"}, "subnets"),
    "a subnet with no zone": ("Network", {"subnetIpRange": "10.0.1.0/24"}, "networkZone"),
    "an unknown zone": ("Network", {"networkZone": "eu-west"}, "networkZone"),
    "a vSwitch with no ID": ("Network", ZONE | {"subnets": [{"ipRange": "10.0.9.0/24", "type": "vswitch"}]}, "subnets[0]"),
    "an empty name": ("Network", {"name": ""}, "name"),
    "a label key with a space": ("Network", {"labels": {"a b": "c"}}, "labels"),
    "a label value with a slash": ("Network", {"labels": {"a": "b/c"}}, "labels.a"),
    "a reserved label": ("Network", {"labels": {"hetzner.cloud/a": "b"}}, "labels"),
    "a sovereign too long for a label": ("Network", {"sovereignFQDN": "a" * 60 + ".net"}, "sovereignFQDN"),
    "two sovereigns": ("Network", {"sovereignFQDN": "a", "labels": {"catalyst.openova.io/sovereign": "b"}}, "sovereignFQDN"),
    "an empty list of rules": ("Firewall", {"rules": []}, "rules"),
    "tcp with no port": ("Firewall", rules(port=None), "rules[0].port"),
    "icmp with a port": ("Firewall", rules(protocol="icmp"), "rules[0].port"),
    "port 0": ("Firewall", rules(port="0"), "rules[0].port"),
    "port 65536": ("Firewall", rules(port="65536"), "rules[0].port"),
    "a backwards range": ("Firewall", rules(port="90-80"), "rules[0].port"),
    "a list of ports": ("Firewall", rules(port="80,443"), "rules[0].port"),
    "an unquoted port": ("Firewall", rules(port=443), "rules[0].port"),
    "inbound from nowhere": ("Firewall", rules(sourceIps=[]), "rules[0].sourceIps"),
    "inbound with destinations": ("Firewall", rules(destinationIps=ANYWHERE), "rules[0].destinationIps"),
    "outbound with sources": ("Firewall", rules(direction="out", destinationIps=ANYWHERE), "rules[0].sourceIps"),
    "an address with no prefix": ("Firewall", rules(sourceIps=["192.0.2.1"]), "rules[0].sourceIps[0]"),
    "one range twice": ("Firewall", rules(sourceIps=["::/0", "::/0"]), "rules[0].sourceIps[1]"),
    "one rule twice": ("Firewall", {"rules": [rule(), rule()]}, "rules"),
    "600 ranges": ("Firewall", {"rules": [rule(port=str(it), sourceIps=hosts(100)) for it in range(1, 7)]}, "rules"),
    "a host name with an underscore": ("Server", {"name": "a_b"}, "name"),
    "a host name that ends in a hyphen": ("Server", {"name": "ab-"}, "name"),
    "another cloud's type": ("Server", {"serverType": "t3.large"}, "serverType"),
    "no image": ("Server", {"image": None}, "image"),
    "two images": ("ServerPool", {"imageRef": REF}, "imageRef"),
    "a datacenter": ("Server", {"region": "fsn1-dc14"}, "region"),
    "a name for an ID": ("Server", {"networkId": "main"}, "networkId"),
    "an unquoted ID": ("Server", {"networkId": 5}, "networkId"),
    "an ID that a float cannot hold": ("Server", {"networkId": "9007199254740993"}, "networkId"),
    "an ID and a reference": ("Server", {"networkId": "5", "networkRef": REF}, "networkRef"),
    "an impossible address": ("Server", {"networkId": "5", "privateIp": "10.0.1.999"}, "privateIp"),
    "a public private address": ("Server", {"networkId": "5", "privateIp": "8.8.8.8"}, "privateIp"),
    "an address with no network": ("Server", {"privateIp": "10.0.1.2"}, "privateIp"),
    "one network twice": ("Server", {"networkId": "5", "additionalNetworks": [{"networkId": "5"}]}, "additionalNetworks"),
    "an alias that is the address": ("Server", {"additionalNetworks": [{"networkId": "5", "privateIp": "10.0.1.2", "aliasIps": ["10.0.1.2"]}]}, "additionalNetworks[0].aliasIps"),
    "a snapshot ID that is too long": ("Server", {"image": "1" * 17}, "image"),
    "one firewall twice": ("Server", {"firewallIds": ["1", "1"]}, "firewallIds[1]"),
    "six firewalls": ("Server", {"firewallIds": list("12345"), "firewallRefs": [REF]}, "firewallRefs"),
    "over 32 KiB in fewer letters": ("Server", {"userData": "é" * 16385}, "userData"),
    "two kinds of user data": ("Server", {"userData": "a", "userDataFrom": SECRET}, "userDataFrom"),
    "no network at all": ("Server", {"publicNet": {"ipv4Enabled": False, "ipv6Enabled": False}}, "publicNet"),
    "a misspelt field": ("Server", {"backup": True}, "backup"),
    "a balancer that is nowhere": ("LoadBalancer", {"region": None}, "region"),
    "a region and a zone": ("LoadBalancer", ZONE, "networkZone"),
    "one port twice": ("LoadBalancer", {"services": [service(), service(destinationPort=1)]}, "services[1]"),
    "listening on port 0": ("LoadBalancer", services(listenPort=0), "services[0].listenPort"),
    "cookies on tcp": ("LoadBalancer", services(http={"stickySessions": True}), "services[0].http"),
    "a certificate on http": ("LoadBalancer", services(protocol="http", http={"certificateIds": ["1"]}), "services[0].http"),
    "a path in a tcp check": ("LoadBalancer", services(healthCheck={"http": {"path": "/"}}), "services[0].healthCheck.http"),
    "a redirect from a taken port": ("LoadBalancer", {"services": [service(), service(protocol="https", listenPort=443, http={"redirectHttp": True})]}, "services"),
    "private targets with no network": ("LoadBalancer", {"usePrivateIp": True}, "usePrivateIp"),
    "a host name as a target": ("LoadBalancer", {"targetIps": ["example.net"]}, "targetIps[0]"),
    "a selector with an open set": ("LoadBalancer", {"targetLabelSelectors": ["a in (b"]}, "targetLabelSelectors[0]"),
    "a snapshot of two servers": ("Snapshot", {"serverRef": REF}, "serverRef"),
    "a volume below 10 GB": ("Volume", {"size": 9}, "size"),
    "a volume that is nowhere": ("Volume", {"region": None}, "region"),
    "a mount with no server": ("Volume", {"automount": True}, "automount"),
    "a server type as a balancer's": ("LoadBalancer", {"type": "cx33"}, "type"),
    "a named certificate on http": ("LoadBalancer", services(protocol="http", http={"certificateRefs": [REF]}), "services[0].http"),
    "a route with no gateway": ("Network", routes(), "routes[0]"),
    "a route with two gateways": ("Network", routes(gateway="10.0.1.2", gatewayServerRef=REF), "routes[0]"),
    "a route to a public range": ("Network", routes("8.8.8.0/24", gateway="10.0.1.2"), "routes[0].destination"),
    "a gateway outside": ("Network", routes(gateway="10.1.0.2"), "routes"),
    "no selector": ("Firewall", {"labelSelectors": []}, "labelSelectors"),
    "a primary IP that is switched off": ("Server", {"publicNet": {"ipv4Id": "1", "ipv4Enabled": False}}, "publicNet.ipv4Id"),
    "two placement groups": ("Server", {"placementGroupId": "1", "placementGroupRef": REF}, "placementGroupRef"),
    "a floating IP on two servers": ("FloatingIP", {"serverId": "1", "serverRef": REF}, "serverRef"),
    "a URL as a domain": ("Certificate", {"domainNames": ["https://example.net"]}, "domainNames[0]"),
    "a certificate with no key": ("Certificate", UPLOAD | {"privateKeyFrom": None}, "privateKeyFrom"),
    "managed and uploaded": ("Certificate", UPLOAD | {"domainNames": ["example.net"]}, "certificateFrom"),
    "101 members": ("ServerPool", {"count": 101}, "count"),
    "one location twice": ("ServerPool", {"regions": ["fsn1", "fsn1"]}, "regions"),
    "another pool's member": ("ServerPool", {"retiredMembers": ["a-b-1"]}, "retiredMembers"),
    "a member with no number": ("ServerPool", {"retiredMembers": ["a-x"]}, "retiredMembers[0]"),
    "another pool's label": ("ServerPool", {"labels": {"compose.openova.io/pool": "b"}}, "name"),
    "members with no network": ("ServerPool", PRIVATE, "publicNet"),
    "a private key": ("SSHKey", {"publicKey": "-----BEGIN OPENSSH PRIVATE KEY-----"}, "publicKey"),
}  # fmt: skip

# The kind, the parameters before and after, and the parameter that may not change so.
UPDATES = {
    "a resize": ("Server", {}, {"serverType": "cpx42", "name": "b", "backups": True}, None),
    "an ID for a reference": ("Server", {"networkId": "5"}, {"networkRef": REF}, None),
    "reordered keys": ("Server", {"sshKeyNames": ["a", "b"]}, {"sshKeyNames": ["b", "a"]}, None),
    "a larger volume": ("Volume", {}, {"size": 21, "serverId": "1"}, None),
    "another subnet": ("Network", subnets("10.0.1.0/24"), subnets("10.0.2.0/24"), None),
    "another destination": ("LoadBalancer", services(), services(destinationPort=1), None),
    "another image": ("Server", {}, {"image": "debian-13"}, "image"),
    "a snapshot's ID for its name": ("Server", BY_NAME, {"image": "7"}, None),
    "a snapshot for an image": ("Server", {}, BY_NAME, "imageRef"),
    "another region": ("Server", {}, {"region": "hel1"}, "region"),
    "x86 to ARM": ("Server", {}, {"serverType": "cax11"}, "serverType"),
    "user data added": ("Server", {}, {"userData": "a"}, "userData"),
    "user data changed": ("Server", {"userData": "a"}, {"userData": "b"}, "userData"),
    "a key removed": ("Server", {"sshKeyName": "a"}, {}, "sshKeyName"),
    "another address": ("Server", {"networkId": "5", "privateIp": "10.0.1.2"}, {"networkId": "5", "privateIp": "10.0.1.3"}, "privateIp"),
    "another range": ("Network", {}, {"ipRange": "10.0.0.0/8"}, "ipRange"),
    "another zone": ("Network", ZONE, {"networkZone": "us-east"}, "networkZone"),
    "the last rule removed": ("Firewall", rules(), {}, "rules"),
    "a snapshot that lets go of its server": ("Snapshot", {}, {"name": "b", "serverId": None}, None),
    "a snapshot of another server": ("Snapshot", {}, {"serverId": "8"}, "serverId"),
    "a snapshot's name removed": ("Snapshot", {}, {"name": None}, "name"),
    "a smaller volume": ("Volume", {}, {"size": 19}, "size"),
    "a volume moved": ("Volume", {"serverId": "1"}, {"serverId": "2"}, "serverId"),
    "another protocol": ("LoadBalancer", services(), services(protocol="http"), "services[0].protocol"),
    "a region for a zone": ("LoadBalancer", {}, ZONE | {"region": None}, "region"),
    "a pool's new template": ("ServerPool", {}, {"image": "debian-13", "userData": "a", "regions": ["hel1"], "sshKeyNames": ["a"]}, None),
    "a renamed pool": ("ServerPool", {}, {"name": "b"}, "name"),
    "a pool that joins a network": ("ServerPool", {}, {"networkRef": REF}, "networkRef"),
    "the last selector removed": ("Firewall", {"labelSelectors": ["a"]}, {}, "labelSelectors"),
    "a floating IP moved": ("FloatingIP", {"serverId": "1"}, {"serverId": "2"}, None),
    "another home": ("FloatingIP", {}, {"region": "hel1"}, "region"),
    "a renamed managed certificate": ("Certificate", {}, {"name": "b"}, None),
    "a renamed uploaded certificate": ("Certificate", UPLOAD, UPLOAD | {"name": "b"}, "name"),
    "labels on an uploaded certificate": ("Certificate", UPLOAD, UPLOAD | {"labels": {"a": "b"}}, "labels"),
    "another domain": ("Certificate", {}, {"domainNames": ["b.example.net"]}, "domainNames"),
    "another key": ("SSHKey", {}, {"publicKey": PUBLIC_KEY.replace("ILt", "ILu")}, "publicKey"),
}  # fmt: skip
