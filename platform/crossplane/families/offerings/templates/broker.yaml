{{- $broker := .Values.offerings.broker | default dict }}
{{- if and $broker.enabled (eq .Values.stage "configs") }}
{{- $metadata := include "bp.broker.metadata" . }}
{{- $selector := ($metadata | fromYaml).labels | toJson }}
{{- $ids := list }}
{{- range include "bp.broker.kinds" . | fromYamlArray }}
{{- $ids = append $ids .id | compact }}
{{- end }}
{{- if not $ids }}
{{- fail "the chart has no offering for the broker to serve; add one, or switch offerings.broker off" }}
{{- end }}
{{- $fixed := dict "OSB_NAMESPACE" $broker.namespace "OSB_HTTP_LISTEN_ADDR" ":8080" }}
{{- $env := merge $fixed ($broker.env | default dict) (dict "OSB_SERVICE_IDS" (join "," $ids)) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: broker
  namespace: {{ quote $broker.namespace }}
  {{- $metadata | nindent 2 }}
spec:
  replicas: {{ $broker.replicas }}
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      {{- $metadata | nindent 6 }}
    spec:
      serviceAccountName: broker
      enableServiceLinks: false
      # A request may take 45 seconds.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $selector }}
      {{- range $field, $value := pick $broker "nodeSelector" "tolerations" }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- with $broker.pullSecrets }}
      imagePullSecrets:
      {{- range . }}
        - name: {{ quote . }}
      {{- end }}
      {{- end }}
      containers:
        - name: broker
          image: {{ include "bp.broker.image" . | quote }}
          envFrom:
            - secretRef: {name: {{ quote $broker.loginSecret }}}
          env:
            {{- /* Kubernetes would read $(NAME) in a value. */}}
            {{- range $name, $value := $env }}
            - {{ dict "name" $name "value" (replace "$" "$$" $value) | toJson }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # Keep serving until the Service has stopped sending requests here.
            preStop:
              sleep: {seconds: 5}
          resources: {{ $broker.resources | default dict | toJson }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: broker
  namespace: {{ quote $broker.namespace }}
  {{- $metadata | nindent 2 }}
spec:
  selector: {{ $selector }}
  ports:
    - {name: http, port: 80, targetPort: http}
{{- end }}
