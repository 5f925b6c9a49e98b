{{- /*
A role for each kind that an offering composes and Crossplane may not create. Each outlives its
offering, so that Crossplane can still delete what it made.
*/}}
{{- if eq .Values.stage "apis" }}
{{- $resources := list }}
{{- range $path, $_ := .Files.Glob "apis/offerings/xrd-*.yaml" }}
{{- $annotations := ($.Files.Get $path | fromYaml).metadata.annotations }}
{{- $resources = get $annotations "compose.openova.io/grants" | splitList "," | concat $resources }}
{{- end }}
{{- $metadata := include "bp.metadata" . | fromYaml }}
{{- $_ := set $metadata.labels "rbac.crossplane.io/aggregate-to-crossplane" "true" }}
{{- range compact $resources | uniq | sortAlpha }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bp-crossplane:offerings:{{ . }}
  {{- toYaml $metadata | nindent 2 }}
rules:
  - apiGroups: [{{ splitList "." . | rest | join "." | quote }}]
    resources: [{{ splitList "." . | first | quote }}]
    verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
{{- end }}
