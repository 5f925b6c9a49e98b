# Resources that existed before Crossplane, each named by its ID.
# Edit these claims freely, or move them to other files: `bp adopt` keeps what it finds.
---
# hcloud_network.main
apiVersion: compose.openova.io/v1alpha1
kind: HetznerNetwork
metadata:
  name: catalyst-north-example-net-net-11873402
  namespace: infrastructure
  annotations:
    crossplane.io/external-name: "11873402"
    compose.openova.io/adopted-parts: subnet-10.0.1.0/24
    compose.openova.io/state-lineage: 3f6c1a52-7b0e-4d19-a8c4-52e90d7b61aa
spec:
  management: Observe
  parameters:
    name: catalyst-north-example-net-net
    sovereignFQDN: north.example.net
    ipRange: 10.0.0.0/16
    networkZone: eu-central
    subnetIpRange: 10.0.1.0/24
---
# hcloud_firewall.main
apiVersion: compose.openova.io/v1alpha1
kind: HetznerFirewall
metadata:
  name: catalyst-north-example-net-fw-10458821
  namespace: infrastructure
  annotations:
    crossplane.io/external-name: "10458821"
    compose.openova.io/state-lineage: 3f6c1a52-7b0e-4d19-a8c4-52e90d7b61aa
spec:
  management: Observe
  parameters:
    name: catalyst-north-example-net-fw
    sovereignFQDN: north.example.net
    rules:
      - direction: in
        protocol: icmp
        sourceIps:
          - 0.0.0.0/0
          - "::/0"
      - direction: in
        protocol: tcp
        port: "22"
        sourceIps:
          - 192.0.2.0/28
      - direction: in
        protocol: tcp
        port: "443"
        sourceIps:
          - 0.0.0.0/0
          - "::/0"
      - direction: in
        protocol: tcp
        port: "6443"
        sourceIps:
          - 0.0.0.0/0
          - "::/0"
      - direction: in
        protocol: tcp
        port: "80"
        sourceIps:
          - 0.0.0.0/0
          - "::/0"
---
# hcloud_ssh_key.main
apiVersion: compose.openova.io/v1alpha1
kind: HetznerSSHKey
metadata:
  name: catalyst-north-example-net-108234517
  namespace: infrastructure
  annotations:
    crossplane.io/external-name: "108234517"
    compose.openova.io/state-lineage: 3f6c1a52-7b0e-4d19-a8c4-52e90d7b61aa
spec:
  management: Observe
  parameters:
    name: catalyst-north-example-net
    sovereignFQDN: north.example.net
    publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++T operator@example.com
---
# hcloud_server.control_plane[0]
# Not carried over: user_data; ssh_keys
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata:
  name: catalyst-north-example-net-cp1-123456789
  namespace: infrastructure
  annotations:
    crossplane.io/external-name: "123456789"
    compose.openova.io/adopted-parts: network-11873402; firewall-10458821
    compose.openova.io/state-lineage: 3f6c1a52-7b0e-4d19-a8c4-52e90d7b61aa
spec:
  management: Observe
  parameters:
    name: catalyst-north-example-net-cp1
    sovereignFQDN: north.example.net
    role: control-plane
    serverType: cx42
    image: ubuntu-24.04
    region: fsn1
    networkId: "11873402"
    privateIp: 10.0.1.2
    firewallIds:
      - "10458821"
---
# hcloud_server.worker[0]
# Not carried over: user_data; ssh_keys
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata:
  name: catalyst-north-example-net-w1-123456812
  namespace: infrastructure
  annotations:
    crossplane.io/external-name: "123456812"
    compose.openova.io/adopted-parts: network-11873402; firewall-10458821
    compose.openova.io/state-lineage: 3f6c1a52-7b0e-4d19-a8c4-52e90d7b61aa
spec:
  management: Observe
  parameters:
    name: catalyst-north-example-net-w1
    sovereignFQDN: north.example.net
    role: worker
    serverType: cx32
    image: ubuntu-24.04
    region: fsn1
    networkId: "11873402"
    privateIp: 10.0.1.10
    firewallIds:
      - "10458821"
---
# hcloud_server.worker[1]
# Not carried over: user_data; ssh_keys
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata:
  name: catalyst-north-example-net-w2-2147483901
  namespace: infrastructure
  annotations:
    crossplane.io/external-name: "2147483901"
    compose.openova.io/adopted-parts: network-11873402; firewall-10458821
    compose.openova.io/state-lineage: 3f6c1a52-7b0e-4d19-a8c4-52e90d7b61aa
spec:
  management: Observe
  parameters:
    name: catalyst-north-example-net-w2
    sovereignFQDN: north.example.net
    role: worker
    serverType: cx32
    image: ubuntu-24.04
    region: fsn1
    networkId: "11873402"
    privateIp: 10.0.1.11
    firewallIds:
      - "10458821"
---
# hcloud_load_balancer.main
apiVersion: compose.openova.io/v1alpha1
kind: HetznerLoadBalancer
metadata:
  name: catalyst-north-example-net-lb-5820417
  namespace: infrastructure
  annotations:
    crossplane.io/external-name: "5820417"
    compose.openova.io/adopted-parts: network-11873402; target-server-123456789; service-80; service-443
    compose.openova.io/state-lineage: 3f6c1a52-7b0e-4d19-a8c4-52e90d7b61aa
spec:
  management: Observe
  parameters:
    name: catalyst-north-example-net-lb
    sovereignFQDN: north.example.net
    type: lb11
    region: fsn1
    algorithm: round_robin
    networkId: "11873402"
    privateIp: 10.0.1.1
    targetServerIds:
      - "123456789"
    services:
      - protocol: tcp
        listenPort: 80
        destinationPort: 31080
        healthCheck:
          protocol: tcp
          port: 31080
          interval: 15
          timeout: 10
          retries: 3
      - protocol: tcp
        listenPort: 443
        destinationPort: 31443
        healthCheck:
          protocol: tcp
          port: 31443
          interval: 15
          timeout: 10
          retries: 3
    usePrivateIp: true
