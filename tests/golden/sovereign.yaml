apiVersion: compose.openova.io/v1alpha1
kind: XHetznerNetwork
metadata:
  name: main-839ee
  uid: 839ee2cd-94af-574d-86cf-7c15606f6523
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerNetwork infrastructure/main
spec:
  parameters:
    name: west-net
    sovereignFQDN: west.example.net
    ipRange: 10.0.0.0/16
    networkZone: eu-central
    subnetIpRange: 10.0.1.0/24
    subnets:
      - ipRange: 10.0.2.0/24
        type: cloud
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerNetwork
    namespace: infrastructure
    name: main
status:
  management: Own
  networkId: "9000692181132817"
  subnetIpRange: 10.0.1.0/24
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Network
metadata:
  name: main-839ee-8d1b4bd0ad94
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/sovereign\"]"
    crossplane.io/external-name: "9000692181132817"
    crossplane.io/composition-resource-name: network
  labels:
    compose.openova.io/deletes: network-9000692181132817
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    ipRange: 10.0.0.0/16
    labels:
      catalyst.openova.io/sovereign: west.example.net
    name: west-net
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: main-839ee-858d0c1edade
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: network-after-subnet-10.0.1.0/24
spec:
  by:
    apiVersion: network.hetzner.crossplane.io/v1alpha1
    kind: Subnet
    resourceRef:
      name: main-839ee-1f3b4c02e582
  of:
    apiVersion: network.hetzner.crossplane.io/v1alpha1
    kind: Network
    resourceRef:
      name: main-839ee-8d1b4bd0ad94
  replayDeletion: true
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: main-839ee-8221c14b4913
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: network-after-subnet-10.0.2.0/24
spec:
  by:
    apiVersion: network.hetzner.crossplane.io/v1alpha1
    kind: Subnet
    resourceRef:
      name: main-839ee-23eec62e4b95
  of:
    apiVersion: network.hetzner.crossplane.io/v1alpha1
    kind: Network
    resourceRef:
      name: main-839ee-8d1b4bd0ad94
  replayDeletion: true
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Network
metadata:
  name: main-839ee-1bde11b1bc37
  annotations:
    compose.openova.io/watches: network
    crossplane.io/external-name: "9000692181132817"
    crossplane.io/composition-resource-name: network-witness
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Subnet
metadata:
  name: main-839ee-1f3b4c02e582
  annotations:
    crossplane.io/external-name: 9000692181132817-10.0.1.0/24
    crossplane.io/composition-resource-name: subnet-10.0.1.0/24
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    ipRange: 10.0.1.0/24
    networkId: 9000692181132817
    networkZone: eu-central
    type: cloud
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Subnet
metadata:
  name: main-839ee-6cfa1b14507e
  annotations:
    compose.openova.io/watches: subnet-10.0.1.0/24
    crossplane.io/external-name: 9000692181132817-10.0.1.0/24
    crossplane.io/composition-resource-name: subnet-10.0.1.0/24-witness
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider:
    ipRange: 10.0.1.0/24
    networkId: 9000692181132817
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Subnet
metadata:
  name: main-839ee-23eec62e4b95
  annotations:
    crossplane.io/external-name: 9000692181132817-10.0.2.0/24
    crossplane.io/composition-resource-name: subnet-10.0.2.0/24
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    ipRange: 10.0.2.0/24
    networkId: 9000692181132817
    networkZone: eu-central
    type: cloud
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Subnet
metadata:
  name: main-839ee-0a3472fef348
  annotations:
    compose.openova.io/watches: subnet-10.0.2.0/24
    crossplane.io/external-name: 9000692181132817-10.0.2.0/24
    crossplane.io/composition-resource-name: subnet-10.0.2.0/24-witness
  labels:
    crossplane.io/composite: main-839ee
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider:
    ipRange: 10.0.2.0/24
    networkId: 9000692181132817
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: compose.openova.io/v1alpha1
kind: XHetznerFirewall
metadata:
  name: main-81ff1
  uid: 81ff14d5-07b9-5b64-a4d2-ed7e8d6f1ff3
  labels:
    crossplane.io/composite: main-81ff1
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerFirewall infrastructure/main
spec:
  parameters:
    name: west-fw
    sovereignFQDN: west.example.net
    rules:
      - direction: in
        protocol: icmp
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
        port: "22"
        sourceIps:
          - 192.0.2.0/28
        description: office
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerFirewall
    namespace: infrastructure
    name: main
