needsClusterName: true

providers:
  provider-kubernetes:
    package: xpkg.crossplane.io/crossplane-contrib/provider-kubernetes:v1.2.1
    activate: [objects.kubernetes.crossplane.io]
    # Without --sanitize-secrets, an Object's status would hold the Secret's values too.
    args: [--sanitize-secrets, --poll=1m]

values:
  enabled: false
  providerConfig:
    # Set to false to bring your own provider-kubernetes ProviderConfig for each cluster.
    create: true
    # The clusters that may be delivered to. Each has the namespace, name and key of its kubeconfig.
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

uniqueKeys:
  - rule: duplicate-name
    field: spec.parameters.target.name
    what: Secret {spec.parameters.target.namespace}/{spec.parameters.target.name} in the cluster {spec.parameters.cluster}
    fix: choose another target
