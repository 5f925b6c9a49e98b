# Valkey, from the chart at github.com/CloudPirates-io/helm-charts. The chart makes up a password
# on the first install and keeps it through upgrades.
# docs/reference/platform/offerings.md gives the format.
serviceDefinitions:
  valkey:
    uuid: 1839ed13-f256-4a06-910e-d618136d1d3d
    description: A Valkey key-value store, reached from inside the cluster that it runs on.
    metadata: {displayName: Valkey, documentationUrl: "https://valkey.io/docs/"}
    tags: [valkey, cache, key-value]
    updatable: "true"
    xrd: CompositeValkeyInstance
    connectionSecretKeys: [endpoint, port, username, password]
    versions:
      - name: v1
        served: true
        referenceable: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  parameters:
                    type: object
                    properties:
                      evictionPolicy:
                        description: Which keys go when memory is full.
                        type: string
                        enum: [allkeys-lru, allkeys-lfu, volatile-lru, volatile-ttl, noeviction]
                        default: allkeys-lru
    baseComposition:
      writeConnectionSecretsToNamespace: crossplane-system
      resources:
        release:
          base:
            apiVersion: helm.crossplane.io/v1beta1
            kind: Release
            spec:
              rollbackLimit: 3
              forProvider:
                chart:
                  repository: oci://registry-1.docker.io/cloudpirates
                  name: valkey
                  version: 0.25.13
                # Without this, Ready would not mean that the pod runs.
                wait: true
                values:
                  # The name of the chart's Service and of its Secret.
                  fullnameOverride: valkey
                  # The same in every plan, since a StatefulSet cannot change its volume's size.
                  persistence: {size: 10Gi}
                  # Helm leaves a StatefulSet's volume, and the next instance of that name would get it.
                  persistentVolumeClaimRetentionPolicy: {enabled: true, whenDeleted: Delete}
              writeConnectionSecretToRef: {namespace: crossplane-system}
              connectionDetails:
                - apiVersion: v1
                  kind: Service
                  name: valkey
                  fieldPath: spec.clusterIP
                  toConnectionSecretKey: endpoint
                - apiVersion: v1
                  kind: Service
                  name: valkey
                  fieldPath: spec.ports[0].port
                  toConnectionSecretKey: port
                - apiVersion: v1
                  kind: Secret
                  name: valkey
                  fieldPath: data.password
                  toConnectionSecretKey: password
          patches:
            - fromFieldPath: metadata.labels
            - fromFieldPath: metadata.name
              toFieldPath: spec.forProvider.namespace
              transforms: &prefixed
                - {type: string, string: {fmt: valkey-%s}}
            - fromFieldPath: metadata.name
              toFieldPath: spec.connectionDetails[0].namespace
              transforms: *prefixed
            - fromFieldPath: metadata.name
              toFieldPath: spec.connectionDetails[1].namespace
              transforms: *prefixed
            - fromFieldPath: metadata.name
              toFieldPath: spec.connectionDetails[2].namespace
              transforms: *prefixed
            - fromFieldPath: metadata.uid
              toFieldPath: spec.writeConnectionSecretToRef.name
              transforms: *prefixed
            - fromFieldPath: spec.parameters.evictionPolicy
              toFieldPath: spec.forProvider.values.config.maxMemoryPolicy
            # Valkey reads its configuration once, and the chart restarts no pod when it changes.
            - fromFieldPath: spec.parameters.evictionPolicy
              toFieldPath: spec.forProvider.values.podAnnotations[compose.openova.io/eviction-policy]
            - type: ToCompositeFieldPath
              fromFieldPath: spec.forProvider.namespace
              toFieldPath: status.namespace
          connectionDetails:
            - fromConnectionSecretKey: endpoint
            - fromConnectionSecretKey: port
            - fromConnectionSecretKey: password
            - {name: username, value: default}
    plans:
      small:
        uuid: f18b860a-5b2d-4ef9-8d5d-c45f608ab8e7
        description: 256 MB for keys, on one pod.
        cluster: services
        metadata: {displayName: Small, memory: 512Mi}
        resources:
          release:
            base:
              spec:
                forProvider:
                  values:
                    config: {maxMemory: 256mb}
                    resources:
                      requests: {cpu: 100m, memory: 512Mi}
                      limits: {memory: 512Mi}
      medium:
        uuid: 360b4a82-6f91-4ec2-a7d0-098de252bef4
        description: 1 GB for keys, on one pod.
        cluster: services
        metadata: {displayName: Medium, memory: 2Gi}
        resources:
          release:
            base:
              spec:
                forProvider:
                  values:
                    config: {maxMemory: 1gb}
                    resources:
                      requests: {cpu: 500m, memory: 2Gi}
                      limits: {memory: 2Gi}