status:
  firewallId: "9000183931859468"
  management: Own
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Firewall
metadata:
  name: main-81ff1-f5debd9bae2f
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/sovereign\"]"
    crossplane.io/external-name: "9000183931859468"
    crossplane.io/composition-resource-name: firewall
  labels:
    compose.openova.io/deletes: firewall-9000183931859468
    crossplane.io/composite: main-81ff1
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    labels:
      catalyst.openova.io/sovereign: west.example.net
    name: west-fw
    rule:
      - direction: in
        protocol: icmp
        sourceIps:
          - 0.0.0.0/0
          - "::/0"
      - direction: in
        port: "6443"
        protocol: tcp
        sourceIps:
          - 0.0.0.0/0
          - "::/0"
      - description: office
        direction: in
        port: "22"
        protocol: tcp
        sourceIps:
          - 192.0.2.0/28
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Firewall
metadata:
  name: main-81ff1-9542feda9d39
  annotations:
    compose.openova.io/watches: firewall
    crossplane.io/external-name: "9000183931859468"
    crossplane.io/composition-resource-name: firewall-witness
  labels:
    crossplane.io/composite: main-81ff1
    crossplane.io/claim-name: main
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: compose.openova.io/v1alpha1
kind: XHetznerSSHKey
metadata:
  name: operator-36c87
  uid: 36c876ae-c84c-5bf0-afd5-ed3697886fb0
  labels:
    crossplane.io/composite: operator-36c87
    crossplane.io/claim-name: operator
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerSSHKey infrastructure/operator
spec:
  parameters:
    name: west-operator
    sovereignFQDN: west.example.net
    publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++T operator@example.com
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerSSHKey
    namespace: infrastructure
    name: operator
status:
  fingerprint: placeholder
  management: Own
  sshKeyId: "9000277423580562"
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: SSHKey
metadata:
  name: operator-36c87-a230e3b8683d
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/sovereign\"]"
    crossplane.io/external-name: "9000277423580562"
    crossplane.io/composition-resource-name: ssh-key
  labels:
    compose.openova.io/deletes: sshkey-9000277423580562
    crossplane.io/composite: operator-36c87
    crossplane.io/claim-name: operator
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    labels:
      catalyst.openova.io/sovereign: west.example.net
    name: west-operator
    publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++T operator@example.com
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: SSHKey
metadata:
  name: operator-36c87-40f9854d9631
  annotations:
    compose.openova.io/watches: ssh-key
    crossplane.io/external-name: "9000277423580562"
    crossplane.io/composition-resource-name: ssh-key-witness
  labels:
    crossplane.io/composite: operator-36c87
    crossplane.io/claim-name: operator
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: compose.openova.io/v1alpha1
kind: XHetznerServer
metadata:
  name: control-plane-1-9150a
  uid: 9150ad6d-1bf9-5b62-9ea9-078e423a35a9
  labels:
    crossplane.io/composite: control-plane-1-9150a
    crossplane.io/claim-name: control-plane-1
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerServer infrastructure/control-plane-1, HetznerFirewall infrastructure/main, HetznerNetwork infrastructure/main
spec:
  management: Manage
  parameters:
    name: west-cp1
    sovereignFQDN: west.example.net
    role: control-plane
    serverType: cx43
    image: ubuntu-24.04
    region: fsn1
    networkRef:
      name: main
    privateIp: 10.0.1.9
    sshKeyRefs:
      - name: operator
    firewallRefs:
      - name: main
    backups: true
    deleteProtection: true
    userDataFrom:
      secretKeyRef:
        name: cloud-init
        key: control-plane
    keepDisk: true
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerServer
    namespace: infrastructure
    name: control-plane-1
