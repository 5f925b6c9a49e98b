# The fields that we set on provider-kubernetes' kinds.
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
id: "{metadata.name}"
reports: {}
forProvider:
  manifest: {type: any, required: true}
fields:
  spec.references[].patchesFrom.apiVersion: string
  spec.references[].patchesFrom.kind: string
  spec.references[].patchesFrom.namespace: string
  spec.references[].patchesFrom.name: {type: string, required: true}
  spec.references[].patchesFrom.fieldPath: {type: string, required: true}
  spec.references[].toFieldPath: string
