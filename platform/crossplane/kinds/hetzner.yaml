# The fields that we set on provider-hetzner's kinds, and what the provider does with them.
# docs/reference/extending/kind-tables.md gives the format.
# The kinds that had no claim in 0.1.0 stay allowed in Git.
apiVersion: hetzner.crossplane.io/v1beta1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Network
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  ipRange: {type: string, change: replacement}
  deleteProtection: {type: boolean, resetIfOmitted: true}
  exposeRoutesToVswitch: {type: boolean, resetIfOmitted: true}
reports: {}
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Subnet
terraform: true
replacement: refused
id: "{networkId}-{ipRange}"
forProvider:
  networkId: {type: number, change: replacement, parent: Network}
  ipRange: {type: string, change: replacement}
  networkZone: {type: string, change: replacement}
  type: {type: string, change: replacement}
  vswitchId: {type: number, change: replacement}
reports: {}
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Route
allowedInGit: true
terraform: true
replacement: refused
id: "{networkId}-{destination}"
forProvider:
  networkId: {type: number, change: replacement, parent: Network}
  destination: {type: string, change: replacement}
  gateway: {type: string, change: replacement}
reports: {}
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: ManagedCertificate
allowedInGit: true
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  domainNames: {type: list, change: replacement, listType: set}
  domainNames[]: string
reports:
  certificate: placeholder
  notValidAfter: "2999-01-01T00:00:00Z"
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Certificate
allowedInGit: true
terraform: true
replacement: refused
forProvider:
  # An import cannot read the private key, so any update would replace the certificate.
  name: {type: string, change: replacement}
  labels: {type: map, change: replacement, resetIfOmitted: true}
  # Terraform wants it even to delete the certificate.
  certificate: {type: string, change: replacement, resetIfOmitted: true}
  privateKeySecretRef: {type: object, change: replacement, writeOnly: true}
  privateKeySecretRef.namespace: {type: string, required: true}
  privateKeySecretRef.name: {type: string, required: true}
  privateKeySecretRef.key: {type: string, required: true}
reports:
  notValidAfter: "2999-01-01T00:00:00Z"
---
apiVersion: network.hetzner.crossplane.io/v1alpha1
kind: Firewall
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  rule: {type: list, listType: set}
  rule[].direction: string
  rule[].protocol: string
  rule[].port: string
  rule[].sourceIps: {type: list, listType: set}
  rule[].sourceIps[]: string
  rule[].destinationIps: {type: list, listType: set}
  rule[].destinationIps[]: string
  rule[].description: string
  applyTo: {type: list, listType: set}
  applyTo[].labelSelector: string
  applyTo[].server: number
reports: {}
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: SSHKey
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  publicKey: {type: string, change: replacement}
reports:
  fingerprint: placeholder
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: PlacementGroup
allowedInGit: true
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  type: string
reports: {}
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: FloatingIP
allowedInGit: true
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  type: {type: string, change: replacement}
  homeLocation: {type: string, change: replacement}
  description: {type: string, resetIfOmitted: true}
  deleteProtection: {type: boolean, resetIfOmitted: true}
reports:
  ipAddress: 192.0.2.30
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: FloatingIPAssignment
allowedInGit: true
terraform: true
replacement: refused
id: "{floatingIpId}"
forProvider:
  floatingIpId: {type: number, change: replacement, parent: FloatingIP}
  # The provider could move it in place, but Hetzner may refuse an address that is assigned.
  serverId: {type: number, change: replacement}
reports: {}
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Server
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  serverType:
    type: string
    change: outage
    why: a resize powers the server off; if Hetzner refuses the type, it stays off
  keepDisk: {type: boolean, writeOnly: true}
  image: {type: string, change: replacement, resetIfOmitted: true}
  location: {type: string, change: replacement}
  userData: {type: string, change: replacement, sensitive: true, writeOnly: true}
  sshKeys: {type: list, change: replacement, writeOnly: true, listType: set}
  sshKeys[]: string
  publicNet:
    {type: list, change: outage, why: changing the public addresses powers the server off, writeOnly: true}
  publicNet[].ipv4Enabled: boolean
  publicNet[].ipv6Enabled: boolean
  publicNet[].ipv4: number
  publicNet[].ipv6: number
  network: {type: list, listType: set, listKey: networkId, writeOnly: true}
  network[].networkId: {type: number, change: outage, why: the server is detached from the network}
  network[].ip: {type: string, change: outage, why: the server is detached and attached again, computed: true}
  network[].aliasIps: {type: list, listType: set}
  network[].aliasIps[]: string
  firewallIds: {type: list, listType: set}
  firewallIds[]: number
  placementGroupId:
    {type: number, change: outage, why: only a server that is off can be moved, resetIfOmitted: true}
  backups:
    {type: boolean, change: outage, to: false, why: all existing backups are erased, resetIfOmitted: true}
  deleteProtection: {type: boolean, resetIfOmitted: true}
  rebuildProtection: {type: boolean, resetIfOmitted: true}
