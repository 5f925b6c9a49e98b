# The fields that we set on the kinds of AWS's providers, and what the providers do with them.
# docs/reference/extending/kind-tables.md gives the format.
# A script sends back the live value of each resetIfOmitted field that it does not set itself.
apiVersion: aws.upbound.io/v1beta1
kind: ProviderConfig
fields:
  spec.credentials: {type: object, required: true}
  spec.credentials.source: {type: string, required: true}
  spec.credentials.secretRef.namespace: {type: string, required: true}
  spec.credentials.secretRef.name: {type: string, required: true}
  spec.credentials.secretRef.key: {type: string, required: true}
---
apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
foundByName: true
replacement: refused
forProvider:
  region: {type: string, required: true, change: replacement}
  tags: {type: map, resetIfOmitted: true}
  forceDestroy: {type: boolean, bookkeeping: true}
reports: {}
---
apiVersion: s3.aws.upbound.io/v1beta1
kind: BucketPublicAccessBlock
foundByName: true
replacement: refused
forProvider:
  region: {type: string, required: true, change: replacement}
  bucket: {type: string, change: replacement, parent: Bucket}
  blockPublicAcls: boolean
  blockPublicPolicy: boolean
  ignorePublicAcls: boolean
  restrictPublicBuckets: {type: boolean, change: outage, to: true, why: anonymous readers lose access}
reports: {}
---
apiVersion: s3.aws.upbound.io/v1beta2
kind: BucketServerSideEncryptionConfiguration
foundByName: true
replacement: refused
forProvider:
  region: {type: string, required: true, change: replacement}
  bucket: {type: string, change: replacement, parent: Bucket}
  rule[].applyServerSideEncryptionByDefault.sseAlgorithm: string
  rule[].applyServerSideEncryptionByDefault.kmsMasterKeyId: string
  rule[].bucketKeyEnabled: boolean
  rule[].blockedEncryptionTypes[]: string
reports: {}
---
apiVersion: s3.aws.upbound.io/v1beta2
kind: BucketVersioning
foundByName: true
replacement: refused
forProvider:
  region: {type: string, required: true, change: replacement}
  bucket: {type: string, change: replacement, parent: Bucket}
  versioningConfiguration.status: {type: string, change: outage, to: Suspended, why: an object that is overwritten or deleted is then lost}
reports: {}
---
apiVersion: s3.aws.upbound.io/v1beta2
kind: BucketOwnershipControls
foundByName: true
replacement: refused
forProvider:
  region: {type: string, required: true, change: replacement}
  bucket: {type: string, change: replacement, parent: Bucket}
  rule.objectOwnership: {type: string, change: outage, to: BucketOwnerEnforced, why: clients that only an ACL admits lose access}
reports: {}
---
apiVersion: s3.aws.upbound.io/v1beta1
kind: BucketPolicy
foundByName: true
replacement: refused
forProvider:
  region: {type: string, required: true, change: replacement}
  bucket: {type: string, change: replacement, parent: Bucket}
  policy: string
reports: {}
---
apiVersion: rds.aws.upbound.io/v1beta3
kind: Instance
foundByName: true
replacement: refused
forProvider:
  region: {type: string, required: true, change: replacement}
  identifier: {type: string, change: replacement}
  engine: {type: string, change: replacement}
  engineVersion: {type: string, change: outage, why: the database is down while it is upgraded}
  instanceClass: {type: string, change: outage, why: the database restarts}
  allocatedStorage: number
  storageType: string
  storageEncrypted: {type: boolean, change: replacement}
  username: {type: string, change: replacement}
  multiAz: boolean
  publiclyAccessible: {type: boolean, change: outage, to: false, why: clients outside its VPC lose access}
  backupRetentionPeriod:
    type: number
    change: outage
    to: 0
    bothWays: true
    why: the database restarts, and 0 erases its backups
    ifLowered: its older backups are erased
  deletionProtection: boolean
  dbSubnetGroupName: {type: string, change: outage, why: the database moves to another VPC}
  vpcSecurityGroupIds: {type: list, listType: set, change: outage, why: clients that only the old groups admit lose access}
  vpcSecurityGroupIds[]: string
  tags: {type: map, resetIfOmitted: true}
  manageMasterUserPassword: {type: boolean, bookkeeping: true}
  applyImmediately: {type: boolean, bookkeeping: true}
  allowMajorVersionUpgrade: {type: boolean, bookkeeping: true}
  skipFinalSnapshot: boolean
  finalSnapshotIdentifier: {type: string, bookkeeping: true}
  autoMinorVersionUpgrade: {type: boolean, resetIfOmitted: true}
  copyTagsToSnapshot: {type: boolean, resetIfOmitted: true}
  customIamInstanceProfile: {type: string, resetIfOmitted: true}
  customerOwnedIpEnabled: {type: boolean, resetIfOmitted: true}
  dedicatedLogVolume: {type: boolean, resetIfOmitted: true}
  domain: {type: string, resetIfOmitted: true}
  domainAuthSecretArn: {type: string, resetIfOmitted: true}
  domainDnsIps: {type: list, resetIfOmitted: true}
  domainIamRoleName: {type: string, resetIfOmitted: true}
  domainOu: {type: string, resetIfOmitted: true}
  enabledCloudwatchLogsExports: {type: list, resetIfOmitted: true}
  iamDatabaseAuthenticationEnabled: {type: boolean, resetIfOmitted: true}
  maxAllocatedStorage: {type: number, resetIfOmitted: true}
  monitoringInterval: {type: number, resetIfOmitted: true}
  performanceInsightsEnabled: {type: boolean, resetIfOmitted: true}
  # Left out, a replica would be promoted.
  replicateSourceDb: {type: string, resetIfOmitted: true}
reports:
  address: "{name}.example.rds.amazonaws.com"
  port: 5432
  status: available
  masterUserSecret: [{secretArn: "arn:aws:secretsmanager:example"}]
---
apiVersion: iam.aws.upbound.io/v1beta1
kind: Role
foundByName: true
replacement: refused
forProvider:
  description: {type: string, resetIfOmitted: true}
  assumeRolePolicy: string
  inlinePolicy[].name: string
  inlinePolicy[].policy: string
  tags: {type: map, resetIfOmitted: true}
  maxSessionDuration: {type: number, resetIfOmitted: true}
  path: {type: string, resetIfOmitted: true}
  permissionsBoundary: {type: string, resetIfOmitted: true}
reports:
  arn: arn:aws:iam::000000000000:role/{name}
