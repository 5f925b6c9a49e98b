{{- if eq .Values.stage "apis" }}
{{- include "bp.serviceAccount" (dict "root" . "name" "bp-crossplane-aws" "annotations" .Values.aws.serviceAccount.annotations) }}
{{- else if .Values.aws.providerConfig.create }}
apiVersion: aws.upbound.io/v1beta1
kind: ProviderConfig
metadata:
  name: default-aws
  {{- include "bp.metadata" . | nindent 2 }}
spec:
  {{- with .Values.aws.providerConfig }}
  {{- if eq .source "Secret" }}
  {{- include "bp.secretCredentials" .secretRef | nindent 2 }}
  {{- else }}
  credentials:
    source: {{ .source }}
  {{- end }}
  {{- end }}
{{- end }}
