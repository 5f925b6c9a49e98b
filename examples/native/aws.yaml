# What examples/aws.yaml asks for, as ACK's objects.
apiVersion: s3.services.k8s.aws/v1alpha1
kind: Bucket
metadata:
  name: shop-data
  namespace: default
spec:
  name: acme-123456789012-shop-data
  createBucketConfiguration: {locationConstraint: eu-north-1}
  tagging:
    tagSet: [{key: cluster, value: shop}]
  versioning: {status: Enabled}
  ownershipControls:
    rules: [{objectOwnership: BucketOwnerEnforced}]
  encryption:
    rules:
      - {bucketKeyEnabled: true, applyServerSideEncryptionByDefault: {sseAlgorithm: AES256}}
  publicAccessBlock:
    {blockPublicACLs: true, ignorePublicACLs: true, blockPublicPolicy: true, restrictPublicBuckets: true}
  policy: >-
    {"Version": "2012-10-17", "Statement": [{"Sid": "DenyInsecureTransport", "Effect": "Deny",
    "Principal": "*", "Action": ["s3:*"], "Condition": {"Bool": {"aws:SecureTransport": "false"}},
    "Resource": ["arn:aws:s3:::acme-123456789012-shop-data/*", "arn:aws:s3:::acme-123456789012-shop-data"]}]}
---
apiVersion: rds.services.k8s.aws/v1alpha1
kind: DBInstance
metadata:
  name: shop-db
  namespace: default
  annotations:
    services.k8s.aws/region: eu-north-1
    services.k8s.aws/adoption-policy: adopt-or-create
spec:
  dbInstanceIdentifier: acme-shop-db
  dbInstanceClass: db.t4g.micro
  engine: postgres
  engineVersion: "17"
  allocatedStorage: 20
  storageType: gp3
  storageEncrypted: true
  masterUsername: postgres
  manageMasterUserPassword: true
  multiAZ: false
  publiclyAccessible: false
  deletionProtection: true
  tags: [{key: cluster, value: shop}]
---
apiVersion: iam.services.k8s.aws/v1alpha1
kind: Role
metadata:
  name: shop-reader
  namespace: default
spec:
  name: acme-shop-reader
  description: Reads the data of the cluster shop
  tags: [{key: cluster, value: shop}]
  assumeRolePolicyDocument: >-
    {"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sts:AssumeRole",
    "Principal": {"AWS": "arn:aws:iam::123456789012:root"}}}
  inlinePolicies:
    acme-read-only: >-
      {"Version": "2012-10-17", "Statement": [
      {"Sid": "ReadAcmeInstances", "Effect": "Allow", "Resource": "arn:aws:rds:*:123456789012:db:acme-*",
      "Action": ["rds:DescribeDBInstances", "rds:ListTagsForResource"]},
      {"Sid": "ReadAcmeBuckets", "Effect": "Allow", "Resource": ["arn:aws:s3:::acme-*", "arn:aws:s3:::acme-*/*"],
      "Action": ["s3:GetBucket*", "s3:GetEncryptionConfiguration", "s3:GetLifecycleConfiguration",
      "s3:GetObject", "s3:GetObjectVersion", "s3:ListBucket"]}]}
