@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "HetznerSnapshot" %@
@% set required = [] %@
@% set columns = {"SNAPSHOT-ID": ".status.snapshotId"} %@

@% block description %@
A copy of a server's disk, without its volumes, that new servers can start from. It is taken once,
and outlives its server. If it is deleted by hand, the claim says so and takes no other.
@% endblock %@

@% block parameters %@
name:
  type: string
  description: >-
    Its description in Hetzner, which need not be unique. A new snapshot needs one. An adopted one
    must have this description, or none if this is left out, before anything is written to it.
  minLength: 1
  maxLength: 1000
serverId:
  <<: *id
  description: >-
    The numeric ID of the server to copy, in quotes. The server is not stopped for that. An adopted
    snapshot needs no server.
  x-kubernetes-validations:
    - *is-id
    - &taken-once
      rule: self == oldSelf
      message: cannot be changed, because a snapshot is taken only once; add a new claim instead
serverRef:
  <<: *ref
  description: The HetznerServer claim to copy, in place of `serverId`. It is not read once the snapshot exists.
  x-kubernetes-validations: [*taken-once]
@% endblock %@

@% block rules %@
- @{ rule.not_both("serverId", "serverRef") }@
- rule: has(self.name) || !has(oldSelf.name)
  fieldPath: .name
  message: cannot be removed once it is set
@% endblock %@

@% block reported %@
snapshotId:
  type: string
  description: The snapshot's ID, once it is complete and verified.
serverId:
  type: string
  description: The ID of the server that it was taken from, while Hetzner tells.
@% endblock %@