status:
  leavesResource: true
  management: Manage
  privateIPv4: 10.0.1.9
  publicIPv4: 192.0.2.10
  publicIPv6: 2001:db8::10
  serverId: "9000721247799043"
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: NetworkAttachment
metadata:
  name: control-plane-1-9150a-1ec6382f9cbe
  labels:
    crossplane.io/composite: control-plane-1-9150a
    crossplane.io/claim-name: control-plane-1
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: network-9000692181132817
spec:
  deletionPolicy: Orphan
  forProvider:
    ip: 10.0.1.9
    networkId: 9000692181132817
    serverId: 9000721247799043
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Server
metadata:
  name: control-plane-1-9150a-5a96146e066b
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/role\", \"catalyst.openova.io/sovereign\"]"
    compose.openova.io/references: "{\"HetznerFirewall/main\": \"9000183931859468\", \"HetznerNetwork/main\": \"9000692181132817\"}"
    crossplane.io/external-name: "9000721247799043"
    crossplane.io/composition-resource-name: server
  labels:
    uses.compose.openova.io/firewall-9000183931859468: stays
    uses.compose.openova.io/network-9000692181132817: stays
    crossplane.io/composite: control-plane-1-9150a
    crossplane.io/claim-name: control-plane-1
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider:
    backups: true
    deleteProtection: true
    firewallIds:
      - 9000183931859468
    image: ubuntu-24.04
    keepDisk: true
    labels:
      catalyst.openova.io/role: control-plane
      catalyst.openova.io/sovereign: west.example.net
    location: fsn1
    name: west-cp1
    rebuildProtection: true
    serverType: cx43
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: compose.openova.io/v1alpha1
kind: XHetznerServer
metadata:
  name: worker-1-68048
  uid: 68048b84-28ac-5470-89f3-c681470cb271
  labels:
    crossplane.io/composite: worker-1-68048
    crossplane.io/claim-name: worker-1
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerServer infrastructure/worker-1, HetznerFirewall infrastructure/main, HetznerNetwork infrastructure/main
spec:
  parameters:
    name: west-w1
    sovereignFQDN: west.example.net
    role: worker
    serverType: cx33
    image: ubuntu-24.04
    region: fsn1
    networkRef:
      name: main
    privateIp: 10.0.1.10
    sshKeyRefs:
      - name: operator
    firewallRefs:
      - name: main
    userDataFrom:
      secretKeyRef:
        name: cloud-init
        key: worker
    keepDisk: true
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerServer
    namespace: infrastructure
    name: worker-1
status:
  management: Own
  privateIPv4: 10.0.1.10
  publicIPv4: 192.0.2.10
  publicIPv6: 2001:db8::10
  serverId: "9000427379054009"
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: NetworkAttachment
metadata:
  name: worker-1-68048-aae94126c089
  labels:
    crossplane.io/composite: worker-1-68048
    crossplane.io/claim-name: worker-1
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: network-9000692181132817
spec:
  deletionPolicy: Orphan
  forProvider:
    ip: 10.0.1.10
    networkId: 9000692181132817
    serverId: 9000427379054009
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Server
metadata:
  name: worker-1-68048-e6cc30413d6c
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/role\", \"catalyst.openova.io/sovereign\"]"
    compose.openova.io/references: "{\"HetznerFirewall/main\": \"9000183931859468\", \"HetznerNetwork/main\": \"9000692181132817\"}"
    crossplane.io/external-name: "9000427379054009"
    crossplane.io/composition-resource-name: server
  labels:
    compose.openova.io/deletes: server-9000427379054009
    uses.compose.openova.io/firewall-9000183931859468: goes
    uses.compose.openova.io/network-9000692181132817: goes
    crossplane.io/composite: worker-1-68048
    crossplane.io/claim-name: worker-1
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    firewallIds:
      - 9000183931859468
    image: ubuntu-24.04
    keepDisk: true
    labels:
      catalyst.openova.io/role: worker
      catalyst.openova.io/sovereign: west.example.net
    location: fsn1
    name: west-w1
    serverType: cx33
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Server
metadata:
  name: worker-1-68048-285281a55353
  annotations:
    compose.openova.io/watches: server
    crossplane.io/external-name: "9000427379054009"
    crossplane.io/composition-resource-name: server-witness
  labels:
    crossplane.io/composite: worker-1-68048
    crossplane.io/claim-name: worker-1
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: compose.openova.io/v1alpha1
kind: XHetznerServer
metadata:
  name: worker-2-22253
  uid: 222532bd-3af1-5772-88ca-4345376dcd82
  labels:
    crossplane.io/composite: worker-2-22253
    crossplane.io/claim-name: worker-2
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerServer infrastructure/worker-2, HetznerFirewall infrastructure/main, HetznerNetwork infrastructure/main
spec:
  parameters:
    name: west-w2
    sovereignFQDN: west.example.net
    role: worker
    serverType: cax21
    image: ubuntu-24.04
    region: nbg1
    networkRef:
      name: main
    sshKeyRefs:
      - name: operator
    firewallRefs:
      - name: main
    userDataFrom:
      secretKeyRef:
        name: cloud-init
        key: worker
    keepDisk: true
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerServer
    namespace: infrastructure
    name: worker-2
