label: pool-domain-manager
needsClusterName: true

providers:
  provider-http: {}

values:
  enabled: false
  # The pool-domain-manager (PDM), without /api/v1.
  url: http://pool-domain-manager.openova-system.svc.cluster.local:8080
  providerConfig:
    # Set to false to bring your own provider-http ProviderConfig pool-domain-manager.
    create: true
    # For a PDM behind a proxy: the namespace, name and key of a whole Authorization header.
    secretRef: {}
    # caCertSecretRef, and clientCertSecretRef with clientKeySecretRef: each a namespace, name and key.
    tls: {}

valuesSchema:
  required: [url, providerConfig]
  properties:
    url: {$ref: "#/definitions/url"}
    providerConfig:
      type: object
      additionalProperties: false
      properties:
        create: {type: boolean}
        secretRef:
          type: object
          if: {minProperties: 1}
          then: {$ref: "#/definitions/secretRef"}
        tls: {$ref: "#/definitions/tls"}

uniqueKeys:
  - rule: duplicate-pool-name
    scope: fleet
    field: spec.parameters.subdomain
    what: the pool name {spec.parameters.subdomain}.{spec.parameters.poolDomain}
    fix: choose another subdomain
