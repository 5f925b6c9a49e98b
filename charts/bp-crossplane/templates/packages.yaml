{{- $pins := .Files.Get "packages.yaml" | fromYaml }}
{{- if not $pins.functions }}
{{- fail "this is the chart's source, which has no XRDs yet; run `bp build` and install the chart in dist/" }}
{{- end }}
{{- if eq .Values.stage "apis" }}
{{- range $name, $pin := $pins.functions }}
{{ include "bp.package" (dict "root" $ "kind" "Function" "name" $name "pin" $pin) }}
{{- end }}
{{- range $name, $pin := $pins.providers }}
{{- $needed := false }}
{{- range $pin.families }}
{{- $needed = or $needed (get $.Values .).enabled }}
{{- end }}
{{- if $needed }}
{{ include "bp.package" (dict "root" $ "kind" "Provider" "name" $name "pin" $pin) }}
{{- if $pin.activate }}
---
apiVersion: apiextensions.crossplane.io/v1alpha1
kind: ManagedResourceActivationPolicy
metadata:
  name: bp-crossplane-{{ $name }}
  {{- include "bp.metadata" $ | nindent 2 }}
spec:
  activate: {{ toJson $pin.activate }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
