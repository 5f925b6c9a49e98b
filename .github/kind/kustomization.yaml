# Puts a new sovereign under multi-tenant lockdown, and behind the job's registry and its CA.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: FluxInstance}
    patch: |
      - {op: add, path: /spec/cluster, value: {multitenant: true}}
      - {op: replace, path: /spec/sync/kind, value: OCIRepository}
      - {op: replace, path: /spec/sync/url, value: "oci://172.30.0.200:5000/fleet"}
      - {op: replace, path: /spec/sync/ref, value: main}
      - op: add
        path: /spec/kustomize/patches/-
        value:
          target: {kind: OCIRepository}
          patch: "- {op: add, path: /spec/certSecretRef, value: {name: registry-ca}}"
  - target: {kind: ResourceSetInputProvider}
    patch: |
      - {op: replace, path: /spec/defaultValues/source/kind, value: OCIRepository}
      - {op: add, path: /spec/defaultValues/registryTLS, value: {certSecretRef: {name: registry-ca}}}
