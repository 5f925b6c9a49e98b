{{- define "bp.azure.pod" -}}
serviceAccountName: bp-crossplane-azure
{{ include "bp.projectedToken" (dict "audience" "api://AzureADTokenExchange" "path" "/var/run/secrets/azure/tokens/azure-identity-token") }}
{{- end }}
