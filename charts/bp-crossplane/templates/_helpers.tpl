{{/*
Labels and annotations for every object. Helm must never delete one: removing an XRD removes all
its claims, and with them the cloud resources. There is no version label, since Flux appends
+digest to the version and a label may not hold that.
*/}}
{{- define "bp.metadata" -}}
labels:
  app.kubernetes.io/part-of: bp-crossplane
annotations:
  helm.sh/resource-policy: keep
{{- end }}

{{/* A Provider or Function, and how it runs. Takes the root, its kind, its name and its pin. */}}
{{- define "bp.package" -}}
{{- $values := .root.Values.packages }}
{{- $package := .pin.package }}
{{- if $values.mirror }}
{{- $package = printf "%s/%s" (trimSuffix "/" $values.mirror) (splitList "/" $package | rest | join "/") }}
{{- end }}
{{- $runtime := get ($values.runtimes | default dict) .name | default dict }}
{{- $architectures := hasKey $runtime "architectures" | ternary $runtime.architectures .pin.architectures }}
{{- $selected := get ($runtime.nodeSelector | default dict) "kubernetes.io/arch" }}
{{- if and $architectures $selected (not (has $selected $architectures)) }}
{{- fail (printf "%s runs only on %s, so no node fits its nodeSelector; select other nodes, or set packages.runtimes.%s.architectures for a build of your own" .name (join " or " $architectures) .name) }}
{{- end }}
---
apiVersion: pkg.crossplane.io/v1
kind: {{ .kind }}
metadata:
  name: {{ quote .name }}
  {{- include "bp.metadata" .root | nindent 2 }}
spec:
  package: {{ get ($values.overrides | default dict) .name | default $package | quote }}
  {{- with $values.pullSecrets }}
  packagePullSecrets:
  {{- range . }}
    - name: {{ quote . }}
  {{- end }}
  {{- end }}
{{- if or $architectures (omit $runtime "architectures") }}
  runtimeConfigRef:
    name: bp-crossplane-{{ .name }}
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: bp-crossplane-{{ .name }}
  {{- include "bp.metadata" .root | nindent 2 }}
spec:
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          {{- /* Crossplane lays this over the container that runs the package. */}}
          containers:
            - {{ merge (dict "name" "package-runtime") (pick $runtime "args" "resources") | toJson }}
          {{- range $field, $value := pick $runtime "nodeSelector" "tolerations" }}
          {{ $field }}: {{ toJson $value }}
          {{- end }}
          {{- with $architectures }}
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: kubernetes.io/arch, operator: In, values: {{ toJson . }}}
          {{- end }}
{{- end }}
{{- end }}

{{/* The credentials of a ProviderConfig. Takes a secretRef. */}}
{{- define "bp.secretCredentials" -}}
{{- $_ := required "bp.secretCredentials was given no secretRef; check the value's name" . -}}
credentials:
  source: Secret
  secretRef:
    namespace: {{ quote .namespace }}
    name: {{ quote .name }}
    key: {{ quote .key }}
{{- end }}
