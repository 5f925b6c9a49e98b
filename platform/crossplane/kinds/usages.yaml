# Crossplane's guard against deleting a resource that another still uses.
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
bookkeeping: true
reports: {}
fields:
  spec.of: {type: object, required: true}
  spec.of.apiVersion: string
  spec.of.kind: string
  spec.of.resourceRef.name: {type: string, required: true}
  spec.by.apiVersion: string
  spec.by.kind: string
  spec.by.resourceRef.name: {type: string, required: true}
  spec.reason: string
  spec.replayDeletion: boolean
