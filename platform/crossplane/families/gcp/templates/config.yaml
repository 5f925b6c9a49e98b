{{- if eq .Values.stage "apis" }}
{{- include "bp.serviceAccount" (dict "root" . "name" "bp-crossplane-gcp" "annotations" .Values.gcp.serviceAccount.annotations) }}
{{- else if .Values.gcp.providerConfig.create }}
apiVersion: gcp.upbound.io/v1beta1
kind: ProviderConfig
metadata:
  name: default-gcp
  {{- include "bp.metadata" . | nindent 2 }}
spec:
  {{- with .Values.gcp.providerConfig }}
  projectID: {{ quote .projectId }}
  {{- if eq .source "Secret" }}
  {{- include "bp.secretCredentials" .secretRef | nindent 2 }}
  {{- else }}
  credentials:
    source: {{ .source }}
  {{- end }}
  {{- end }}
{{- end }}
