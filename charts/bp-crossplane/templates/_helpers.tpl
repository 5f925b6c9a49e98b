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
{{- /* A pin's argument stays unless the sovereign names that flag: a repeated one is fatal. */}}
{{- $named := dict }}
{{- range $runtime.args }}
{{- $_ := set $named (splitList "=" . | first | replace "--no-" "--") true }}
{{- end }}
{{- $args := list }}
{{- range .pin.args }}
{{- if not (hasKey $named (splitList "=" . | first)) }}
{{- $args = append $args . }}
{{- end }}
{{- end }}
{{- $args = concat $args ($runtime.args | default list) }}
{{- $pod := dict }}
{{- with .pin.podTemplate }}
{{- $pod = include . $.root | fromYaml }}
{{- end }}
{{- $container := merge (dict "name" "package-runtime") (pick $runtime "resources") ($pod.container | default dict) }}
{{- with $args }}
{{- $_ := set $container "args" . }}
{{- end }}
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
  {{- if .pin.skipDependencyResolution }}
  skipDependencyResolution: true
  {{- end }}
  {{- with $values.pullSecrets }}
  packagePullSecrets:
  {{- range . }}
    - name: {{ quote . }}
  {{- end }}
  {{- end }}
{{- if or $architectures $args $pod (omit $runtime "architectures") }}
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
            - {{ toJson $container }}
          {{- range $field, $value := merge (pick $runtime "nodeSelector" "tolerations") (omit $pod "container") }}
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

{{/*
An account for a family's providers to share. Federation trusts an account's name, and the name of
Crossplane's own changes with each revision. Takes the root, a name and, optionally, annotations.
*/}}
{{- define "bp.serviceAccount" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .name }}
  namespace: {{ .root.Release.Namespace }}
  {{- merge (include "bp.metadata" .root | fromYaml) (dict "annotations" (.annotations | default dict)) | toYaml | nindent 2 }}
{{- end }}

{{/* For a pin's podTemplate: a token of the pod's account. Takes its audience and its path. */}}
{{- define "bp.projectedToken" -}}
volumes:
  - name: federated-token
    projected:
      sources:
        - serviceAccountToken: {audience: {{ quote .audience }}, path: {{ base .path }}, expirationSeconds: 3600}
container:
  volumeMounts:
    - {name: federated-token, mountPath: {{ dir .path }}, readOnly: true}
{{- end }}
