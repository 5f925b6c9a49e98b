# The fields that we set on the kinds of GCP's providers, and what the providers do with them.
# docs/reference/extending/kind-tables.md gives the format.
# A script sends back the live value of each resetIfOmitted field that it does not set itself.
apiVersion: gcp.upbound.io/v1beta1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
  spec.projectID: {type: string, required: true}
---
apiVersion: storage.gcp.upbound.io/v1beta3
kind: Bucket
foundByName: true
replacement: refused
forProvider:
  project: {type: string, change: replacement}
  location: {type: string, change: replacement}
  storageClass: string
  uniformBucketLevelAccess: {type: boolean, change: outage, to: true, why: clients that only an ACL admits lose access}
  publicAccessPrevention: {type: string, change: outage, to: enforced, why: anonymous readers lose access}
  versioning.enabled: {type: boolean, change: outage, to: false, why: an object that is overwritten is then lost}
  softDeletePolicy.retentionDurationSeconds: {type: number, change: outage, to: 0, why: an object that is deleted is then lost}
  labels: map
  forceDestroy: {type: boolean, bookkeeping: true}
  autoclass: {type: any, resetIfOmitted: true}
  cors: {type: list, resetIfOmitted: true}
  customPlacementConfig: {type: any, resetIfOmitted: true}
  defaultEventBasedHold: {type: boolean, resetIfOmitted: true}
  enableObjectRetention: {type: boolean, resetIfOmitted: true}
  encryption.defaultKmsKeyName: {type: string, resetIfOmitted: true}
  encryption.customerManagedEncryptionEnforcementConfig.restrictionMode: {type: string, resetIfOmitted: true}
  encryption.customerSuppliedEncryptionEnforcementConfig.restrictionMode: {type: string, resetIfOmitted: true}
  encryption.googleManagedEncryptionEnforcementConfig.restrictionMode: {type: string, resetIfOmitted: true}
  hierarchicalNamespace: {type: any, resetIfOmitted: true}
  ipFilter: {type: any, resetIfOmitted: true}
  lifecycleRule: {type: list, resetIfOmitted: true}
  logging: {type: any, resetIfOmitted: true}
  requesterPays: {type: boolean, resetIfOmitted: true}
  retentionPolicy: {type: any, resetIfOmitted: true}
reports: {}
---
apiVersion: storage.gcp.upbound.io/v1beta2
kind: BucketIAMMember
foundByName: true
replacement: refused
forProvider:
  bucket: {type: string, change: replacement}
  role: {type: string, change: replacement}
  member: {type: string, change: replacement}
reports: {}
---
apiVersion: compute.gcp.upbound.io/v1beta1
kind: GlobalAddress
foundByName: true
replacement: refused
forProvider:
  project: {type: string, change: replacement}
  network: {type: string, change: replacement}
  purpose: {type: string, change: replacement}
  addressType: {type: string, change: replacement}
  prefixLength: {type: number, change: replacement}
  labels: map
  description: {type: string, resetIfOmitted: true}
  ipVersion: {type: string, resetIfOmitted: true}
reports: {}
---
apiVersion: servicenetworking.gcp.upbound.io/v1beta1
kind: Connection
foundByName: true
replacement: refused
forProvider:
  network: {type: string, change: replacement}
  service: {type: string, change: replacement}
  reservedPeeringRanges: {type: list, listType: set}
  reservedPeeringRanges[]: string
