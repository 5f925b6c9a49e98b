{{- /*
The broker's namespace and RBAC. Switching the broker off deletes the RBAC. The namespace stays,
because it holds the bindings' passwords.
*/}}
{{- $broker := .Values.offerings.broker | default dict }}
{{- if and $broker.enabled (eq .Values.stage "apis") }}
{{- $metadata := include "bp.broker.metadata" . }}
{{- $subject := dict "kind" "ServiceAccount" "name" "broker" "namespace" $broker.namespace | toJson }}
{{- if $broker.createNamespace }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $broker.namespace }}
  {{- include "bp.metadata" . | nindent 2 }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: broker
  namespace: {{ quote $broker.namespace }}
  {{- $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bp-crossplane:broker
  {{- $metadata | nindent 2 }}
rules:
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositeresourcedefinitions, compositions]
    verbs: [list]
  {{- range include "bp.broker.kinds" . | fromYamlArray }}
  - apiGroups: [{{ quote .group }}]
    resources: [{{ quote .plural }}]
    verbs: [get, list, create, update, delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bp-crossplane:broker
  {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "bp-crossplane:broker"}
subjects: [{{ $subject }}]
{{- $rules := dict $broker.namespace (dict "verbs" (list "get" "create" "update" "delete")) }}
{{- range $namespace, $names := omit ($broker.existingSecrets | default dict) $broker.namespace }}
{{- /* A rule with no names would reach every Secret. */}}
{{- if $names }}
{{- $_ := set $rules $namespace (dict "verbs" (list "get") "resourceNames" $names) }}
{{- end }}
{{- end }}
{{- range $namespace, $rule := $rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bp-crossplane:broker
  namespace: {{ quote $namespace }}
  {{- $metadata | nindent 2 }}
rules:
  - {{ merge (dict "apiGroups" (list "") "resources" (list "secrets")) $rule | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bp-crossplane:broker
  namespace: {{ quote $namespace }}
  {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "bp-crossplane:broker"}
subjects: [{{ $subject }}]
{{- end }}
{{- end }}
