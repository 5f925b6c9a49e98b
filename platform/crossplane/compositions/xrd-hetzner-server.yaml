@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/hetzner-fields.yaml" as field %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "HetznerServer" %@
@% set required = ["name", "serverType", "region"] %@
@% set columns = {
  "SERVER-ID": ".status.serverId",
  "ROLE": ".spec.parameters.role",
  "TYPE": ".spec.parameters.serverType",
  "REGION": ".spec.parameters.region",
  "PUBLIC-IP": ".status.publicIPv4",
} %@

@% block description %@
A cloud server. Its SSH keys, user data and `publicNet` are read only when it is created, and
are never sent for an adopted one.
@% endblock %@

@% block parameters %@
name:
  type: string
  description: >-
    The server's name, unique in the project: a host name of letters, digits, hyphens and dots.
    An adopted server must have this name before anything is written to it.
  maxLength: 253
  pattern: ^[a-zA-Z0-9]([-a-zA-Z0-9]{0,61}[a-zA-Z0-9])?(\.[a-zA-Z0-9]([-a-zA-Z0-9]{0,61}[a-zA-Z0-9])?)*$
region:
  <<: *location
  description: The location, such as `fsn1`, `nbg1`, `hel1`, `ash`, `hil` or `sin`.
@% with is_pool = false %@@% include "partials/hetzner-server-fields.yaml" %@@% endwith %@
sshKeyName:
  <<: *hetzner-name
  description: The name of an SSH key in the project, for root. With no key at all, Hetzner mails a root password.
  x-kubernetes-validations: [*fixed]
networkId: &network-id
  <<: *id
  description: The numeric ID of a private network to join, in quotes. Removing it detaches the server.
  x-kubernetes-validations: [*is-id, *fixed]
networkRef:
  <<: *ref
  description: The HetznerNetwork claim to join, in place of `networkId`.
  x-kubernetes-validations: [*fixed]
privateIp: &address
  <<: *private-ip
  description: >-
    The server's address in that network, within one of its subnets. Left out, Hetzner picks
    one. It cannot change while the server is in the network.
  x-kubernetes-validations: [*is-private-ip, *fixed]
aliasIps: &aliases
  <<: *set
  description: Further addresses of the server in that network. Left out, the live ones stay.
  maxItems: 10
  items: *private-ip
additionalNetworks:
  type: array
  description: Further private networks. Removing an entry detaches the server from that network.
  maxItems: 8
  x-kubernetes-validations:
    - rule: >-
        self.all(a, self.filter(b, has(a.networkId) && has(b.networkId) && a.networkId == b.networkId
        || has(a.networkRef) && has(b.networkRef) && a.networkRef.name == b.networkRef.name).size() < 2)
      message: names one network twice; remove one entry
  items:
    type: object
    x-kubernetes-validations:
      - rule: has(self.networkId) != has(self.networkRef)
        message: needs either networkId or networkRef
      - rule: "!has(self.privateIp) || !has(self.aliasIps) || !(self.privateIp in self.aliasIps)"
        fieldPath: .aliasIps
        message: repeats privateIp; name each address once
    properties:
      networkId:
        <<: *network-id
        x-kubernetes-validations: [*is-id]
      networkRef:
        <<: *ref
        description: The HetznerNetwork claim to join, in place of `networkId`.
      privateIp:
        <<: *address
        x-kubernetes-validations: [*is-private-ip]
      aliasIps: *aliases
publicNet:
  type: object
  description: Which public addresses a new server gets. Left out, it gets both.
  x-kubernetes-validations:
    - *fixed
@% for version in ["ipv4", "ipv6"] %@
    - rule: self.@{ version }@Enabled || !has(self.@{ version }@Id)
      fieldPath: .@{ version }@Id
      message: cannot be set while @{ version }@Enabled is false; remove one of the two
