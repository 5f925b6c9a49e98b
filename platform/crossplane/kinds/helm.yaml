# provider-helm's kinds. Release is whole, since an offering may set or read any of its fields.
apiVersion: helm.crossplane.io/v1beta1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
---
apiVersion: helm.crossplane.io/v1beta1
kind: Release
id: "{metadata.name}"
reports: {state: deployed, revision: 1}
forProvider:
  chart: {type: object, required: true}
  chart.name: {type: string, change: replacement, why: Helm removes what the old chart made}
  chart.repository: string
  chart.version: string
  chart.url: string
  chart.digest: string
  chart.pullSecretRef.name: {type: string, required: true}
  chart.pullSecretRef.namespace: {type: string, required: true}
  namespace: {type: string, required: true, change: replacement}
  values: any
  set[].name: {type: string, required: true}
  set[].value: {type: string, sensitive: true}
  set[].valueFrom.configMapKeyRef.name: {type: string, required: true}
  set[].valueFrom.configMapKeyRef.namespace: {type: string, required: true}
  set[].valueFrom.configMapKeyRef.key: string
  set[].valueFrom.configMapKeyRef.optional: boolean
  set[].valueFrom.secretKeyRef.name: {type: string, required: true}
  set[].valueFrom.secretKeyRef.namespace: {type: string, required: true}
  set[].valueFrom.secretKeyRef.key: string
  set[].valueFrom.secretKeyRef.optional: boolean
  valuesFrom[].configMapKeyRef.name: {type: string, required: true}
  valuesFrom[].configMapKeyRef.namespace: {type: string, required: true}
  valuesFrom[].configMapKeyRef.key: string
  valuesFrom[].configMapKeyRef.optional: boolean
  valuesFrom[].secretKeyRef.name: {type: string, required: true}
  valuesFrom[].secretKeyRef.namespace: {type: string, required: true}
  valuesFrom[].secretKeyRef.key: string
  valuesFrom[].secretKeyRef.optional: boolean
  patchesFrom[].configMapKeyRef.name: {type: string, required: true}
  patchesFrom[].configMapKeyRef.namespace: {type: string, required: true}
  patchesFrom[].configMapKeyRef.key: string
  patchesFrom[].configMapKeyRef.optional: boolean
  patchesFrom[].secretKeyRef.name: {type: string, required: true}
  patchesFrom[].secretKeyRef.namespace: {type: string, required: true}
  patchesFrom[].secretKeyRef.key: string
  patchesFrom[].secretKeyRef.optional: boolean
  wait: boolean
  waitTimeout: string
  maxHistory: integer
  skipCRDs: boolean
  skipCreateNamespace: boolean
  takeOwnership: boolean
  ssaForceConflicts: boolean
  plainHTTP: boolean
  insecureSkipTLSVerify: boolean
fields:
  spec.providerConfigRef.policy.resolution: {type: string, enum: [Required, Optional]}
  spec.providerConfigRef.policy.resolve: {type: string, enum: [Always, IfNotPresent]}
  spec.rollbackLimit: integer
  spec.connectionDetails[].apiVersion: string
  spec.connectionDetails[].kind: string
  spec.connectionDetails[].name: string
  spec.connectionDetails[].namespace: string
  spec.connectionDetails[].uid: string
  spec.connectionDetails[].resourceVersion: string
  spec.connectionDetails[].fieldPath: string
  spec.connectionDetails[].toConnectionSecretKey: string
  spec.connectionDetails[].skipPartOfReleaseCheck: boolean
  status.atProvider.state: string
  status.atProvider.revision: integer
  status.atProvider.version: string
  status.atProvider.digest: string
  status.atProvider.releaseDescription: string
  status.atProvider.ownershipTaken: boolean
  status.conditions[].type: {type: string, required: true}
  status.conditions[].status: {type: string, required: true}
  status.conditions[].reason: {type: string, required: true}
  status.conditions[].lastTransitionTime: {type: string, required: true}
  status.conditions[].message: string
  status.conditions[].observedGeneration: integer
  status.failed: integer
  status.synced: boolean
  status.patchesSha: string
  status.observedGeneration: integer
  status.lastHandledReconcileAt: string
