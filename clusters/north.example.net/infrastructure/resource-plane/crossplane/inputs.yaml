# This sovereign's facts, for the bundle. Every key below must stay, even if it is empty.
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSetInputProvider
metadata:
  name: sovereign
  namespace: flux-system
spec:
  type: Static
  defaultValues:
    name: north.example.net
    cloud: hetzner
    # Any value of the chart. A claim's family must be switched on here.
    values:
      hetzner:
        enabled: true
      poolAllocation:
        enabled: true
      busbar:
        enabled: true
    # A range follows new compatible versions of the chart. A single version pins it.
    version: "^0.1.0"
    registry: oci://CHANGE-ME.invalid/blueprints
    # Secrets in flux-system for a private registry, as `- name: ghcr`.
    pullSecrets: []
    signer:
      matchOIDCIdentity:
        - issuer: ^https://token\.actions\.githubusercontent\.com$
          subject: ^CHANGE-ME$
    # Where Flux finds the claims, and how it decrypts the Secrets among them.
    source: {kind: GitRepository, name: flux-system}
    path: ./clusters/north.example.net/infrastructure
    decryption: {provider: sops}
    # Flux health checks for kinds that are not the blueprint's.
    healthChecks: []
    # Values of Crossplane's own chart.
    crossplaneValues: {}
