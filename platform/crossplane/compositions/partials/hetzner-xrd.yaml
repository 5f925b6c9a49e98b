@# What all Hetzner XRDs share. A file that extends this sets `required`, and fills the blocks
   `parameters`, `rules` (CEL on the parameters) and `reported` (status properties). #@
@% extends "partials/xrd.yaml" %@
@% import "partials/rules.yaml" as rule %@
@% set family = "hetzner" %@

@% block spec %@
required: [parameters]
properties:
  management:
    type: string
    enum: [Observe, Manage, Own]
    description: >-
      How much the claim may do. `Observe` never writes and reports differences. `Manage` applies
      changes, and leaves the resource when the claim is deleted. `Own` also deletes it. Left
      out, it is `Observe` for a claim with the annotation `crossplane.io/external-name`, and
      `Own` for any other.
  providerConfigRef:
    type: object
    description: The ProviderConfig that holds the project's token.
    default: {name: default-hcloud}
    properties:
      name:
        <<: *object-name
        description: The ProviderConfig's name.
        default: default-hcloud
        x-kubernetes-validations:
          - rule: self == oldSelf
            message: cannot be changed, because another project's token would create the resource again; change the token in the Secret instead
  parameters:
    type: object
    description: What to ask of Hetzner.
    required: @{ required | tojson }@
    x-kubernetes-validations:
      - @{ rule.agrees_with_label("sovereignFQDN", "catalyst.openova.io/sovereign") }@
      @{ self.rules() | indent(6) }@
    properties:
      @{ self.parameters() | indent(6) }@
      sovereignFQDN:
        <<: *label-value
        description: >-
          The sovereign that the resource belongs to. It becomes the label
          `catalyst.openova.io/sovereign`, so it has at most 63 letters, digits, `-`, `_` and `.`.
      labels:
        type: object
        description: >-
          Hetzner labels. One that is taken out is removed from a resource that the claim made, but
          not from an adopted one. Labels that the claim never listed are left alone.
        maxProperties: 64
        additionalProperties: *label-value
        x-kubernetes-validations:
          - rule: >-
              self.all(key, key.matches('^([a-zA-Z0-9]([-a-zA-Z0-9.]{0,251}[a-zA-Z0-9])?/)?[a-zA-Z0-9]([-a-zA-Z0-9_.]{0,61}[a-zA-Z0-9])?$'))
            message: each key must be an optional DNS name and a slash, then up to 63 letters, digits, '-', '_' and '.' with a letter or digit at each end
          - rule: self.all(key, !key.startsWith('hetzner.cloud/'))
            message: the prefix hetzner.cloud/ is reserved; use another
@% endblock %@

@% block rules %@@% endblock %@

@% block status %@
@{ self.reported() }@
management:
  type: string
  description: The level in force, which is the default one if `spec.management` is left out.
drift:
  type: array
  description: >-
    Each difference between the claim and the live resource. Under `Manage` and `Own` an entry
    goes once the change is applied. Absent when there is none.
  items:
    type: object
    properties:
      field: {type: string, description: "The parameter, after the part's key if it belongs to one."}
      claimed: {type: string, description: "The claim's value; of a list, the entries that Hetzner lacks."}
      live: {type: string, description: "Hetzner's value; of a list, the entries that the claim lacks."}
@% endblock %@
