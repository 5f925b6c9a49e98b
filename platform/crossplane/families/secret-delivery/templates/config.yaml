{{- $config := .Values.secretDelivery.providerConfig }}
{{- if and (eq .Values.stage "configs") $config.create }}
{{- range $cluster, $secretRef := $config.secretRefs }}
---
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: {{ quote $cluster }}
  {{- include "bp.metadata" $ | nindent 2 }}
spec:
  {{- include "bp.secretCredentials" $secretRef | nindent 2 }}
{{- end }}
{{- end }}
