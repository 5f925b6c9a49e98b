{{- if eq .Values.stage "apis" }}
{{- include "bp.serviceAccount" (dict "root" . "name" "bp-crossplane-azure") }}
{{- else if .Values.azure.providerConfig.create }}
apiVersion: azure.upbound.io/v1beta1
kind: ProviderConfig
metadata:
  name: default-azure
  {{- include "bp.metadata" . | nindent 2 }}
spec:
  {{- with .Values.azure.providerConfig }}
  credentials:
    source: OIDCTokenFile
  subscriptionID: {{ quote .subscriptionId }}
  tenantID: {{ quote .tenantId }}
  clientID: {{ quote .clientId }}
  {{- /* Reading an account calls its data plane, and our accounts have no shared keys. */}}
  storageUseAzureAD: true
  {{- end }}
{{- end }}
