{{- define "bp.broker.metadata" -}}
labels:
  app.kubernetes.io/name: broker
  app.kubernetes.io/part-of: bp-crossplane
{{- end }}

{{/* The kinds of the chart's services and of their bindings. Only a service's has an ID. */}}
{{- define "bp.broker.kinds" -}}
{{- range $path, $_ := .Files.Glob "apis/offerings/xrd-*.yaml" }}
{{- $xrd := $.Files.Get $path | fromYaml }}
{{- $id := get $xrd.metadata.labels "service.syn.tools/id" }}
{{- if or $id (hasKey $xrd.metadata.labels "service.syn.tools/binding-of") }}
- {{ dict "group" $xrd.spec.group "plural" $xrd.spec.names.plural "id" $id | toJson }}
{{- end }}
{{- end }}
{{- end }}

{{/*
`bp publish --broker-image` writes the file. `bp validate` renders the chart before that, and with
no cluster, so only an installation can tell that the image is missing.
*/}}
{{- define "bp.broker.image" -}}
{{- $image := .Values.offerings.broker.image | default (.Files.Get "offerings/broker-image.txt" | trim) }}
{{- if and (not $image) (.Capabilities.APIVersions.Has "apiextensions.crossplane.io/v1") }}
{{- fail "this chart has no image of the broker; publish it with `bp publish --broker-image`, or set offerings.broker.image" }}
{{- end }}
{{- $image | default "unpublished.invalid/bp-crossplane-broker" }}
{{- end }}
