{{- $config := .Values.offerings.providerConfig }}
{{- if and (eq .Values.stage "configs") $config.create }}
{{- $given := $config.secretRefs | default dict }}
{{- $planned := .Files.Get "offerings/clusters.yaml" | fromYamlArray }}
{{- range $cluster := concat $planned (keys $given) | uniq | sortAlpha }}
{{- $usual := dict "namespace" "crossplane-system" "name" (print $cluster "-kubeconfig") "key" "kubeconfig" }}
---
apiVersion: helm.crossplane.io/v1beta1
kind: ProviderConfig
metadata:
  name: {{ quote $cluster }}
  {{- include "bp.metadata" $ | nindent 2 }}
spec:
  {{- include "bp.secretCredentials" (get $given $cluster | default $usual) | nindent 2 }}
{{- end }}
{{- end }}