status:
  management: Own
  privateIPv4: 10.255.255.254
  publicIPv4: 192.0.2.10
  publicIPv6: 2001:db8::10
  serverId: "9000191421822834"
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: NetworkAttachment
metadata:
  name: worker-2-22253-dafbffdb2dd6
  labels:
    crossplane.io/composite: worker-2-22253
    crossplane.io/claim-name: worker-2
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: network-9000692181132817
spec:
  deletionPolicy: Orphan
  forProvider:
    networkId: 9000692181132817
    serverId: 9000191421822834
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Server
metadata:
  name: worker-2-22253-0a9095ebd801
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/role\", \"catalyst.openova.io/sovereign\"]"
    compose.openova.io/references: "{\"HetznerFirewall/main\": \"9000183931859468\", \"HetznerNetwork/main\": \"9000692181132817\"}"
    crossplane.io/external-name: "9000191421822834"
    crossplane.io/composition-resource-name: server
  labels:
    compose.openova.io/deletes: server-9000191421822834
    uses.compose.openova.io/firewall-9000183931859468: goes
    uses.compose.openova.io/network-9000692181132817: goes
    crossplane.io/composite: worker-2-22253
    crossplane.io/claim-name: worker-2
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    firewallIds:
      - 9000183931859468
    image: ubuntu-24.04
    keepDisk: true
    labels:
      catalyst.openova.io/role: worker
      catalyst.openova.io/sovereign: west.example.net
    location: nbg1
    name: west-w2
    serverType: cax21
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Server
metadata:
  name: worker-2-22253-6d3432620b3e
  annotations:
    compose.openova.io/watches: server
    crossplane.io/external-name: "9000191421822834"
    crossplane.io/composition-resource-name: server-witness
  labels:
    crossplane.io/composite: worker-2-22253
    crossplane.io/claim-name: worker-2
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: compose.openova.io/v1alpha1
kind: XHetznerVolume
metadata:
  name: worker-1-data-feb29
  uid: feb29277-6701-511f-b471-2f94358f9604
  labels:
    crossplane.io/composite: worker-1-data-feb29
    crossplane.io/claim-name: worker-1-data
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerVolume infrastructure/worker-1-data, HetznerServer infrastructure/worker-1
spec:
  management: Manage
  parameters:
    name: west-w1-data
    sovereignFQDN: west.example.net
    size: 100
    format: ext4
    serverRef:
      name: worker-1
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerVolume
    namespace: infrastructure
    name: worker-1-data
status:
  linuxDevice: /dev/disk/by-id/placeholder
  management: Manage
  serverId: "9000427379054009"
  volumeId: "9000802209319279"
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: VolumeAttachment
metadata:
  name: worker-1-data-feb29-3def3051d529
  annotations:
    crossplane.io/external-name: "9000802209319279"
    crossplane.io/composition-resource-name: attachment-9000427379054009
  labels:
    crossplane.io/composite: worker-1-data-feb29
    crossplane.io/claim-name: worker-1-data
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider:
    serverId: 9000427379054009
    volumeId: 9000802209319279
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Volume
metadata:
  name: worker-1-data-feb29-a3da49e46d7f
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/sovereign\"]"
    compose.openova.io/references: "{\"HetznerServer/worker-1\": \"9000427379054009\"}"
    crossplane.io/external-name: "9000802209319279"
    crossplane.io/composition-resource-name: volume
  labels:
    uses.compose.openova.io/server-9000427379054009: stays
    crossplane.io/composite: worker-1-data-feb29
    crossplane.io/claim-name: worker-1-data
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider:
    labels:
      catalyst.openova.io/sovereign: west.example.net
    name: west-w1-data
    size: 100
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: compose.openova.io/v1alpha1
kind: XHetznerLoadBalancer
metadata:
  name: ingress-6b136
  uid: 6b1363d2-005c-54f9-a5b3-0dfbb4849cb7
  labels:
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
  annotations:
    compose.openova.io/placeholders: HetznerLoadBalancer infrastructure/ingress, HetznerNetwork infrastructure/main, HetznerServer infrastructure/control-plane-1
