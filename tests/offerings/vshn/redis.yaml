# The service for which VSHN's broker has service_redis.go. The chart is made up.
serviceDefinitions:
  redis-k8s:
    uuid: 7d1f3c52-0a64-4b8e-9c27-5e90b1d4a601
    description: Redis with Sentinel.
    updatable: "true"
    xrd: CompositeRedisInstance
    versions:
      - name: v1alpha1
        schema:
          openAPIV3Schema:
            properties:
              spec:
                properties:
                  parameters:
                    type: object
                    properties:
                      tls:
                        description: A boolean, or the list of ticked boxes that a form sends.
                        x-kubernetes-preserve-unknown-fields: true
    credentials:
      host: ${instance.secret.endpoint}
      port: ${instance.secret.port|int}
      password: ${instance.secret.password}
      ca.crt: ${instance.secret.ca.crt|optional}
      master: redis://${instance.id}
      servers:
        - host: ${instance.secret.endpoint}
          port: ${instance.secret.port|int}
      sentinels:
        - host: ${instance.secret.endpoint}
          port: ${instance.secret.sentinelPort|int}
      metricsEndpoints:
        - http://${instance.id}.${instance.cluster}.${metrics.domain}
        - http://${instance.id}.${instance.cluster}.${metrics.domain}/redis/0
        - http://${instance.id}.${instance.cluster}.${metrics.domain}/redis/1
        - http://${instance.id}.${instance.cluster}.${metrics.domain}/redis/2
    baseComposition:
      resources:
        release:
          base:
            apiVersion: helm.crossplane.io/v1beta1
            kind: Release
            spec:
              rollbackLimit: 3
              forProvider:
                chart: {repository: "https://charts.example.com", name: redis, version: 7.0.0}
                values: {fullnameOverride: redis}
              writeConnectionSecretToRef: {namespace: crossplane-system}
              connectionDetails:
                - &service
                  apiVersion: v1
                  kind: Service
                  name: redis
                  fieldPath: spec.clusterIP
                  toConnectionSecretKey: endpoint
                - {<<: *service, fieldPath: "spec.ports[0].port", toConnectionSecretKey: port}
                - <<: *service
                  fieldPath: spec.ports[1].port
                  toConnectionSecretKey: sentinelPort
                - <<: *service
                  kind: Secret
                  fieldPath: data.password
                  toConnectionSecretKey: password
          patches:
            - {fromFieldPath: metadata.name, toFieldPath: spec.forProvider.namespace}
            - {fromFieldPath: metadata.uid, toFieldPath: spec.writeConnectionSecretToRef.name,
               transforms: [{type: string, string: {fmt: "%s-release"}}]}
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[0].namespace"}
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[1].namespace"}
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[2].namespace"}
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[3].namespace"}
            - fromFieldPath: spec.parameters.tls
              toFieldPath: spec.forProvider.values.tls.enabled
              transforms:
                - {type: string, string: {type: Convert, convert: ToJson}}
                - type: match
                  match:
                    patterns:
                      - {literal: "true", result: true}
                      - {type: regexp, regexp: '^\[.+\]$', result: true}
                    fallbackValue: false
          connectionDetails:
            - fromConnectionSecretKey: endpoint
            - fromConnectionSecretKey: port
            - fromConnectionSecretKey: sentinelPort
            - fromConnectionSecretKey: password
    plans:
      small-standard:
        uuid: 7d1f3c52-0a64-4b8e-9c27-5e90b1d4a602
        description: 1 GiB, office hours.
        cluster: services
        sla: standard
      small-premium:
        uuid: 7d1f3c52-0a64-4b8e-9c27-5e90b1d4a603
        description: 1 GiB, all day.
        cluster: services
        sla: premium
      large-standard:
        uuid: 7d1f3c52-0a64-4b8e-9c27-5e90b1d4a604
        description: 4 GiB, office hours.
        cluster: services
        sla: standard
        resources:
          release:
            base: {spec: {forProvider: {values: {memory: 4Gi}}}}
