# The fields that we set on provider-http's kinds.
apiVersion: http.crossplane.io/v1alpha1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
  spec.tls.caCertSecretRef.namespace: {type: string, required: true}
  spec.tls.caCertSecretRef.name: {type: string, required: true}
  spec.tls.caCertSecretRef.key: {type: string, required: true}
  spec.tls.clientCertSecretRef.namespace: {type: string, required: true}
  spec.tls.clientCertSecretRef.name: {type: string, required: true}
  spec.tls.clientCertSecretRef.key: {type: string, required: true}
  spec.tls.clientKeySecretRef.namespace: {type: string, required: true}
  spec.tls.clientKeySecretRef.name: {type: string, required: true}
  spec.tls.clientKeySecretRef.key: {type: string, required: true}
---
apiVersion: http.crossplane.io/v1alpha2
kind: Request
forProvider:
  waitTimeout: {type: string, bookkeeping: true}
  headers: {type: object, bookkeeping: true}
  headers.Content-Type[]: string
  headers.X-Admin-Token[]: string
  payload: {type: object, required: true}
  payload.baseUrl: string
  payload.body: string
  # In the JSON that the busbar family puts there.
  payload.body.name: {type: string, deletes: Hook}
  payload.body.config.enabled:
    {type: boolean, change: outage, to: false, why: the gateway refuses the group's keys}
  mappings: {type: list, required: true, bookkeeping: true}
  mappings[].action: {type: string, enum: [CREATE, OBSERVE, UPDATE, REMOVE]}
  mappings[].method: {type: string, enum: [POST, GET, PUT, DELETE, PATCH, HEAD, OPTIONS]}
  mappings[].url: {type: string, required: true}
  mappings[].body: string
  isRemovedCheck: {type: object, bookkeeping: true}
  isRemovedCheck.type: {type: string, enum: [DEFAULT, CUSTOM]}
  isRemovedCheck.logic: string
  expectedResponseCheck: {type: object, bookkeeping: true}
  expectedResponseCheck.type: {type: string, enum: [DEFAULT, CUSTOM]}
  expectedResponseCheck.logic: string
reports: {}
