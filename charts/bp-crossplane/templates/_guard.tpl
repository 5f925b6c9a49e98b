{{/*
One policy of the deletion guard, and its binding. Takes the root, a name, the policy's spec as YAML
and, optionally, more of the binding's spec.
*/}}
{{- define "bp.guard.policy" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bp-crossplane-guard-{{ .name }}
  {{- include "bp.metadata" .root | nindent 2 }}
spec:
  {{- .spec | trim | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: bp-crossplane-guard-{{ .name }}
  {{- include "bp.metadata" .root | nindent 2 }}
spec:
  policyName: bp-crossplane-guard-{{ .name }}
  validationActions: [Deny]
  {{- with .binding }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* The variables that every policy has. Takes the CEL for the object that is judged. */}}
{{- define "bp.guard.variables" -}}
- name: it
  expression: dyn({{ . }})
- name: marks
  expression: variables.it.metadata.?annotations.orValue({})
- name: isLifted
  expression: >-
    variables.marks[?'compose.openova.io/allow-delete'].orValue('') == 'true'
    || has(variables.it.metadata.deletionTimestamp)
- name: title
  expression: >-
    variables.it.kind + ' '
    + (has(variables.it.metadata.namespace) ? variables.it.metadata.namespace + '/' : '')
    + variables.it.metadata.name
- name: command
  expression: >-
    '`kubectl annotate ' + variables.it.kind.lowerAscii() + '.' + variables.it.apiVersion.split('/')[0]
    + ' ' + variables.it.metadata.name
    + (has(variables.it.metadata.namespace) ? ' -n ' + variables.it.metadata.namespace : '')
    + ' --overwrite compose.openova.io/allow-delete=true`'
{{- end }}

{{/* Who is deleting. Takes the root. */}}
{{- define "bp.guard.users" -}}
- name: byCrossplane
  expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:crossplane'
- name: byGarbageCollector
  expression: >-
    request.userInfo.username in
    ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager']
{{- /* Crossplane's webhook writes this once a deletion has passed here, and a Usage delays it. */}}
- name: isReplayed
  expression: variables.byCrossplane && 'usage.crossplane.io/deletion-attempt-with-policy' in variables.marks
{{- end }}

{{/*
Whether a claim or composite would leave its resources. Its script says so in a condition. Until it
has, only the level can tell, and a level that was just raised to Own outranks an old condition.
Takes the kinds that have levels.
*/}}
{{- define "bp.guard.leaves" -}}
- name: verdicts
  expression: >-
    variables.it.?status.?conditions.orValue([])
    .filter(c, c.type == 'DeletionDestroys' && c.status != 'Unknown').map(c, c.status)
- name: stated
  expression: variables.it.?spec.?management.orValue('')
- name: inForce
  expression: variables.it.?status.?management.orValue('')
- name: leaves
  expression: >-
    variables.stated == 'Own' && variables.inForce != 'Own' ? false
    : size(variables.verdicts) > 0 ? variables.verdicts[0] == 'False'
    : variables.inForce != '' ? variables.inForce in ['Observe', 'Manage']
    : variables.stated != '' ? variables.stated in ['Observe', 'Manage']
    : variables.it.kind in {{ toJson . }} && 'crossplane.io/external-name' in variables.marks
{{- end }}

{{- define "bp.guard.claims" -}}
matchConstraints:
  resourceRules:
    {{- range $group, $plurals := .plurals }}
    - {operations: [DELETE], apiGroups: [{{ quote $group }}], apiVersions: ["*"], resources: {{ toJson $plurals }}}
    {{- end }}
variables:
  {{- include "bp.guard.variables" "oldObject" | nindent 2 }}
  {{- include "bp.guard.users" .root | nindent 2 }}
  {{- include "bp.guard.leaves" .levelled | nindent 2 }}
  - name: isComposed
    expression: {{ include "bp.guard.isComposed" . }}
  {{- /* Its claim has passed here. When an XRD goes, Crossplane deletes a collection, with no name. */}}
  - name: followsItsClaim
    expression: >-
      variables.byCrossplane && has(request.name) && request.name != ''
      && variables.it.?spec.?claimRef.hasValue()
validations:
  - expression: >-
      variables.isLifted || variables.leaves || variables.followsItsClaim || variables.isReplayed
      || (variables.isComposed && variables.byGarbageCollector)
    reason: Forbidden
    messageExpression: >-
      'Deleting ' + variables.title + ' would destroy what it has made. If you mean that, give '
      + (variables.isComposed || variables.it.?spec.?claimRef.hasValue() ? 'its claim' : 'it')
      + ' the annotation compose.openova.io/allow-delete: "true" in Git and remove it in a later'
      + ' commit, or run ' + variables.command + ' and delete it again.'
      + (variables.it.kind in {{ toJson .levelled }} ? ' To keep the resource, first set spec.management to Manage.' : '')
{{- end }}

{{- define "bp.guard.isComposed" -}}
oldObject.metadata.?ownerReferences.orValue([]).exists(o, o.apiVersion.split('/')[0] in {{ keys .plurals | sortAlpha | toJson }})
{{- end }}

{{- define "bp.guard.managed" -}}
matchConstraints:
  resourceRules:
    - {operations: [DELETE], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}
matchConditions:
  - name: managed-resource-of-ours
    expression: >-
      oldObject != null && {{ include "bp.guard.isComposed" . }}
      && oldObject.?spec.?forProvider.hasValue()
variables:
  {{- include "bp.guard.variables" "oldObject" | nindent 2 }}
  {{- include "bp.guard.users" .root | nindent 2 }}
  - name: policies
    expression: variables.it.spec.?managementPolicies.orValue(['*'])
  - name: destroys
    expression: >-
      'Delete' in variables.policies
      || ('*' in variables.policies && variables.it.spec.?deletionPolicy.orValue('') != 'Orphan')
validations:
  {{- /* The garbage collector comes only once the composite has passed the guard. */}}
  - expression: >-
      !variables.destroys || variables.isLifted || variables.byGarbageCollector || variables.isReplayed
    reason: Forbidden
    messageExpression: >-
      'Deleting ' + variables.title + ' would destroy the resource '
      + variables.marks[?'crossplane.io/composition-resource-name'].orValue('') + ' of '
      + oldObject.metadata.ownerReferences[0].kind + ' ' + oldObject.metadata.ownerReferences[0].name + '. '
      + (variables.byCrossplane ? 'Its Composition no longer asks for it: revert the change to the claim or the chart. ' : '')
      + 'If you mean to destroy it, run ' + variables.command + '.'
{{- end }}

{{- /* No deletion of a definition can be called off, and a CRD takes its objects past admission. */}}
{{- define "bp.guard.definitions" -}}
matchConstraints:
  resourceRules:
    - {operations: [DELETE], apiGroups: [apiextensions.crossplane.io], apiVersions: ["*"], resources: [compositeresourcedefinitions]}
    - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], resources: [customresourcedefinitions]}
variables:
  {{- include "bp.guard.variables" "oldObject" | nindent 2 }}
  {{- include "bp.guard.users" .root | nindent 2 }}
  - name: plurals
    expression: {{ toJson .plurals | quote }}
  - name: isApi
    expression: >-
      variables.plurals[?variables.it.spec.group].orValue([]).exists(p, p == '*' || p == variables.it.spec.names.plural)
  - name: isManaged
    expression: {{ printf "%s.exists(pattern, variables.it.metadata.name.matches(pattern))" (toJson .managed) | quote }}
validations:
  {{- /* Crossplane deletes an XRD's CRDs only when none of their objects is left. */}}
  - expression: >-
      variables.isLifted || !(variables.isApi || variables.isManaged)
      || (variables.isApi && variables.byCrossplane && variables.it.kind == 'CustomResourceDefinition')
    reason: Forbidden
    messageExpression: >-
      'Deleting ' + variables.title + ' would delete every ' + variables.it.spec.names.kind
      + ', and destroy what they have made. Remove their claims first; then run ' + variables.command
      + ' and delete it again.'
{{- end }}

{{- /*
Spares a namespace from hanging in Terminating. Its claims are guarded all the same, so this may
fail open, as it must while their kind is not served.
*/}}
{{- define "bp.guard.namespace" -}}
failurePolicy: Ignore
paramKind: {apiVersion: {{ quote .apiVersion }}, kind: {{ quote .kind }}}
matchConstraints:
  resourceRules:
    - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [namespaces]}
variables:
  {{- include "bp.guard.variables" "params" | nindent 2 }}
  {{- include "bp.guard.leaves" .levelled | nindent 2 }}
validations:
  - expression: variables.isLifted || variables.leaves
    reason: Forbidden
    messageExpression: >-
      'Deleting this namespace would delete ' + variables.title + ', and destroy what it has made.'
      + ' If you mean that, run ' + variables.command + ' and delete the namespace again.'
{{- end }}
