{{- if eq .Values.stage "apis" }}
{{- $metadata := include "bp.metadata" . | fromYaml }}
{{- $_ := set $metadata.labels "rbac.crossplane.io/aggregate-to-crossplane" "true" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bp-crossplane:local-host
  {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [namespaces, configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
