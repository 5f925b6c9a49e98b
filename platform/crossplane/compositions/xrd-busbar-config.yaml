@% extends "partials/busbar-xrd.yaml" %@
@% set kind = "BusbarConfig" %@
@% set switch = "experimental" %@
@% set required = ["document"] %@
@% set columns = {"VERSION": ".status.configVersion"} %@

@% block description %@
The whole running configuration of the busbar gateway, so a sovereign has at most one. Deleting the
claim changes nothing on the gateway. Experimental: the gateway never reports the document, so a
change made by other means is not detected.
@% endblock %@

@% block parameters %@
document:
  type: object
  description: >-
    What to apply. It is stored in clear text, so each secret must be a reference such as
    `{env: NAME}` or `{file: /path}`; a document with a literal one is not applied.
  required: [config]
  properties:
    config:
      type: object
      description: What the gateway's `config.yaml` would hold. It replaces the running configuration, admin access included.
      minProperties: 1
      x-kubernetes-preserve-unknown-fields: true
    providers:
      type: object
      description: What the gateway's `providers.yaml` would hold.
      x-kubernetes-preserve-unknown-fields: true
@% endblock %@

@% block status %@
configVersion:
  type: string
  description: The gateway's count of configuration changes. It goes back to 0 when the gateway restarts.
@% endblock %@
