# The fields that we set on the kinds of Azure's providers, and what the providers do with them.
# docs/reference/extending/kind-tables.md gives the format.
# A script sends back the live value of each resetIfOmitted field that it does not set itself.
apiVersion: azure.upbound.io/v1beta1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
  spec.subscriptionID: string
  spec.tenantID: string
  spec.clientID: string
  spec.storageUseAzureAD: boolean
---
apiVersion: azure.upbound.io/v1beta1
kind: ResourceGroup
foundByName: true
replacement: refused
forProvider:
  location: {type: string, change: replacement}
  tags: {type: map, resetIfOmitted: true}
  managedBy: {type: string, resetIfOmitted: true}
reports:
  id: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/{name}
---
apiVersion: storage.azure.upbound.io/v1beta2
kind: Account
foundByName: true
replacement: refused
forProvider:
  resourceGroupName: {type: string, change: replacement}
  location: {type: string, change: replacement}
  accountKind: {type: string, change: replacement}
  accountTier: {type: string, change: replacement}
  accountReplicationType: string
  accessTier: string
  allowNestedItemsToBePublic: {type: boolean, change: outage, to: false, why: anonymous readers lose access}
  sharedAccessKeyEnabled: {type: boolean, change: outage, to: false, why: clients that use its keys lose access}
  httpsTrafficOnlyEnabled: boolean
  minTlsVersion: string
  blobProperties.versioningEnabled: {type: boolean, change: outage, to: false, why: a blob that is overwritten is then lost}
  blobProperties.deleteRetentionPolicy.days: number
  tags: {type: map, resetIfOmitted: true}
  allowedCopyScope: {type: string, resetIfOmitted: true}
  azureFilesAuthentication: {type: any, resetIfOmitted: true}
  blobProperties.changeFeedEnabled: {type: boolean, resetIfOmitted: true}
  blobProperties.changeFeedRetentionInDays: {type: number, resetIfOmitted: true}
  blobProperties.containerDeleteRetentionPolicy: {type: any, resetIfOmitted: true}
  blobProperties.corsRule: {type: list, resetIfOmitted: true}
  blobProperties.deleteRetentionPolicy.permanentDeleteEnabled: {type: boolean, resetIfOmitted: true}
  blobProperties.lastAccessTimeEnabled: {type: boolean, resetIfOmitted: true}
  blobProperties.restorePolicy: {type: any, resetIfOmitted: true}
  crossTenantReplicationEnabled: {type: boolean, resetIfOmitted: true}
  customDomain: {type: any, resetIfOmitted: true}
  customerManagedKey: {type: any, resetIfOmitted: true}
  defaultToOauthAuthentication: {type: boolean, resetIfOmitted: true}
  dnsEndpointType: {type: string, resetIfOmitted: true}
  edgeZone: {type: string, resetIfOmitted: true}
  identity.identityIds: {type: list, resetIfOmitted: true}
  identity.type: {type: string, resetIfOmitted: true}
  immutabilityPolicy: {type: any, resetIfOmitted: true}
  infrastructureEncryptionEnabled: {type: boolean, resetIfOmitted: true}
  isHnsEnabled: {type: boolean, resetIfOmitted: true}
  localUserEnabled: {type: boolean, resetIfOmitted: true}
  nfsv3Enabled: {type: boolean, resetIfOmitted: true}
  provisionedBillingModelVersion: {type: string, resetIfOmitted: true}
  publicNetworkAccessEnabled: {type: boolean, resetIfOmitted: true}
  queueEncryptionKeyType: {type: string, resetIfOmitted: true}
  sasPolicy: {type: any, resetIfOmitted: true}
  sftpEnabled: {type: boolean, resetIfOmitted: true}
  tableEncryptionKeyType: {type: string, resetIfOmitted: true}
reports:
  id: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/{resourceGroupName}/providers/Microsoft.Storage/storageAccounts/{name}
  primaryBlobEndpoint: https://{name}.blob.core.windows.net/
---
apiVersion: storage.azure.upbound.io/v1beta1
kind: Container
foundByName: true
replacement: refused
forProvider:
  storageAccountId: {type: string, change: replacement, parent: Account}
  containerAccessType: string
  encryptionScopeOverrideEnabled: {type: boolean, resetIfOmitted: true}
