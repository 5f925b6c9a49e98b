# A service that no code knows of.
serviceDefinitions:
  ledger:
    uuid: 6e2b9c40-3f71-4a58-b0d6-91c7e5a2f801
    description: A ledger that only grows.
    updatable: "true"
    xrd: CompositeLedgerInstance
    connectionSecretKeys: [host, port, token]
    credentials:
      url: https://${instance.secret.host}:${instance.secret.port}/${instance.id}
      port: ${instance.secret.port|int}
      token: ${instance.secret.token}
    versions:
      - name: v1
        schema:
          openAPIV3Schema:
            properties:
              spec:
                properties:
                  parameters:
                    type: object
                    properties:
                      days: {type: integer, minimum: 1, default: 7}
                      pages:
                        type: integer
                        x-kubernetes-validations: [{rule: self >= oldSelf}]
                      passphrase: {type: string, maxLength: 40}
                      audit:
                        type: object
                        properties:
                          level: {type: string, enum: [low, high]}
                          contact: {type: string}
    baseComposition:
      resources:
        release:
          base:
            apiVersion: helm.crossplane.io/v1beta1
            kind: Release
            spec:
              rollbackLimit: 1
              forProvider:
                chart: {repository: "https://charts.example.com", name: ledger, version: 1.0.0}
              writeConnectionSecretToRef: {namespace: crossplane-system}
              connectionDetails:
                - &secret
                  apiVersion: v1
                  kind: Secret
                  name: ledger
                  namespace: ledger
                  fieldPath: data.host
                  toConnectionSecretKey: host
                - {<<: *secret, fieldPath: data.port, toConnectionSecretKey: port}
                - {<<: *secret, fieldPath: data.token, toConnectionSecretKey: token}
          patches:
            - fromFieldPath: metadata.annotations
            - {fromFieldPath: metadata.name, toFieldPath: spec.forProvider.namespace}
            - {fromFieldPath: metadata.name, toFieldPath: spec.writeConnectionSecretToRef.name}
            - {fromFieldPath: spec.parameters.days, toFieldPath: spec.forProvider.values.days}
          connectionDetails:
            - fromConnectionSecretKey: host
            - fromConnectionSecretKey: port
            - fromConnectionSecretKey: token
    plans:
      single:
        uuid: 6e2b9c40-3f71-4a58-b0d6-91c7e5a2f802
        description: One node.
        cluster: east
        resources:
          release: {base: {spec: {forProvider: {values: {replicas: 1}}}}}
      triple:
        uuid: 6e2b9c40-3f71-4a58-b0d6-91c7e5a2f803
        description: Three nodes.
        cluster: west
        resources:
          release: {base: {spec: {forProvider: {values: {replicas: 3}}}}}