@% endfor %@
  properties:
    @{ field.public_switches() | indent(4) }@
    ipv4Id:
      <<: *id
      description: >-
        The numeric ID, in quotes, of an unassigned primary IPv4 address in the server's location,
        to take in place of a new one. The provider has no kind for primary IPs, so make it in
        Hetzner; switch its auto-delete off if it is to outlive the server.
    ipv6Id:
      <<: *id
      description: The same for a primary IPv6 range.
placementGroupRef:
  <<: *ref
  description: The HetznerPlacementGroup claim to be in. Hetzner moves only a server that is off.
placementGroupName:
  <<: *object-name
  description: >-
    The `metadata.name` of one of the provider's PlacementGroup objects. Hetzner moves only a
    server that is off.
  pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
placementGroupId:
  <<: *id
  description: A placement group's numeric ID, in quotes. With no group stated, the live one stays.
deleteProtection:
  <<: *delete-protection
  description: >-
    Makes Hetzner refuse to delete or rebuild the server. While it is on, deleting the claim
    leaves the server, even under `Own`. Left out, the live setting stays.
@% endblock %@

@% block rules %@
- @{ rule.agrees_with_label("role", "catalyst.openova.io/role") }@
- rule: has(self.image) || has(self.imageRef)
  fieldPath: .image
  message: is required unless there is an imageRef; add one of the two
- @{ rule.not_both("image", "imageRef") }@
- rule: "!has(self.imageRef) || has(oldSelf.imageRef)"
  fieldPath: .imageRef
  message: cannot be added later, because that would replace the resource; add a new claim instead
- @{ rule.not_both("networkId", "networkRef") }@
- @{ rule.not_both("userData", "userDataFrom") }@
- @{ rule.not_both("placementGroupName", "placementGroupId") }@
- @{ rule.not_both("placementGroupName", "placementGroupRef") }@
- @{ rule.not_both("placementGroupId", "placementGroupRef") }@
@% for name in ["privateIp", "aliasIps"] %@
- @{ rule.needs_one_of(name, "networkId", "networkRef") }@
@% endfor %@
@% for name in ["userData", "userDataFrom", "sshKeyName", "sshKeyNames", "sshKeyIds", "sshKeyRefs", "publicNet"] %@
- @{ rule.set_at_creation(name) }@
@% endfor %@
- rule: "!has(self.firewallIds) || !has(self.firewallRefs) || size(self.firewallIds) + size(self.firewallRefs) <= 5"
  fieldPath: .firewallRefs
  message: and firewallIds name more than the 5 firewalls that a server can have
- rule: "!has(self.sshKeyName) || !has(self.sshKeyNames) || !(self.sshKeyName in self.sshKeyNames)"
  fieldPath: .sshKeyNames
  message: repeats sshKeyName; name each key once
- rule: "!has(self.privateIp) || !has(self.aliasIps) || !(self.privateIp in self.aliasIps)"
  fieldPath: .aliasIps
  message: repeats privateIp; name each address once
- rule: >-
    !has(self.additionalNetworks) || !self.additionalNetworks.exists(n,
    has(n.networkId) && has(self.networkId) && n.networkId == self.networkId
    || has(n.networkRef) && has(self.networkRef) && n.networkRef.name == self.networkRef.name)
  fieldPath: .additionalNetworks
  message: repeats the first network; name each network once
- rule: >-
    !has(self.publicNet) || self.publicNet.ipv4Enabled || self.publicNet.ipv6Enabled
    || has(self.networkId) || has(self.networkRef) || has(self.additionalNetworks) && size(self.additionalNetworks) > 0
  fieldPath: .publicNet
  message: leaves the server with no network at all; enable an address or join a private network
@% endblock %@

@% block reported %@
serverId:
  type: string
  description: The server's ID, once it is verified and in all its networks.
publicIPv4:
  type: string
  description: The public IPv4 address, if it has one.
  example: 192.0.2.10
publicIPv6:
  type: string
  description: The first address of the public IPv6 range, if it has one.
privateIPv4:
  type: string
  description: The address in the first private network.
  example: 10.255.255.254
notCreated:
  type: boolean
  description: True while the claim has yet to make its server.
@{ field.leaves_resource() }@
@% endblock %@
