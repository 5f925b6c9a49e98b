@# What the XRDs of AWS, Azure and GCP share. A file that extends this sets `family`, `required`
   and `published` (each connection key's description), and fills the block `parameters`. It may
   fill `rules` (CEL on the parameters) and `reported` (more status properties). #@
@% extends "partials/xrd.yaml" %@
@% set id_field = "cloudName" %@
@% set columns = {"CLOUD-NAME": ".spec.parameters.name", "MANAGEMENT": ".status.management"} %@
@% if published %@
@% set connection_keys = published | list + secret_only | default([]) %@
@% endif %@

@% block spec %@
required: [parameters]
properties:
  management:
    type: string
    enum: [Observe, Manage, Own]
    description: >-
      How much the claim may do. `Observe` never writes and reports differences. `Manage` applies
      changes, and leaves the resource when the claim is deleted. `Own` also deletes it, unless it
      is protected. Left out, it is `Observe` for a claim with the annotation
      `crossplane.io/external-name`, which must repeat `parameters.name`, and `Own` for any other.
  providerConfigRef:
    type: object
    description: The ProviderConfig that holds the credentials.
    default: {name: default-@{ family }@}
    properties:
      name:
        <<: *object-name
        description: The ProviderConfig's name.
        default: default-@{ family }@
        x-kubernetes-validations:
          - rule: self == oldSelf
            message: cannot be changed, because in another account the name is another resource's; change the credentials instead
  parameters:
    type: object
    description: What to ask of the cloud.
    required: @{ required | tojson }@
@% if self.rules() %@
    x-kubernetes-validations:
      @{ self.rules() | indent(6) }@
@% endif %@
    properties:
      @{ self.parameters() | indent(6) }@
@% endblock %@

@% block rules %@@% endblock %@
@% block reported %@@% endblock %@

@% block status %@
cloudName:
  type: string
  description: The resource's name, once the claim has made it or verified that it is the one meant.
@% for key, description in published.items() %@
@{ key }@: {type: string, description: @{ (description ~ " It is in the connection Secret too.") | tojson }@}
@% endfor %@
@{ self.reported() }@
management:
  type: string
  description: The level in force, which is the default one if `spec.management` is left out.
drift:
  type: array
  description: >-
    Each difference between the claim and the live resources. At `Manage` and `Own` an entry
    goes once the change is applied. Absent when there is none.
  items:
    type: object
    properties:
      field: {type: string, description: "The composed resource's key, then the provider's field."}
      claimed: {type: string, description: "The claim's value; of a list, the entries that the cloud lacks."}
      live: {type: string, description: "The cloud's value; of a list, the entries that the claim lacks."}
@% endblock %@
