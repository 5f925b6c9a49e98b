@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/hetzner-fields.yaml" as field %@
@% set kind = "HetznerPlacementGroup" %@
@% set required = ["name"] %@
@% set columns = {"GROUP-ID": ".status.placementGroupId"} %@

@% block description %@
A spread placement group: each of its servers, ten at most, runs on another physical host. A
server's claim joins it with `placementGroupRef`.
@% endblock %@

@% block parameters %@
name: *hetzner-name
@% endblock %@

@% block reported %@
placementGroupId:
  type: string
  description: The group's ID, once it is verified.
@{ field.leaves_resource() }@
@% endblock %@
