{{- $pool := .Values.poolAllocation }}
{{- if and (eq .Values.stage "configs") $pool.providerConfig.create }}
apiVersion: http.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: pool-domain-manager
  {{- include "bp.metadata" . | nindent 2 }}
spec:
  {{- with $pool.providerConfig.secretRef }}
  {{- include "bp.secretCredentials" . | nindent 2 }}
  {{- else }}
  credentials:
    source: None
  {{- end }}
  {{- with $pool.providerConfig.tls }}
  tls: {{ toJson . }}
  {{- end }}
{{- end }}
