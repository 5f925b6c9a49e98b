{{- define "bp.aws.pod" -}}
serviceAccountName: bp-crossplane-aws
{{- end }}
