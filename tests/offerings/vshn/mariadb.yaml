# The services for which VSHN's broker has service_mariadb.go and service_mariadb_database.go: a
# server, a database within it, and a user for each binding. The chart is made up.
serviceDefinitions:
  mariadb-k8s:
    uuid: 3b8e6a10-94d7-4c2f-a5b1-7f02c9e8d301
    description: A MariaDB server. Make a mariadb-k8s-database in it, and bind that.
    bindable: "false"
    xrd: CompositeMariaDBInstance
    versions: [{name: v1alpha1}]
    baseComposition:
      resources:
        release:
          base:
            apiVersion: helm.crossplane.io/v1beta1
            kind: Release
            spec:
              rollbackLimit: 3
              forProvider:
                chart: {repository: "https://charts.example.com", name: mariadb, version: 11.0.0}
                values: {fullnameOverride: mariadb}
              writeConnectionSecretToRef: {namespace: crossplane-system}
              connectionDetails:
                - &service
                  apiVersion: v1
                  kind: Service
                  name: mariadb
                  fieldPath: status.loadBalancer.ingress[0].ip
                  toConnectionSecretKey: endpoint
                - {<<: *service, fieldPath: "spec.ports[0].port", toConnectionSecretKey: port}
                - <<: *service
                  kind: Secret
                  fieldPath: data.username
                  toConnectionSecretKey: username
                - <<: *service
                  kind: Secret
                  fieldPath: data.password
                  toConnectionSecretKey: password
          patches:
            - {fromFieldPath: metadata.name, toFieldPath: spec.forProvider.namespace}
            - fromFieldPath: metadata.name
              toFieldPath: spec.writeConnectionSecretToRef.name
              transforms: &root [{type: string, string: {fmt: "%s-root"}}]
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[0].namespace"}
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[1].namespace"}
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[2].namespace"}
            - {fromFieldPath: metadata.name, toFieldPath: "spec.connectionDetails[3].namespace"}
          connectionDetails:
            - fromConnectionSecretKey: endpoint
            - fromConnectionSecretKey: port
        provider-config:
          base:
            apiVersion: mysql.sql.crossplane.io/v1alpha1
            kind: ProviderConfig
            spec:
              credentials:
                source: MySQLConnectionSecret
                connectionSecretRef: {namespace: crossplane-system}
          patches:
            - fromFieldPath: metadata.name
            - fromFieldPath: metadata.name
              toFieldPath: spec.credentials.connectionSecretRef.name
              transforms: *root
    plans:
      small:
        uuid: 3b8e6a10-94d7-4c2f-a5b1-7f02c9e8d302
        description: One node.
        cluster: services

  mariadb-k8s-database:
    uuid: 3b8e6a10-94d7-4c2f-a5b1-7f02c9e8d303
    description: A database in a MariaDB server.
    xrd: CompositeMariaDBDatabaseInstance
    parent: mariadb-k8s
    versions: [{name: v1alpha1}]
    credentials:
      host: ${parent.secret.endpoint}
      hostname: ${parent.secret.endpoint}
      port: ${parent.secret.port|int}
      name: ${instance.id}
      database: ${instance.id}
      username: ${binding.id}
      password: ${binding.password}
      uri: &uri mysql://${binding.id}:${binding.password|url}@${parent.secret.endpoint}:${parent.secret.port}/${instance.id}?reconnect=true
      database_uri: *uri
      jdbcUrl: jdbc:mysql://${parent.secret.endpoint}:${parent.secret.port}/${instance.id}?user=${binding.id}&password=${binding.password|url}
      jdbcUrlMariaDb: jdbc:mariadb://${parent.secret.endpoint}:${parent.secret.port}/${instance.id}?user=${binding.id}&password=${binding.password|url}
      metricsEndpoints:
        - http://${parent.id}.${parent.cluster}.${metrics.domain}
        - http://${parent.id}.${parent.cluster}.${metrics.domain}/mariadb/0
        - http://${parent.id}.${parent.cluster}.${metrics.domain}/mariadb/1
        - http://${parent.id}.${parent.cluster}.${metrics.domain}/mariadb/2
    baseComposition:
      patchSets:
        - name: server
          patches:
            - fromFieldPath: spec.parameters.parent_reference
              toFieldPath: spec.providerConfigRef.name
      resources:
        database:
          base:
            apiVersion: mysql.sql.crossplane.io/v1alpha1
            kind: Database
            spec: {forProvider: {}}
          patches:
            - {type: PatchSet, patchSetName: server}
            - fromFieldPath: metadata.name
    binding:
      xrd: CompositeMariaDBUserInstance
      versions: [{name: v1alpha1}]
      composition: mariadb-user
      password: true
      resources:
        user:
          base:
            apiVersion: mysql.sql.crossplane.io/v1alpha1
            kind: User
            spec:
              forProvider:
                passwordSecretRef: {namespace: service-broker, key: password}
          patches:
            - {type: PatchSet, patchSetName: server}
            - fromFieldPath: metadata.name
            - fromFieldPath: metadata.name
              toFieldPath: spec.forProvider.passwordSecretRef.name
              transforms: [{type: string, string: {fmt: "%s-password"}}]
        grant:
          base:
            apiVersion: mysql.sql.crossplane.io/v1alpha1
            kind: Grant
            spec: {forProvider: {privileges: [ALL]}}
          patches:
            - {type: PatchSet, patchSetName: server}
            - {fromFieldPath: metadata.name, toFieldPath: spec.forProvider.user}
            - fromFieldPath: metadata.labels[service.syn.tools/instance]
              toFieldPath: spec.forProvider.database
    plans:
      default:
        uuid: 3b8e6a10-94d7-4c2f-a5b1-7f02c9e8d304
        description: As large as its server allows.
