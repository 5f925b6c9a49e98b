{{- define "bp.gcp.pod" -}}
serviceAccountName: bp-crossplane-gcp
{{ include "bp.projectedToken" (dict "audience" .Values.gcp.tokenAudience "path" "/var/run/secrets/gcp/token") }}
{{- end }}
