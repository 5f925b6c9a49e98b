# What examples/gcp.yaml asks for, as Config Connector's objects.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations: {cnrm.cloud.google.com/project-id: acme-prod}
---
apiVersion: storage.cnrm.cloud.google.com/v1beta1
kind: StorageBucket
metadata: {name: data, namespace: shop, labels: {cluster: shop}}
spec:
  resourceID: acme-123456789012-shop-data
  location: europe-north1
  storageClass: STANDARD
  versioning: {enabled: true}
  softDeletePolicy: {retentionDurationSeconds: 604800}
  publicAccessPrevention: enforced
  uniformBucketLevelAccess: true
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeAddress
metadata: {name: acme-shop-psa, namespace: shop, labels: {cluster: shop}}
spec:
  networkRef: {external: projects/acme-prod/global/networks/acme-shop}
  location: global
  addressType: INTERNAL
  purpose: VPC_PEERING
  prefixLength: 16
---
apiVersion: servicenetworking.cnrm.cloud.google.com/v1beta1
kind: ServiceNetworkingConnection
metadata: {name: peering, namespace: shop}
spec:
  networkRef: {external: projects/acme-prod/global/networks/acme-shop}
  service: servicenetworking.googleapis.com
  reservedPeeringRanges: [{name: acme-shop-psa}]
---
apiVersion: sql.cnrm.cloud.google.com/v1beta1
kind: SQLInstance
metadata: {name: acme-shop-db, namespace: shop, labels: {cluster: shop}}
spec:
  region: europe-north1
  databaseVersion: POSTGRES_17
  settings:
    tier: db-f1-micro
    edition: ENTERPRISE
    availabilityType: ZONAL
    diskType: PD_HDD
    diskSize: 10
    deletionProtectionEnabled: true
    backupConfiguration: {enabled: true}
    databaseFlags: [{name: cloudsql.iam_authentication, value: "on"}]
    ipConfiguration:
      privateNetworkRef: {external: projects/acme-prod/global/networks/acme-shop}
      ipv4Enabled: false
      sslMode: ENCRYPTED_ONLY
---
apiVersion: sql.cnrm.cloud.google.com/v1beta1
kind: SQLDatabase
metadata: {name: app, namespace: shop}
spec:
  instanceRef: {name: acme-shop-db}
  charset: UTF8
---
apiVersion: sql.cnrm.cloud.google.com/v1beta1
kind: SQLUser
metadata: {name: reader, namespace: shop}
spec:
  instanceRef: {name: acme-shop-db}
  resourceID: acme-shop-r@acme-prod.iam
  type: CLOUD_IAM_SERVICE_ACCOUNT
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMServiceAccount
metadata: {name: acme-shop-r, namespace: shop}
spec:
  displayName: acme reader (shop)
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata: {name: reads-data, namespace: shop}
spec:
  resourceRef: {kind: StorageBucket, name: data}
  role: roles/storage.objectViewer
  memberFrom: {serviceAccountRef: {name: acme-shop-r}}
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata: {name: sees-instances, namespace: shop}
spec:
  resourceRef: {kind: Project, external: projects/acme-prod}
  role: roles/cloudsql.viewer
  member: serviceAccount:acme-shop-r@acme-prod.iam.gserviceaccount.com
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata: {name: logs-in, namespace: shop}
spec:
  resourceRef: {kind: Project, external: projects/acme-prod}
  role: roles/cloudsql.instanceUser
  member: serviceAccount:acme-shop-r@acme-prod.iam.gserviceaccount.com
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata: {name: is-impersonated, namespace: shop}
spec:
  resourceRef: {kind: IAMServiceAccount, name: acme-shop-r}
  role: roles/iam.serviceAccountTokenCreator
  member: serviceAccount:acme-reader@acme-prod.iam.gserviceaccount.com
