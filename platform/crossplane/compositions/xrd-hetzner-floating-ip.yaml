@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "HetznerFloatingIP" %@
@% set required = ["name", "type", "region"] %@
@% set columns = {
  "FLOATING-IP-ID": ".status.floatingIpId",
  "IP": ".status.ip",
  "SERVER-ID": ".status.serverId",
} %@

@% block description %@
A public address that can move between the servers of one network zone. A claim that names no
server leaves the assignment to a failover tool. The server itself has to be set up to answer on it.
@% endblock %@

@% block parameters %@
name: *hetzner-name
type:
  type: string
  description: "`ipv4` for one address, `ipv6` for a /64."
  enum: [ipv4, ipv6]
  x-kubernetes-validations: [*fixed]
region:
  <<: *location
  description: The home location, such as `fsn1`. Traffic is routed best to a server there.
description:
  type: string
  description: A note that Hetzner's console shows. Left out, the live one stays.
  minLength: 1
  maxLength: 255
serverId:
  <<: *id
  description: >-
    The numeric ID of the server to assign it to, in quotes. A change unassigns it first, and
    removing it unassigns it. If something else has moved it, the claim says so and leaves it there.
serverRef:
  <<: *ref
  description: The HetznerServer claim to assign it to, in place of `serverId`.
deleteProtection: *delete-protection
@% endblock %@

@% block rules %@
- @{ rule.not_both("serverId", "serverRef") }@
@% endblock %@

@% block reported %@
floatingIpId:
  type: string
  description: The floating IP's ID, once it is verified.
ip:
  type: string
  description: The address, or the first of the IPv6 range.
  example: 192.0.2.30
serverId:
  type: string
  description: The ID of the server that had it at the last poll.
@% endblock %@
