# Kubernetes' own kinds. The first three have all their fields, so that they can judge users'
# objects too.
apiVersion: v1
kind: Namespace
fields:
  spec.finalizers[]: string
  status: any
---
apiVersion: v1
kind: ConfigMap
scope: Namespaced
fields:
  data: map
  binaryData: map
  immutable: boolean
---
apiVersion: v1
kind: Secret
scope: Namespaced
fields:
  type: string
  data: {type: map, sensitive: true}
  stringData: {type: map, sensitive: true}
  immutable: boolean
---
apiVersion: v1
kind: ServiceAccount
scope: Namespaced
fields:
  imagePullSecrets[].name: {type: string, required: true}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
fields:
  rules[].apiGroups[]: string
  rules[].resources[]: string
  rules[].verbs: {type: list, required: true}
  rules[].verbs[]: string
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
fields:
  spec.failurePolicy: {type: string, enum: [Fail, Ignore]}
  spec.paramKind.apiVersion: {type: string, required: true}
  spec.paramKind.kind: {type: string, required: true}
  spec.matchConstraints.resourceRules[].operations[]: string
  spec.matchConstraints.resourceRules[].apiGroups[]: string
  spec.matchConstraints.resourceRules[].apiVersions[]: string
  spec.matchConstraints.resourceRules[].resources[]: string
  spec.matchConditions[].name: {type: string, required: true}
  spec.matchConditions[].expression: {type: string, required: true}
  spec.variables[].name: {type: string, required: true}
  spec.variables[].expression: {type: string, required: true}
  spec.validations[].expression: {type: string, required: true}
  spec.validations[].messageExpression: string
  spec.validations[].reason: string
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
fields:
  spec.policyName: {type: string, required: true}
  spec.validationActions[]: {type: string, enum: [Deny, Warn, Audit]}
  spec.paramRef.selector: any
  spec.paramRef.parameterNotFoundAction: {type: string, enum: [Allow, Deny]}
