@# An XRD with a claim. A file that extends this sets `kind` and `family`, and fills the blocks
   `description`, `spec` (a schema) and `status` (its properties). It may set `group`, `plural`,
   `columns`, `id_field` (the status field with the resource's ID), `switch` (a second chart value
   of the family that must be on), `connection_keys` and `root_rules`. #@
@% set group = group | default("compose.openova.io") %@
@% set plural = plural | default(kind | lower ~ "s") %@
@% include "partials/shapes.yaml" %@
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: x@{ plural }@.@{ group }@
  labels:
    catalyst.openova.io/component: crossplane
    catalyst.openova.io/composition-family: @{ family }@
@% if switch is defined or id_field is defined %@
  annotations:
@% endif %@
@% if switch is defined %@
    compose.openova.io/switch: @{ switch }@
@% endif %@
@% if id_field is defined %@
    compose.openova.io/id-field: @{ id_field }@
@% endif %@
spec:
  group: @{ group }@
  names: {kind: X@{ kind }@, plural: x@{ plural }@}
  claimNames: {kind: @{ kind }@, plural: @{ plural }@}
  defaultCompositionRef: {name: @{ name }@.@{ group }@}
  # The claim stays until what it made is gone, so a deletion that fails can be seen.
  defaultCompositeDeletePolicy: Foreground
@% if connection_keys is defined %@
  connectionSecretKeys: @{ connection_keys | tojson }@
@% endif %@
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
@% if columns | default({}) %@
      additionalPrinterColumns:
@% endif %@
@% for column, path in (columns | default({})).items() %@
        - {name: @{ column }@, type: string, jsonPath: @{ path | tojson }@}
@% endfor %@
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            @{ self.description() | trim | indent(12) }@
@% if root_rules is defined %@
          x-kubernetes-validations: @{ root_rules | tojson }@
@% endif %@
          properties:
            spec:
              type: object
              @{ self.spec() | indent(14) }@
            status:
              type: object
              properties:
                @{ self.status() | indent(16) }@
