@% extends "partials/busbar-xrd.yaml" %@
@% from "partials/busbar-shapes.yaml" import gateway_name %@
@% set kind = "BusbarHook" %@
@% set switch = "experimental" %@
@% set required = ["kind", "plugin"] %@
@% set columns = {
  "HOOK": ".status.hookName",
  "TYPE": ".spec.parameters.kind",
  "PLUGIN": ".spec.parameters.plugin",
} %@

@% block description %@
A plugin that observes, rejects or reroutes requests on the busbar gateway. Experimental:
provider-busbar v0.1.1 registers a hook and then cannot track it, so the claim does not turn Ready.
@% endblock %@

@% block parameters %@
kind:
  type: string
  description: A `tap` only watches. The gateway waits for a `gate`, which can reject or reroute the request.
  enum: [tap, gate]
  x-kubernetes-validations: [*fixed]
plugin:
  <<: @{ gateway_name() }@
  description: A hook plugin that the gateway has loaded, such as `busbar-webrequest-hook`.
prompt:
  type: string
  description: The hook's access to the prompt, `"no"` (in quotes), `ro`, or for a gate `rw`.
  enum: ["no", ro, rw]
  default: "no"
  x-kubernetes-validations: [*fixed]
user:
  type: string
  description: The hook's access to the caller's identity, `"no"` (in quotes) or `ro`.
  enum: ["no", ro]
  default: "no"
  x-kubernetes-validations: [*fixed]
timeoutMs:
  type: integer
  description: How long the gateway waits for a gate. Its default of one millisecond is too short for a hook that calls out.
  minimum: 1
  maximum: 9007199254740991
  default: 1
onError:
  <<: @{ gateway_name() }@
  description: >-
    What the gateway does when a gate fails: `nothing`, `weighted`, `reject`, `first`, or the gateway name
    of another hook, which its claim shows as `status.hookName`.
  default: nothing
  x-kubernetes-validations:
    - rule: "!(self in ['cheapest', 'fastest', 'least_busy', 'usage', 'tokens', 'admin-tokens'])"
      message: is a reserved word that no hook can have as its name; use nothing, weighted, reject, first or a hook's name
onEmpty:
  type: string
  description: What the gateway does when a gate rules out every candidate. The gateway never reports it, so drift is not detected.
  enum: [weighted, reject, first]
priority:
  type: integer
  description: The hook's place in the order of hooks.
  minimum: 0
  maximum: 65535
  default: 0
at:
  type: string
  description: The stage that a tap watches. All but `request` need gateway 1.5.3.
  enum: [request, candidate, routing, response]
settings:
  type: object
  description: >-
    The plugin's own settings, up to 64 KiB as JSON. They are stored in clear text, so put no secret
    here. From gateway 1.5.3 the provider cannot read them back.
  maxProperties: 256
  x-kubernetes-preserve-unknown-fields: true
global:
  type: boolean
  description: Runs the hook for every pool of the gateway, and so on every team's requests.
  default: false
default:
  type: boolean
  description: Makes this the gateway's default hook. The gateway never reports it, so drift is not detected.
@% endblock %@

@% block rules %@
- rule: self.prompt != 'rw' || self.kind == 'gate'
  fieldPath: .prompt
  message: can be rw only for a gate; use ro, or make the hook a gate
- rule: "!has(self.at) || self.kind == 'tap'"
  fieldPath: .at
  message: is only for a tap; remove it
@% endblock %@

@% block status %@
hookName:
  type: string
  description: >-
    The hook's name on the gateway. It is `<namespace>.<name>-` and a digest that includes
    `cluster.name`, and stays as it is if that value changes.
@% endblock %@
