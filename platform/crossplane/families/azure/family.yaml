cloud:
  name: azure
  values:
    providerConfig: {subscriptionId: "", tenantId: "", clientId: ""}
  # By default Crossplane activates every kind of a provider, and these have hundreds.
  crossplaneValues:
    provider: {defaultActivations: []}

# provider-family-azure defines the ProviderConfig. The other providers depend on it and would
# install its newest version, so it is pinned here and they skip dependency resolution.
providers:
  provider-family-azure:
    package: xpkg.crossplane.io/crossplane-contrib/provider-family-azure:v2.7.0
    activate: [resourcegroups.azure.upbound.io]
    podTemplate: bp.azure.pod
  provider-azure-storage:
    package: xpkg.crossplane.io/crossplane-contrib/provider-azure-storage:v2.7.0
    activate:
      - accounts.storage.azure.upbound.io
      - containers.storage.azure.upbound.io
    skipDependencyResolution: true
    podTemplate: bp.azure.pod
  provider-azure-network:
    package: xpkg.crossplane.io/crossplane-contrib/provider-azure-network:v2.7.0
    activate:
      - privatednszones.network.azure.upbound.io
      - privatednszonevirtualnetworklinks.network.azure.upbound.io
      - subnets.network.azure.upbound.io
      - virtualnetworks.network.azure.upbound.io
    skipDependencyResolution: true
    podTemplate: bp.azure.pod
  provider-azure-dbforpostgresql:
    package: xpkg.crossplane.io/crossplane-contrib/provider-azure-dbforpostgresql:v2.7.0
    activate:
      - flexibleservers.dbforpostgresql.azure.upbound.io
      - flexibleserveractivedirectoryadministrators.dbforpostgresql.azure.upbound.io
    skipDependencyResolution: true
    podTemplate: bp.azure.pod

values:
  enabled: false
  providerConfig:
    # Set to false to bring your own ProviderConfig default-azure.
    create: true
    # Workload identity: the managed identity with this client ID must have a federated credential
    # for the ServiceAccount bp-crossplane-azure.
    subscriptionId: ""
    tenantId: ""
    clientId: ""

valuesSchema:
  properties:
    providerConfig:
      type: object
      additionalProperties: false
      properties:
        create: {type: boolean}
        subscriptionId: &id
          type: string
          description: Write the ID in the form 00000000-0000-0000-0000-000000000000.
          pattern: ^([0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})?$
        tenantId: *id
        clientId: *id

# Uncompressed, the clouds' nine copies of shared/cloud.py would fill a sixth of Helm's release Secret.
packHelper: cloud

externalNames: sovereign
nameField: spec.parameters.name

uniqueKeys:
  - rule: duplicate-name
    kinds: [AzureBucket, AzureDatabase]
    scope: fleet
    field: spec.parameters.name
    what: the {kind} name {spec.parameters.name}
    fix: choose another name
  - rule: duplicate-name
    kinds: [AzureResourceGroup]
    field: spec.parameters.name
    what: the resource group {spec.parameters.name} of {spec.providerConfigRef.name}
    fix: choose another name
  - rule: duplicate-name
    kinds: [AzureDatabase]
    field: spec.parameters.network.name
    what: the network {spec.parameters.network.name} in the group {metadata.namespace}/{spec.parameters.resourceGroupRef.name}
    fix: give each database a network of its own
  - rule: duplicate-name
    kinds: [AzureDatabase]
    field: spec.parameters.network.dnsZone
    what: the zone {spec.parameters.network.dnsZone} in the group {metadata.namespace}/{spec.parameters.resourceGroupRef.name}
    fix: give each database a zone of its own

operator:
  name: Azure Service Operator
  # Karpenter and others have API groups under azure.com too. ASO's are known by the date in their
  # version; the groups of its database users have none, and are listed.
  resources: '\.azure\.com/v(1api|1beta)?\d{8}|^(resources|sql|dbfor\w+)\.azure\.com/'
  installation: azure-?service-?operator
  keptBy: {serviceoperator.azure.com/reconcile-policy: [detach-on-delete, skip]}
  idleWith: {serviceoperator.azure.com/reconcile-policy: [skip]}
  ownerField: spec.owner
  clusterApi:
    namespaces: [capz-system]
    labels: [cluster.x-k8s.io/provider, cluster.x-k8s.io/cluster-name]
    # Clusters and their identities, for which we have no claim.
    groups: [containerservice.azure.com, managedidentity.azure.com, authorization.azure.com]
