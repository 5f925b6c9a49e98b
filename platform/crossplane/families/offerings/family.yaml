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
  broker:
    # Serves the offerings over the Open Service Broker API, at http://broker.<namespace>.
    enabled: false
    # The broker reads and writes every Secret of this namespace, so keep nothing else in it.
    namespace: service-broker
    createNamespace: true
    # A Secret there, with the keys OSB_USERNAME and OSB_PASSWORD.
    loginSecret: broker-login
    # Its other settings. By default it serves every offering of the chart.
    env:
      OSB_PLAN_UPDATE_SIZE_RULES: "*>*"
    # Connection Secrets of instances that VSHN's broker made: lists of names, by namespace.
    existingSecrets: {}
    # Takes the place of the image that `bp publish --broker-image` wrote into the chart.
    image: ""
    pullSecrets: []
    replicas: 2
    resources:
      requests: {cpu: 50m, memory: 128Mi}
      limits: {memory: 512Mi}
    nodeSelector: {}
    tolerations: []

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
    broker:
      type: object
      additionalProperties: false
      required: [enabled, namespace, loginSecret, replicas]
      properties:
        enabled: {type: boolean}
        namespace:
          type: string
          description: Give the broker a namespace of its own, since it reads every Secret there.
          pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
          not: {enum: [crossplane-system, flux-system, kube-system]}
        createNamespace: {type: boolean}
        loginSecret: {$ref: "#/definitions/name"}
        env:
          type: object
          propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]*$"}
          properties:
            OSB_PASSWORD: {not: {}, description: Put it in the login Secret.}
            OSB_NAMESPACE: {not: {}, description: Set offerings.broker.namespace.}
            OSB_HTTP_LISTEN_ADDR: {not: {}, description: The pods listen on 8080.}
          additionalProperties: {type: string}
        existingSecrets:
          type: object
          propertyNames: {$ref: "#/definitions/name"}
          additionalProperties: {type: array, items: {$ref: "#/definitions/name"}}
        image: {anyOf: [{const: ""}, {$ref: "#/definitions/package"}]}
        pullSecrets: {type: array, items: {$ref: "#/definitions/name"}}
        replicas: {type: integer, minimum: 0, maximum: 100}
        resources:
          type: object
          propertyNames: {enum: [requests, limits]}
          additionalProperties: {type: object, additionalProperties: {type: [string, number]}}
        nodeSelector: {type: object, additionalProperties: {type: string}}
        tolerations: {type: array, items: {type: object}}