reports:
  status: running
  ipv4Address: 192.0.2.10
  ipv6Address: "2001:db8::10"
  network[].ip: 10.255.255.254
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: NetworkAttachment
terraform: true
replacement: refused
id: "{serverId}-{networkId}"
forProvider:
  serverId: {type: number, change: replacement, parent: Server}
  networkId: {type: number, change: replacement, inParent: "network[].networkId"}
  ip: {type: string, change: replacement, computed: true}
  aliasIps: {type: list, listType: set, resetIfOmitted: true}
  aliasIps[]: string
reports:
  ip: 10.255.255.254
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Snapshot
allowedInGit: true
terraform: true
replacement: refused
nameField: description
forProvider:
  description: {type: string, resetIfOmitted: true}
  labels: {type: map, resetIfOmitted: true}
  serverId: {type: number, change: replacement}
reports: {}
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: Volume
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  size: number
  location: {type: string, change: replacement, computed: true}
  serverId: {type: number, change: outage, why: the volume is detached first}
  format: {type: string, writeOnly: true}
  automount: {type: boolean, writeOnly: true}
  deleteProtection: {type: boolean, resetIfOmitted: true}
reports:
  linuxDevice: /dev/disk/by-id/placeholder
---
apiVersion: server.hetzner.crossplane.io/v1alpha1
kind: VolumeAttachment
terraform: true
replacement: refused
id: "{volumeId}"
forProvider:
  volumeId: {type: number, change: replacement, parent: Volume}
  serverId: {type: number, change: replacement, inParent: serverId}
  automount: {type: boolean, change: replacement, writeOnly: true}
reports: {}
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancer
terraform: true
replacement: refused
forProvider:
  name: string
  labels: {type: map, resetIfOmitted: true}
  loadBalancerType: string
  location: {type: string, change: replacement, computed: true}
  networkZone: {type: string, change: replacement, computed: true}
  algorithm[].type: string
  deleteProtection: {type: boolean, resetIfOmitted: true}
reports:
  ipv4: 192.0.2.20
  ipv6: "2001:db8::20"
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: NetworkAttachment
terraform: true
replacement: refused
id: "{loadBalancerId}-{networkId}"
forProvider:
  loadBalancerId: {type: number, change: replacement, parent: LoadBalancer}
  networkId: {type: number, change: replacement}
  ip: {type: string, change: replacement, computed: true}
  enablePublicInterface:
    {type: boolean, change: outage, to: false, why: the public addresses stop answering, resetIfOmitted: true, default: true}
reports:
  ip: 10.255.255.254
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancerService
terraform: true
replacement: refused
id: "{loadBalancerId}__{listenPort}"
forProvider:
  loadBalancerId: {type: string, change: replacement, parent: LoadBalancer}
  protocol: {type: string, change: replacement}
  listenPort: {type: number, change: replacement}
  destinationPort: number
  proxyprotocol:
    type: boolean
    resetIfOmitted: true
    change: outage
    why: its targets refuse connections until they expect the same protocol
  healthCheck[].protocol: string
  healthCheck[].port: number
  healthCheck[].interval: number
  healthCheck[].timeout: number
  healthCheck[].retries: number
  healthCheck[].http[].domain: string
  healthCheck[].http[].path: string
  healthCheck[].http[].response: string
  healthCheck[].http[].statusCodes: {type: list, listType: set}
  healthCheck[].http[].statusCodes[]: string
  healthCheck[].http[].tls: boolean
  http[].certificates: {type: list, listType: set}
  http[].certificates[]: number
  http[].redirectHttp: boolean
  http[].stickySessions: boolean
  http[].cookieName: string
  http[].cookieLifetime: number
reports: {}
---
apiVersion: loadbalancer.hetzner.crossplane.io/v1alpha1
kind: LoadBalancerTarget
terraform: true
replacement: refused
id: "{loadBalancerId}__{type}__{serverId}{labelSelector}{ip}"
forProvider:
  loadBalancerId: {type: number, change: replacement, parent: LoadBalancer}
  type: {type: string, required: true, change: replacement}
  serverId: {type: number, change: replacement}
  labelSelector: {type: string, change: replacement}
  ip: {type: string, change: replacement}
  usePrivateIp: {type: boolean, change: outage, why: the target is removed and added again}
reports: {}
