{{- if and (eq .Values.stage "configs") .Values.hetzner.providerConfig.create }}
apiVersion: hetzner.crossplane.io/v1beta1
kind: ProviderConfig
metadata:
  name: default-hcloud
  {{- include "bp.metadata" . | nindent 2 }}
spec:
  {{- include "bp.secretCredentials" .Values.hetzner.providerConfig.secretRef | nindent 2 }}
{{- end }}
