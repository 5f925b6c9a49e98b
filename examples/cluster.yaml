# A whole cluster: three control planes and twelve workers with no public address, behind a NAT
# gateway and a load balancer. The Secret cloud-init sets up forwarding, routes and Kubernetes.
apiVersion: compose.openova.io/v1alpha1
kind: HetznerNetwork
metadata: {name: east, namespace: infrastructure}
spec:
  parameters:
    name: east
    ipRange: 10.0.0.0/16
    networkZone: eu-central
    subnetIpRange: 10.0.1.0/24
    routes:
      - destination: 0.0.0.0/0
        gatewayServerRef: {name: east-gateway}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerSSHKey
metadata: {name: east, namespace: infrastructure}
spec:
  parameters:
    name: east
    publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++U operator@example.com
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerFirewall
metadata: {name: east-edge, namespace: infrastructure}
spec:
  parameters:
    name: east-edge
    labelSelectors: [catalyst.openova.io/role=edge]
    rules:
      - {direction: in, protocol: tcp, port: "22", sourceIps: [192.0.2.0/28], description: office}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServer
metadata: {name: east-gateway, namespace: infrastructure}
spec:
  parameters:
    name: east-gateway
    role: edge
    serverType: cx23
    image: ubuntu-24.04
    region: fsn1
    networkRef: {name: east}
    sshKeyRefs: [{name: east}]
    userDataFrom:
      secretKeyRef: {name: cloud-init, key: gateway}
---
# The address that traffic leaves from. It outlives a replacement of the gateway.
apiVersion: compose.openova.io/v1alpha1
kind: HetznerFloatingIP
metadata: {name: east-egress, namespace: infrastructure}
spec:
  parameters:
    name: east-egress
    type: ipv4
    region: fsn1
    serverRef: {name: east-gateway}
---
# A pool makes its own placement groups: one here, and two for the workers.
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServerPool
metadata: {name: east-control-plane, namespace: infrastructure}
spec:
  parameters:
    name: east-control-plane
    count: 3
    serverType: cx33
    image: ubuntu-24.04
    regions: [fsn1]
    networkRef: {name: east}
    publicNet: {ipv4Enabled: false, ipv6Enabled: false}
    sshKeyRefs: [{name: east}]
    userDataFrom:
      secretKeyRef: {name: cloud-init, key: control-plane}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerServerPool
metadata: {name: east-worker, namespace: infrastructure}
spec:
  parameters:
    name: east-worker
    count: 12
    serverType: cx43
    image: ubuntu-24.04
    regions: [fsn1, nbg1, hel1]
    networkRef: {name: east}
    publicNet: {ipv4Enabled: false, ipv6Enabled: false}
    sshKeyRefs: [{name: east}]
    userDataFrom:
      secretKeyRef: {name: cloud-init, key: worker}
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerCertificate
metadata: {name: east, namespace: infrastructure}
spec:
  parameters:
    name: east
    domainNames: [east.example.net, "*.east.example.net"]
---
apiVersion: compose.openova.io/v1alpha1
kind: HetznerLoadBalancer
metadata: {name: east-ingress, namespace: infrastructure}
spec:
  parameters:
    name: east-ingress
    type: lb11
    region: fsn1
    networkRef: {name: east}
    targetPoolRefs: [{name: east-worker}]
    services:
      - protocol: https
        listenPort: 443
        destinationPort: 31080
        http:
          certificateRefs: [{name: east}]
          redirectHttp: true