reports: {}
---
apiVersion: network.azure.upbound.io/v1beta2
kind: VirtualNetwork
foundByName: true
replacement: refused
forProvider:
  resourceGroupName: {type: string, change: replacement}
  location: {type: string, change: replacement}
  addressSpace: {type: list, listType: set}
  addressSpace[]: string
  tags: {type: map, resetIfOmitted: true}
  bgpCommunity: {type: string, resetIfOmitted: true}
  ddosProtectionPlan: {type: any, resetIfOmitted: true}
  edgeZone: {type: string, resetIfOmitted: true}
  encryption: {type: any, resetIfOmitted: true}
  flowTimeoutInMinutes: {type: number, resetIfOmitted: true}
  privateEndpointVnetPolicies: {type: string, resetIfOmitted: true}
reports: {}
---
apiVersion: network.azure.upbound.io/v1beta2
kind: Subnet
foundByName: true
replacement: refused
forProvider:
  resourceGroupName: {type: string, change: replacement}
  virtualNetworkName: {type: string, change: replacement, parent: VirtualNetwork}
  addressPrefixes: {type: list, change: replacement}
  addressPrefixes[]: string
  delegation[].name: string
  delegation[].serviceDelegation.name: string
  delegation[].serviceDelegation.actions[]: string
  serviceEndpoints: {type: list, listType: set}
  serviceEndpoints[]: string
  defaultOutboundAccessEnabled: {type: boolean, resetIfOmitted: true}
  privateEndpointNetworkPolicies: {type: string, resetIfOmitted: true}
  privateLinkServiceNetworkPoliciesEnabled: {type: boolean, resetIfOmitted: true}
  serviceEndpointPolicyIds: {type: list, resetIfOmitted: true}
  sharingScope: {type: string, resetIfOmitted: true}
reports: {}
---
apiVersion: network.azure.upbound.io/v1beta2
kind: PrivateDNSZone
foundByName: true
replacement: refused
forProvider:
  resourceGroupName: {type: string, change: replacement}
  tags: {type: map, resetIfOmitted: true}
reports: {}
---
apiVersion: network.azure.upbound.io/v1beta1
kind: PrivateDNSZoneVirtualNetworkLink
foundByName: true
replacement: refused
forProvider:
  resourceGroupName: {type: string, change: replacement}
  privateDnsZoneName: {type: string, change: replacement, parent: PrivateDNSZone}
  virtualNetworkId: {type: string, change: replacement}
  registrationEnabled: boolean
  tags: {type: map, resetIfOmitted: true}
reports: {}
---
apiVersion: dbforpostgresql.azure.upbound.io/v1beta2
kind: FlexibleServer
foundByName: true
replacement: refused
forProvider:
  resourceGroupName: {type: string, change: replacement}
  location: {type: string, change: replacement}
  version: {type: string, change: outage, why: the database is down while it is upgraded}
  skuName: {type: string, change: outage, why: the database restarts}
  storageMb: {type: number, change: outage, why: the database may restart}
  backupRetentionDays: {type: number, ifLowered: its older backups are erased}
  geoRedundantBackupEnabled: {type: boolean, change: replacement}
  authentication.activeDirectoryAuthEnabled: boolean
  authentication.passwordAuthEnabled: {type: boolean, change: outage, to: false, why: clients that use a password lose access}
  authentication.tenantId: string
  delegatedSubnetId: {type: string, change: replacement}
  privateDnsZoneId: string
  publicNetworkAccessEnabled: boolean
  tags: {type: map, resetIfOmitted: true}
  autoGrowEnabled: {type: boolean, resetIfOmitted: true}
  cluster: {type: any, resetIfOmitted: true}
  customerManagedKey: {type: any, resetIfOmitted: true}
  highAvailability: {type: any, resetIfOmitted: true}
  identity.identityIds: {type: list, resetIfOmitted: true}
  identity.type: {type: string, resetIfOmitted: true}
  maintenanceWindow: {type: any, resetIfOmitted: true}
  zone: {type: string, resetIfOmitted: true}
reports:
  fqdn: "{name}.postgres.database.azure.com"
---
apiVersion: dbforpostgresql.azure.upbound.io/v1beta1
kind: FlexibleServerActiveDirectoryAdministrator
foundByName: true
replacement: refused
id: "{serverName}/{objectId}"
forProvider:
  resourceGroupName: {type: string, change: replacement}
  serverName: {type: string, change: replacement, parent: FlexibleServer}
  objectId: {type: string, required: true, change: replacement}
  principalName: {type: string, change: replacement}
  principalType: {type: string, change: replacement}
  tenantId: {type: string, change: replacement}
reports: {}
