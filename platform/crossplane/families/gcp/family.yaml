cloud:
  name: gcp
  values:
    providerConfig: {projectId: ""}
  # By default Crossplane activates every kind of a provider, and these have hundreds.
  crossplaneValues:
    provider: {defaultActivations: []}

# provider-family-gcp defines the ProviderConfig. The other providers depend on it and would
# install its newest version, so it is pinned here and they skip dependency resolution.
providers:
  provider-family-gcp:
    package: xpkg.crossplane.io/crossplane-contrib/provider-family-gcp:v3.0.0
    activate: []
  provider-gcp-storage:
    package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-storage:v3.0.0
    activate:
      - buckets.storage.gcp.upbound.io
      - bucketiammembers.storage.gcp.upbound.io
    skipDependencyResolution: true
    podTemplate: bp.gcp.pod
  provider-gcp-sql:
    package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-sql:v3.0.0
    activate:
      - databaseinstances.sql.gcp.upbound.io
      - databases.sql.gcp.upbound.io
      - users.sql.gcp.upbound.io
    skipDependencyResolution: true
    podTemplate: bp.gcp.pod
  provider-gcp-compute:
    package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-compute:v3.0.0
    activate: [globaladdresses.compute.gcp.upbound.io]
    skipDependencyResolution: true
    podTemplate: bp.gcp.pod
  provider-gcp-servicenetworking:
    package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-servicenetworking:v3.0.0
    activate: [connections.servicenetworking.gcp.upbound.io]
    skipDependencyResolution: true
    podTemplate: bp.gcp.pod
  provider-gcp-cloudplatform:
    package: xpkg.crossplane.io/crossplane-contrib/provider-gcp-cloudplatform:v3.0.0
    activate:
      - projectiammembers.cloudplatform.gcp.upbound.io
      - serviceaccountiammembers.cloudplatform.gcp.upbound.io
      - serviceaccounts.cloudplatform.gcp.upbound.io
    skipDependencyResolution: true
    podTemplate: bp.gcp.pod

values:
  enabled: false
  providerConfig:
    # Set to false to bring your own ProviderConfig default-gcp.
    create: true
    projectId: ""
    # Secret, or on GKE InjectedIdentity.
    source: Secret
    # The key holds Google's external_account JSON, for Workload Identity Federation. Its
    # credential_source.file is /var/run/secrets/gcp/token.
    secretRef:
      namespace: crossplane-system
      name: gcp-credentials
      key: credentials
  # The audience of that token, which the pool's provider must allow.
  tokenAudience: bp-crossplane
  serviceAccount:
    # For bp-crossplane-gcp, which the providers run as.
    annotations: {}

valuesSchema:
  properties:
    providerConfig:
      type: object
      additionalProperties: false
      properties:
        create: {type: boolean}
        projectId:
          type: string
          description: Write the project's ID, not its number.
          pattern: ^([a-z][-a-z0-9]{4,28}[a-z0-9])?$
        source: {enum: [Secret, InjectedIdentity]}
        secretRef: {$ref: "#/definitions/secretRef"}
    tokenAudience: {type: string, minLength: 1}
    serviceAccount:
      type: object
      additionalProperties: false
      properties:
        annotations: {type: object, additionalProperties: {type: string}}

# Uncompressed, the clouds' nine copies of shared/cloud.py would fill a sixth of Helm's release Secret.
packHelper: cloud

externalNames: sovereign
nameField: spec.parameters.name

uniqueKeys:
  - rule: duplicate-name
    kinds: [GCPBucket]
    scope: fleet
    field: spec.parameters.name
    what: the Cloud Storage bucket {spec.parameters.name}
    fix: choose another name
  - rule: duplicate-name
    kinds: [GCPDatabase, GCPReader]
    scope: fleet
    field: spec.parameters.name
    what: the {kind} name {spec.parameters.name} in the project {spec.parameters.project}
    fix: choose another name
  - rule: duplicate-name
    kinds: [GCPDatabase]
    field: spec.parameters.privateRange.name
    what: the private range of the network {spec.parameters.network} in the project {spec.parameters.project}
    fix: keep privateRange in one claim, since it serves the whole network

operator:
  name: Config Connector
  resources: '\.cnrm\.cloud\.google\.com/'
  installation: '(^|\.)core\.cnrm\.cloud\.google\.com/|config-?connector'
  keptBy: {cnrm.cloud.google.com/deletion-policy: [abandon]}
