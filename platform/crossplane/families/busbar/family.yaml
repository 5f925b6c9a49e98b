needsClusterName: true

providers:
  provider-http: {}
  provider-busbar:
    package: ghcr.io/getbusbar/provider-busbar:v0.1.1
    activate: ["*.busbar.busbar.crossplane.io"]
    architectures: [amd64]

values:
  enabled: false
  # Adds BusbarHook and BusbarConfig, which work only in part with provider-busbar v0.1.1.
  experimental: false
  # Where the holders of keys reach the gateway. Each key's Secret gets it as `endpoint`.
  endpoint: http://busbar.busbar-system.svc.cluster.local:8080
  # The gateway's admin listener, without /api/v1/admin, and the bare admin token.
  adminUrl: http://busbar.busbar-system.svc.cluster.local:8081
  tokenSecretRef:
    namespace: crossplane-system
    name: busbar-credentials
    key: token
  providerConfig:
    # Set to false to bring your own ProviderConfigs: default-busbar, and provider-http's busbar-admin.
    create: true
    # The key holds JSON, {"endpoint": "<adminUrl>", "token": "..."}.
    secretRef:
      namespace: crossplane-system
      name: busbar-credentials
      key: credentials
    # For adminUrl, in the form of poolAllocation's tls. provider-busbar reads its own from the JSON.
    tls: {}

valuesSchema:
  required: [endpoint, adminUrl, tokenSecretRef, providerConfig]
  properties:
    experimental: {type: boolean}
    endpoint: {$ref: "#/definitions/url"}
    adminUrl: {$ref: "#/definitions/url"}
    tokenSecretRef: {$ref: "#/definitions/secretRef"}
    providerConfig:
      type: object
      additionalProperties: false
      required: [secretRef]
      properties:
        create: {type: boolean}
        secretRef: {$ref: "#/definitions/secretRef"}
        tls: {$ref: "#/definitions/tls"}

idFields:
  BusbarGroup: groupId
  BusbarVirtualKey: keyId
