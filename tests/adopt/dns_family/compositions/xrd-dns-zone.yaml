@% extends "partials/xrd.yaml" %@
@% set kind = "DnsZone" %@
@% set family = "dns" %@
@% set columns = {"DOMAIN": ".spec.parameters.domain"} %@

@% block description %@
A zone and its address records.
@% endblock %@

@% block spec %@
properties:
  management: {type: string, enum: [Observe, Manage, Own], default: Observe}
  providerConfigRef:
    type: object
    default: {name: default}
    properties:
      name: {type: string}
  parameters:
    type: object
    properties:
      domain: {type: string}
      nameServers: {type: array, items: {type: string}}
      records: {type: object, additionalProperties: {type: string}}
@% endblock %@

@% block status %@
zoneId: {type: string}
@% endblock %@
