@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/hetzner-fields.yaml" as field %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "HetznerServerPool" %@
@% set required = ["name", "count", "serverType", "regions"] %@
@% set columns = {
  "COUNT": ".spec.parameters.count",
  "READY-MEMBERS": ".status.readyMembers",
  "OUTDATED": ".status.outdatedMembers",
  "TYPE": ".spec.parameters.serverType",
} %@

@% block description %@
Like servers from one claim, named `<name>-1`, `<name>-2` and so on, in placement groups of ten. A
resize goes one member at a time. A new image, region, key, `publicNet` or user data applies to new
members only; any other change applies to all at once. With `adoptedMembers`, the default level is
`Observe`.
@% endblock %@

@% block parameters %@
name:
  type: string
  description: >-
    What the names of its servers and placement groups start with, and the value of their label
    `compose.openova.io/pool`. It has lower-case letters, digits and hyphens.
  maxLength: 59
  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
  x-kubernetes-validations: [*fixed]
count:
  type: integer
  description: >-
    How many members it has: those with the lowest numbers that are not retired. Under `Manage` and
    `Own`, a lower count deletes the highest, with no drain.
  minimum: 0
  maximum: 100
retiredMembers:
  <<: *set
  description: >-
    Members to delete, by name, whose numbers are then skipped. With `count` lowered by as many, the
    pool shrinks by just these; with the same `count`, new members take their place.
  maxItems: 500
  items: &member-name
    type: string
    description: The pool's name, a hyphen and a number.
    maxLength: 63
    pattern: ^[-a-z0-9]+-[1-9][0-9]{0,2}$
regions:
  type: array
  description: The locations that members go to in turn, by their numbers.
  minItems: 1
  maxItems: 10
  items:
    type: string
    description: A location, such as `fsn1`.
    maxLength: 16
    pattern: ^[a-z]+[0-9]{0,2}$
  x-kubernetes-validations:
    - rule: self.all(a, self.exists_one(b, a == b))
      message: names one location twice; remove one
@% with is_pool = true %@@% include "partials/hetzner-server-fields.yaml" %@@% endwith %@
networkId:
  <<: *id
  description: The numeric ID of a private network to join, in quotes. Hetzner picks the addresses.
  x-kubernetes-validations: [*is-id, *fixed]
networkRef:
  <<: *ref
  description: The HetznerNetwork claim to join, in place of `networkId`.
  x-kubernetes-validations: [*fixed]
publicNet:
  type: object
  description: Which public addresses a new member gets. Left out, it gets both.
  properties:
    @{ field.public_switches() | indent(4) }@
deleteProtection:
  <<: *delete-protection
  description: >-
    Makes Hetzner refuse to delete or rebuild the members. While it is on, the pool cannot shrink,
    and deleting the claim leaves them. Left out, the live setting stays.
adoptedMembers:
  type: array
  description: Servers that exist already under a member's name. Each stays in the placement group that it has.
  maxItems: 100
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [name]
  items:
    type: object
    required: [name, id]
    properties:
      name: *member-name
      id: &adopted-id
        <<: *id
        x-kubernetes-validations: [*is-id, *fixed]
      image:
        type: string
        description: Its image, if that is not the pool's.
        maxLength: 128
        pattern: ^[a-zA-Z0-9][-a-zA-Z0-9._]*$
      region:
        <<: *location
        description: Its location, if that is not the one that its number gives.
adoptedPlacementGroups:
  type: array
  description: Placement groups that exist already under the names that the pool would give them.
  maxItems: 60
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [name]
  items:
    type: object
    required: [name, id]
    properties:
      name: *member-name
      id: *adopted-id
@% endblock %@

@% block rules %@
- @{ rule.agrees_with_label("role", "catalyst.openova.io/role") }@
- @{ rule.agrees_with_label("name", "compose.openova.io/pool") }@
- rule: has(self.image) || has(self.imageRef)
  fieldPath: .image
  message: is required unless there is an imageRef; add one of the two
- @{ rule.not_both("image", "imageRef") }@
- @{ rule.not_both("networkId", "networkRef") }@
- @{ rule.not_both("userData", "userDataFrom") }@
- rule: (has(self.networkId) || has(self.networkRef)) == (has(oldSelf.networkId) || has(oldSelf.networkRef))
  fieldPath: .networkRef
  message: cannot be added or removed later, because members keep their network; add a new claim instead
- rule: "!has(self.labels) || size(self.labels) < 64"
  fieldPath: .labels
  message: must leave room for the pool's own label; keep 63 at most
- rule: "!has(self.firewallIds) || !has(self.firewallRefs) || size(self.firewallIds) + size(self.firewallRefs) <= 5"
  fieldPath: .firewallRefs
  message: and firewallIds name more than the 5 firewalls that a server can have
- rule: >-
    !has(self.publicNet) || self.publicNet.ipv4Enabled || self.publicNet.ipv6Enabled
    || has(self.networkId) || has(self.networkRef)
  fieldPath: .publicNet
  message: leaves the members with no network at all; enable an address or join a private network
@% for list, name in {"retiredMembers": "it", "adoptedMembers": "it.name", "adoptedPlacementGroups": "it.name"}.items() %@
- rule: >-
    !has(self.@{ list }@) || self.@{ list }@.all(it,
    @{ name }@.startsWith(self.name + '-') && @{ name }@.lastIndexOf('-') == size(self.name))
  fieldPath: .@{ list }@
  message: must have only names that are the pool's name, a hyphen and a number
@% endfor %@
@% endblock %@

@% block reported %@
labelSelector:
  type: string
  description: The Hetzner label selector that matches the members.
  example: compose.openova.io/pool=placeholder
readyMembers:
  type: integer
  description: How many members are Ready.
outdatedMembers:
  type: integer
  description: How many members were made with another image, region, key, `publicNet` or user data than a new one would be.
members:
  type: array
  description: The members, by number.
  items:
    type: object
    properties:
      name: {type: string, description: The server's name.}
      serverId: {type: string, description: "Its ID, once it is verified and in its network."}
      region: {type: string, description: Its location.}
      image: {type: string, description: The image that it was made from.}
      publicIPv4: {type: string, description: "Its public address, if it has one."}
      privateIPv4: {type: string, description: "Its private address, if it has one."}
      ready: {type: boolean, description: Whether it is Ready.}
      outdated: {type: boolean, description: Whether a new member would differ from it. Retire it to replace it.}
placementGroups:
  type: array
  description: The placement groups that it has.
  items:
    type: object
    properties:
      name: {type: string, description: The group's name.}
      id: {type: string, description: "Its ID, once it is verified."}
@% endblock %@
