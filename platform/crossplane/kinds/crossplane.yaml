# The fields that the chart sets on Crossplane's own kinds.
# docs/reference/extending/kind-tables.md gives the format.
apiVersion: pkg.crossplane.io/v1
kind: Provider
fields:
  spec.package: {type: string, required: true}
  spec.packagePullSecrets[].name: string
  spec.skipDependencyResolution: boolean
  spec.runtimeConfigRef.name: {type: string, required: true}
---
apiVersion: pkg.crossplane.io/v1
kind: Function
fields:
  spec.package: {type: string, required: true}
  spec.packagePullSecrets[].name: string
  spec.runtimeConfigRef.name: {type: string, required: true}
---
apiVersion: apiextensions.crossplane.io/v1alpha1
kind: ManagedResourceActivationPolicy
fields:
  spec.activate: {type: list, required: true}
  spec.activate[]: string
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
fields:
  spec.group: {type: string, required: true}
  spec.names: {type: object, required: true}
  spec.names.kind: {type: string, required: true}
  spec.names.plural: {type: string, required: true}
  spec.claimNames.kind: {type: string, required: true}
  spec.claimNames.plural: {type: string, required: true}
  spec.connectionSecretKeys[]: string
  spec.defaultCompositionRef.name: {type: string, required: true}
  spec.defaultCompositeDeletePolicy: {type: string, enum: [Background, Foreground]}
  spec.versions: {type: list, required: true}
  spec.versions[].name: {type: string, required: true}
  spec.versions[].served: {type: boolean, required: true}
  spec.versions[].referenceable: {type: boolean, required: true}
  spec.versions[].deprecated: boolean
  spec.versions[].deprecationWarning: string
  spec.versions[].additionalPrinterColumns[].name: {type: string, required: true}
  spec.versions[].additionalPrinterColumns[].type: {type: string, required: true}
  spec.versions[].additionalPrinterColumns[].jsonPath: {type: string, required: true}
  spec.versions[].additionalPrinterColumns[].description: string
  spec.versions[].additionalPrinterColumns[].format: string
  spec.versions[].additionalPrinterColumns[].priority: integer
  spec.versions[].schema.openAPIV3Schema: any
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
fields:
  spec.compositeTypeRef: {type: object, required: true}
  spec.compositeTypeRef.apiVersion: {type: string, required: true}
  spec.compositeTypeRef.kind: {type: string, required: true}
  spec.mode: {type: string, enum: [Pipeline]}
  spec.writeConnectionSecretsToNamespace: string
  spec.pipeline[].step: {type: string, required: true}
  spec.pipeline[].functionRef: {type: object, required: true}
  spec.pipeline[].functionRef.name: {type: string, required: true}
  spec.pipeline[].input: any
---
apiVersion: python.fn.crossplane.io/v1beta1
kind: Script
scope: Namespaced
fields:
  script: {type: string, required: true}
