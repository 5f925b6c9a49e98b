{{- /* The deletion guard: see docs/reference/platform/guard.md. Its rules are in _guard.tpl. */}}
{{- if and (eq .Values.stage "apis") (.Values.guard | default dict).enabled }}
{{- /* Every API counts, since one that is switched off or has left the chart keeps its claims. */}}
{{- $plurals := dict "compose.openova.io" (list "*") }}
{{- $levelled := list }}
{{- $namespaced := dict }}
{{- range $path, $_ := .Files.Glob "apis/*/xrd-*.yaml" }}
{{- $xrd := $.Files.Get $path | fromYaml }}
{{- $spec := $xrd.spec }}
{{- range $version := $spec.versions }}
{{- if $version.referenceable }}
{{- $management := dig "schema" "openAPIV3Schema" "properties" "spec" "properties" "management" dict $version }}
{{- range $names := list $spec.names $spec.claimNames | compact }}
{{- if ne $spec.group "compose.openova.io" }}
{{- $_ := set $plurals $spec.group (append (get $plurals $spec.group | default list) $names.plural) }}
{{- end }}
{{- if $management }}
{{- $levelled = append $levelled $names.kind }}
{{- end }}
{{- end }}
{{- $scope := $spec.scope | default (hasSuffix "/v1" $xrd.apiVersion | ternary "LegacyCluster" "Namespaced") }}
{{- $names := $spec.claimNames | default (eq $scope "Namespaced" | ternary $spec.names nil) }}
{{- $folder := dir $path | base | splitList "." }}
{{- $family := get $.Values (first $folder) }}
{{- if and $names $family.enabled (get $family (rest $folder | first | default "enabled")) }}
{{- $_ := set $namespaced (print $names.plural "." $spec.group) (dict "apiVersion" (print $spec.group "/" $version.name) "kind" $names.kind) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- $managed := list }}
{{- range $pin := (.Files.Get "packages.yaml" | fromYaml).providers }}
{{- range $pin.activate }}
{{- $managed = append $managed (printf "^%s$" (regexQuoteMeta . | replace "\\*" ".*")) }}
{{- end }}
{{- end }}
{{- $known := dict "root" $ "plurals" $plurals "levelled" $levelled "managed" $managed }}
{{- range $name := list "claims" "managed" "definitions" }}
{{- include "bp.guard.policy" (dict "root" $ "name" $name "spec" (include (print "bp.guard." $name) $known)) }}
{{- end }}
{{- $eachClaim := dict "paramRef" (dict "selector" dict "parameterNotFoundAction" "Allow") }}
{{- range $name, $kind := $namespaced }}
{{- $spec := include "bp.guard.namespace" (merge (dict "levelled" $levelled) $kind) }}
{{- include "bp.guard.policy" (dict "root" $ "name" (print "namespace-of-" $name) "spec" $spec "binding" $eachClaim) }}
{{- end }}
{{- else if eq .Values.stage "apis" }}
{{- /* Helm keeps the guard even when the release goes, so switching it off has to disarm it. */}}
{{- range (lookup "admissionregistration.k8s.io/v1" "ValidatingAdmissionPolicyBinding" "" "").items }}
{{- if hasPrefix "bp-crossplane-guard-" .metadata.name }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .metadata.name }}
  {{- include "bp.metadata" $ | nindent 2 }}
spec: {{ merge (dict "validationActions" (list "Audit")) (pick .spec "policyName" "paramRef") | toJson }}
{{- end }}
{{- end }}
{{- end }}
