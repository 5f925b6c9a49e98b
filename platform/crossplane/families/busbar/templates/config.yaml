{{- $busbar := .Values.busbar }}
{{- if and (eq .Values.stage "configs") $busbar.providerConfig.create }}
apiVersion: busbar.crossplane.io/v1beta1
kind: ProviderConfig
metadata:
  name: default-busbar
  {{- include "bp.metadata" . | nindent 2 }}
spec:
  {{- include "bp.secretCredentials" $busbar.providerConfig.secretRef | nindent 2 }}
---
{{- /* Each Request names the token itself, since the gateway takes it in a header of its own. */}}
apiVersion: http.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: busbar-admin
  {{- include "bp.metadata" . | nindent 2 }}
spec:
  credentials:
    source: None
  {{- with $busbar.providerConfig.tls }}
  tls: {{ toJson . }}
  {{- end }}
{{- end }}
