@# A Composition that runs functions/<name>.py. A file that extends this sets `kind`, and may
   set `group` and `secrets_namespace`. #@
@% set group = group | default("compose.openova.io") %@
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: @{ name }@.@{ group }@
  labels:
    catalyst.openova.io/component: crossplane
spec:
  compositeTypeRef: {apiVersion: @{ group }@/v1alpha1, kind: X@{ kind }@}
@% if secrets_namespace is defined %@
  writeConnectionSecretsToNamespace: @{ secrets_namespace }@
@% endif %@
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-python}
      input:
        apiVersion: python.fn.crossplane.io/v1beta1
        kind: Script
        # The build puts the script here.
        script: ""
