# The fields that we set on provider-busbar's kinds, and what changing one costs.
apiVersion: busbar.crossplane.io/v1beta1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
---
apiVersion: busbar.busbar.crossplane.io/v1alpha1
kind: VirtualKey
terraform: true
replacement: refused
forProvider:
  name: {type: string, change: replacement, why: &new-token only a new key with a new token can differ here}
  group: {type: string, resetIfOmitted: true}
  parent: {type: string, change: replacement, why: *new-token}
  allowedPools: {type: list, change: replacement, why: *new-token}
  allowedPools[]: string
  expiresIn: {type: string, change: replacement, why: *new-token}
  expiresAt: {type: number, change: replacement, why: *new-token}
  labels: {type: map, change: replacement, why: *new-token}
  issueAwsCredential: {type: boolean, change: replacement, why: *new-token}
  enabled: {type: boolean, change: outage, to: false, why: the gateway refuses a paused key}
reports:
  awsAccessKeyId: placeholder
connectionDetails: [attribute.token, attribute.aws_secret_access_key]
---
apiVersion: busbar.busbar.crossplane.io/v1alpha1
kind: Hook
terraform: true
replacement: refused
forProvider:
  kind: {type: string, change: replacement}
  plugin: string
  prompt: {type: string, change: replacement}
  user: {type: string, change: replacement}
  timeoutMs: number
  onError: string
  onEmpty: string
  priority: number
  at: string
  settings: {type: string, sensitive: true}
  global: boolean
  default: boolean
reports: {}
---
apiVersion: busbar.busbar.crossplane.io/v1alpha1
kind: Config
terraform: true
replacement: refused
forProvider:
  document: {type: string, sensitive: true}
reports: {}
