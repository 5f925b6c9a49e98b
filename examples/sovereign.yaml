# A whole sovereign in one commit. The claims name each other, so no ID is copied by hand.
apiVersion: compose.openova.io/v1alpha1
kind: HetznerNetwork
metadata:
  name: main
  namespace: infrastructure
spec:
  parameters:
    name: west-net
    sovereignFQDN: west.example.net
    ipRange: 10.0.0.0/16
    networkZone: eu-central
    subnetIpRange: 10.0.1.0/24
    subnets:
      - ipRange: 10.0.2.0/24
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerFirewall
metadata:
  name: main
  namespace: infrastructure
spec:
  parameters:
    name: west-fw
    sovereignFQDN: west.example.net
    rules:
      - {direction: in, protocol: icmp, sourceIps: [0.0.0.0/0, "::/0"]}
      - {direction: in, protocol: tcp, port: "6443", sourceIps: [0.0.0.0/0, "::/0"]}
      - {direction: in, protocol: tcp, port: "22", sourceIps: [192.0.2.0/28], description: office}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerSSHKey
metadata:
  name: operator
  namespace: infrastructure
spec:
  parameters:
    name: west-operator
    sovereignFQDN: west.example.net
    publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++T operator@example.com
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata:
  name: control-plane-1
  namespace: infrastructure
spec:
  # Deleting this claim leaves the server.
  management: Manage
  parameters:
    name: west-cp1
    sovereignFQDN: west.example.net
    role: control-plane
    serverType: cx43
    image: ubuntu-24.04
    region: fsn1
    networkRef: {name: main}
    privateIp: 10.0.1.9 # clear of the low addresses, which Hetzner gives to whoever states none
    sshKeyRefs: [{name: operator}]
    firewallRefs: [{name: main}]
    backups: true
    deleteProtection: true
    userDataFrom:
      secretKeyRef: {name: cloud-init, key: control-plane}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata:
  name: worker-1
  namespace: infrastructure
spec:
  parameters:
    name: west-w1
    sovereignFQDN: west.example.net
    role: worker
    serverType: cx33
    image: ubuntu-24.04
    region: fsn1
    networkRef: {name: main}
    privateIp: 10.0.1.10
    sshKeyRefs: [{name: operator}]
    firewallRefs: [{name: main}]
    userDataFrom:
      secretKeyRef: {name: cloud-init, key: worker}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata:
  name: worker-2
  namespace: infrastructure
spec:
  parameters:
    name: west-w2
    sovereignFQDN: west.example.net
    role: worker
    serverType: cax21
    image: ubuntu-24.04
    region: nbg1
    networkRef: {name: main}
    sshKeyRefs: [{name: operator}]
    firewallRefs: [{name: main}]
    userDataFrom:
      secretKeyRef: {name: cloud-init, key: worker}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerVolume
metadata:
  name: worker-1-data
  namespace: infrastructure
spec:
  management: Manage
  parameters:
    name: west-w1-data
    sovereignFQDN: west.example.net
    size: 100
    format: ext4
    serverRef: {name: worker-1}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerLoadBalancer
metadata:
  name: ingress
  namespace: infrastructure
spec:
  parameters:
    name: west-lb
    sovereignFQDN: west.example.net
    type: lb11
    region: fsn1
    algorithm: round_robin
    networkRef: {name: main}
    targetServerRefs: [{name: control-plane-1}]
    targetLabelSelectors: [catalyst.openova.io/role=worker]
    services:
      - protocol: tcp
        listenPort: 80
        destinationPort: 31080
        healthCheck:
          protocol: http
          http: {path: /healthz, statusCodes: ["2??"]}
      - {protocol: tcp, listenPort: 443, destinationPort: 31443}
