# What examples/azure.yaml asks for, as Azure Service Operator's objects.
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: acme-shop-data, namespace: default}
spec:
  location: swedencentral
  tags: {cluster: shop}
---
apiVersion: storage.azure.com/v1api20230101
kind: StorageAccount
metadata: {name: acmeshopdata, namespace: default}
spec:
  owner: {name: acme-shop-data}
  location: swedencentral
  tags: {cluster: shop}
  kind: StorageV2
  sku: {name: Standard_LRS}
  accessTier: Hot
  minimumTlsVersion: TLS1_2
  supportsHttpsTrafficOnly: true
  allowBlobPublicAccess: false
  allowSharedKeyAccess: false
---
apiVersion: storage.azure.com/v1api20230101
kind: StorageAccountsBlobService
metadata: {name: shop-blobs, namespace: default}
spec:
  owner: {name: acmeshopdata}
  isVersioningEnabled: true
  deleteRetentionPolicy: {enabled: true, days: 7}
---
apiVersion: storage.azure.com/v1api20230101
kind: StorageAccountsBlobServicesContainer
metadata: {name: shop-container, namespace: default}
spec:
  owner: {name: shop-blobs}
  azureName: data
  publicAccess: None
---
apiVersion: network.azure.com/v1api20240301
kind: VirtualNetwork
metadata: {name: acme-shop-vnet, namespace: default}
spec:
  owner: {name: acme-shop-data}
  location: swedencentral
  tags: {cluster: shop}
  addressSpace: {addressPrefixes: [10.60.0.0/16]}
---
apiVersion: network.azure.com/v1api20240301
kind: VirtualNetworksSubnet
metadata: {name: shop-subnet, namespace: default}
spec:
  owner: {name: acme-shop-vnet}
  azureName: postgres
  addressPrefix: 10.60.1.0/24
  delegations: [{name: postgres, serviceName: Microsoft.DBforPostgreSQL/flexibleServers}]
---
apiVersion: network.azure.com/v1api20240601
kind: PrivateDnsZone
metadata: {name: shop-zone, namespace: default}
spec:
  owner: {name: acme-shop-data}
  azureName: shop.private.postgres.database.azure.com
  location: global
  tags: {cluster: shop}
---
apiVersion: network.azure.com/v1api20240601
kind: PrivateDnsZonesVirtualNetworkLink
metadata: {name: shop-link, namespace: default}
spec:
  owner: {name: shop-zone}
  azureName: acme-shop-vnet
  location: global
  registrationEnabled: false
  virtualNetwork:
    reference: {group: network.azure.com, kind: VirtualNetwork, name: acme-shop-vnet}
---
apiVersion: dbforpostgresql.azure.com/v20250801
kind: FlexibleServer
metadata: {name: acme-shop-db, namespace: default}
spec:
  owner:
    armId: /subscriptions/33333333-3333-3333-3333-333333333333/resourceGroups/acme-shop-data
  location: swedencentral
  tags: {cluster: shop}
  version: "16"
  sku: {tier: Burstable, name: Standard_B1ms}
  storage: {storageSizeGB: 32}
  highAvailability: {mode: Disabled}
  backup: {backupRetentionDays: 7, geoRedundantBackup: Disabled}
  authConfig:
    tenantId: 11111111-1111-1111-1111-111111111111
    activeDirectoryAuth: Enabled
    passwordAuth: Disabled
  network:
    delegatedSubnetResourceReference: {group: network.azure.com, kind: VirtualNetworksSubnet, name: shop-subnet}
    privateDnsZoneArmResourceReference: {group: network.azure.com, kind: PrivateDnsZone, name: shop-zone}
---
apiVersion: dbforpostgresql.azure.com/v20250801
kind: FlexibleServersAdministrator
metadata: {name: shop-administrator, namespace: default}
spec:
  owner: {name: acme-shop-db}
  azureName: 22222222-2222-2222-2222-222222222222
  tenantId: 11111111-1111-1111-1111-111111111111
  principalName: acme-shop
  principalType: ServicePrincipal