reports: {}
---
apiVersion: sql.gcp.upbound.io/v1beta2
kind: DatabaseInstance
foundByName: true
replacement: refused
connectionDetails: [connectionName, privateIP, serverCACertificateCert]
forProvider:
  project: {type: string, change: replacement}
  region: {type: string, change: replacement}
  databaseVersion: {type: string, change: outage, why: the database is down while it is upgraded}
  deletionProtection: {type: boolean, bookkeeping: true}
  settings.edition: {type: string, change: outage, why: the database restarts}
  settings.tier: {type: string, change: outage, why: the database restarts}
  settings.availabilityType: {type: string, change: outage, why: the database restarts}
  settings.diskSize: number
  settings.diskType: {type: string, change: replacement}
  settings.deletionProtectionEnabled: boolean
  settings.backupConfiguration.enabled: boolean
  settings.databaseFlags: {type: list, listType: set, listKey: name}
  settings.databaseFlags[].name: string
  settings.databaseFlags[].value: string
  settings.ipConfiguration.ipv4Enabled: {type: boolean, change: outage, to: false, why: clients of its public address lose access}
  settings.ipConfiguration.sslMode: {type: string, change: outage, to: ENCRYPTED_ONLY, why: clients without TLS lose access}
  settings.ipConfiguration.privateNetwork: {type: string, change: replacement}
  settings.userLabels: map
  settings.activationPolicy: {type: string, resetIfOmitted: true}
  settings.advancedMachineFeatures: {type: any, resetIfOmitted: true}
  settings.backupConfiguration.location: {type: string, resetIfOmitted: true}
  settings.backupConfiguration.pointInTimeRecoveryEnabled: {type: boolean, resetIfOmitted: true}
  settings.collation: {type: string, resetIfOmitted: true}
  settings.connectionPoolConfig: {type: list, resetIfOmitted: true}
  settings.connectorEnforcement: {type: string, resetIfOmitted: true}
  settings.dataApiAccess: {type: string, resetIfOmitted: true}
  settings.dataCacheConfig: {type: any, resetIfOmitted: true}
  settings.denyMaintenancePeriod: {type: any, resetIfOmitted: true}
  settings.diskAutoresize: {type: boolean, resetIfOmitted: true}
  settings.diskAutoresizeLimit: {type: number, resetIfOmitted: true}
  settings.enableDataplexIntegration: {type: boolean, resetIfOmitted: true}
  settings.enableGoogleMlIntegration: {type: boolean, resetIfOmitted: true}
  settings.finalBackupConfig: {type: any, resetIfOmitted: true}
  settings.insightsConfig: {type: any, resetIfOmitted: true}
  settings.ipConfiguration.allocatedIpRange: {type: string, resetIfOmitted: true}
  settings.ipConfiguration.authorizedNetworks: {type: list, resetIfOmitted: true}
  settings.ipConfiguration.customSubjectAlternativeNames: {type: list, resetIfOmitted: true}
  settings.ipConfiguration.enablePrivatePathForGoogleCloudServices: {type: boolean, resetIfOmitted: true}
  settings.ipConfiguration.serverCaPool: {type: string, resetIfOmitted: true}
  settings.ipConfiguration.serverCertificateRotationMode: {type: string, resetIfOmitted: true}
  settings.maintenanceWindow: {type: any, resetIfOmitted: true}
  settings.passwordValidationPolicy: {type: any, resetIfOmitted: true}
  settings.retainBackupsOnDelete: {type: boolean, resetIfOmitted: true}
reports:
  connectionName: "{project}:{region}:{name}"
  privateIpAddress: 10.0.0.3
---
apiVersion: sql.gcp.upbound.io/v1beta1
kind: Database
foundByName: true
replacement: refused
forProvider:
  project: {type: string, change: replacement}
  instance: {type: string, change: replacement, parent: DatabaseInstance}
  charset: {type: string, change: replacement}
reports: {}
---
apiVersion: sql.gcp.upbound.io/v1beta2
kind: User
foundByName: true
replacement: refused
forProvider:
  project: {type: string, change: replacement}
  instance: {type: string, change: replacement, parent: DatabaseInstance}
  type: {type: string, change: replacement}
reports: {}
---
apiVersion: cloudplatform.gcp.upbound.io/v1beta1
kind: ServiceAccount
foundByName: true
replacement: refused
forProvider:
  project: {type: string, change: replacement}
  displayName: {type: string, resetIfOmitted: true}
  description: {type: string, resetIfOmitted: true}
  disabled: {type: boolean, resetIfOmitted: true}
reports: {}
---
apiVersion: cloudplatform.gcp.upbound.io/v1beta2
kind: ProjectIAMMember
foundByName: true
replacement: refused
forProvider:
  project: {type: string, change: replacement}
  role: {type: string, change: replacement}
  member: {type: string, change: replacement}
reports: {}
---
apiVersion: cloudplatform.gcp.upbound.io/v1beta2
kind: ServiceAccountIAMMember
foundByName: true
replacement: refused
forProvider:
  serviceAccountId: {type: string, change: replacement}
  role: {type: string, change: replacement}
  member: {type: string, change: replacement}
reports: {}