spec:
  parameters:
    name: west-lb
    sovereignFQDN: west.example.net
    type: lb11
    region: fsn1
    algorithm: round_robin
    networkRef:
      name: main
    targetServerRefs:
      - name: control-plane-1
    targetLabelSelectors:
      - catalyst.openova.io/role=worker
    services:
      - protocol: tcp
        listenPort: 80
        destinationPort: 31080
        healthCheck:
          protocol: http
          http:
            path: /healthz
            statusCodes:
              - 2??
        proxyProtocol: false
      - protocol: tcp
        listenPort: 443
        destinationPort: 31443
        proxyProtocol: false
  providerConfigRef:
    name: default-hcloud
  claimRef:
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerLoadBalancer
    namespace: infrastructure
    name: ingress
status:
  ipv4: 192.0.2.20
  ipv6: 2001:db8::20
  loadBalancerId: "9000499512053937"
  management: Own
  privateIPv4: 10.255.255.254
  conditions:
    - type: Fulfilled
      status: "True"
      reason: Available
      message: Everything that was asked for exists.
    - type: Synced
      status: "True"
      reason: ReconcileSuccess
    - type: Ready
      status: "True"
      reason: Available
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancer
metadata:
  name: ingress-6b136-9ab173858371
  annotations:
    compose.openova.io/claimed-labels: "[\"catalyst.openova.io/sovereign\"]"
    compose.openova.io/references: "{\"HetznerNetwork/main\": \"9000692181132817\", \"HetznerServer/control-plane-1\": \"9000721247799043\"}"
    crossplane.io/external-name: "9000499512053937"
    crossplane.io/composition-resource-name: load-balancer
  labels:
    compose.openova.io/deletes: loadbalancer-9000499512053937
    uses.compose.openova.io/network-9000692181132817: goes
    uses.compose.openova.io/server-9000721247799043: goes
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Delete
  forProvider:
    algorithm:
      - type: round_robin
    labels:
      catalyst.openova.io/sovereign: west.example.net
    loadBalancerType: lb11
    location: fsn1
    name: west-lb
  managementPolicies:
    - Observe
    - Delete
  providerConfigRef:
    name: default-hcloud
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancer
metadata:
  name: ingress-6b136-4470e33dd86b
  annotations:
    compose.openova.io/watches: load-balancer
    crossplane.io/external-name: "9000499512053937"
    crossplane.io/composition-resource-name: load-balancer-witness
  labels:
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
spec:
  deletionPolicy: Orphan
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: NetworkAttachment
metadata:
  name: ingress-6b136-5aa5ed65a309
  labels:
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: network-9000692181132817
spec:
  deletionPolicy: Orphan
  forProvider:
    loadBalancerId: 9000499512053937
    networkId: 9000692181132817
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancerService
metadata:
  name: ingress-6b136-2e0f01d9f729
  labels:
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: service-443
spec:
  deletionPolicy: Orphan
  forProvider:
    destinationPort: 31443
    listenPort: 443
    loadBalancerId: "9000499512053937"
    protocol: tcp
    proxyprotocol: false
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancerService
metadata:
  name: ingress-6b136-65d0454582e9
  labels:
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: service-80
spec:
  deletionPolicy: Orphan
  forProvider:
    destinationPort: 31080
    healthCheck:
      - http:
          - path: /healthz
            statusCodes:
              - 2??
        interval: 15
        port: 31080
        protocol: http
        retries: 3
        timeout: 10
    listenPort: 80
    loadBalancerId: "9000499512053937"
    protocol: tcp
    proxyprotocol: false
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancerTarget
metadata:
  name: ingress-6b136-39b57807702e
  labels:
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: target-labels-catalyst.openova.io/role=worker
spec:
  deletionPolicy: Orphan
  forProvider:
    labelSelector: catalyst.openova.io/role=worker
    loadBalancerId: 9000499512053937
    type: label_selector
    usePrivateIp: true
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancerTarget
metadata:
  name: ingress-6b136-9c7eb089a177
  labels:
    crossplane.io/composite: ingress-6b136
    crossplane.io/claim-name: ingress
    crossplane.io/claim-namespace: infrastructure
  annotations:
    crossplane.io/composition-resource-name: target-server-9000721247799043
spec:
  deletionPolicy: Orphan
  forProvider:
    loadBalancerId: 9000499512053937
    serverId: 9000721247799043
    type: server
    usePrivateIp: true
  managementPolicies:
    - Observe
  providerConfigRef:
    name: default-hcloud
