providers:
  provider-helm:
    package: xpkg.crossplane.io/crossplane-contrib/provider-helm:v1.4.0
    activate: [releases.helm.crossplane.io]

values:
  enabled: false
  providerConfig:
    # Set to false to bring your own provider-helm ProviderConfig for each plan's cluster.
    create: true
    # A plan's cluster is reached with key `kubeconfig` of the Secret <cluster>-kubeconfig in
    # crossplane-system, unless the cluster has an entry (namespace, name, key) here.
    secretRefs: {}

valuesSchema:
  properties:
    providerConfig:
      type: object
      additionalProperties: false
      properties:
        create: {type: boolean}
        secretRefs:
          type: object
          propertyNames: {$ref: "#/definitions/name"}
          additionalProperties: {$ref: "#/definitions/secretRef"}
