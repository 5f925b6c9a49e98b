# Install Flux Operator and apply this file once. From then on Flux keeps it in step with Git.
apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata:
  name: flux
  namespace: flux-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  distribution:
    version: 2.8.x
    registry: ghcr.io/fluxcd
  sync:
    kind: GitRepository
    url: https://CHANGE-ME.invalid/fleet.git
    ref: refs/heads/main
    path: clusters/north.example.net
    # A private repository needs a Secret of this name in flux-system.
    # pullSecret: flux-system
  kustomize:
    patches:
      # Otherwise a fix waits for the health check of the commit that it mends.
      - target:
          kind: Deployment
          name: (kustomize-controller|helm-controller)
        patch: |
          - op: add
            path: /spec/template/spec/containers/0/args/-
            value: --feature-gates=CancelHealthCheckOnNewRevision=true
