cloud:
  name: aws
  # By default Crossplane activates every kind of a provider, and these have hundreds.
  crossplaneValues:
    provider: {defaultActivations: []}

# provider-family-aws defines the ProviderConfig. The other providers depend on it and would
# install its newest version, so it is pinned here and they skip dependency resolution.
providers:
  provider-family-aws:
    package: xpkg.crossplane.io/crossplane-contrib/provider-family-aws:v2.6.0
    activate: []
  provider-aws-s3:
    package: xpkg.crossplane.io/crossplane-contrib/provider-aws-s3:v2.6.0
    activate:
      - buckets.s3.aws.upbound.io
      - bucketownershipcontrols.s3.aws.upbound.io
      - bucketpolicies.s3.aws.upbound.io
      - bucketpublicaccessblocks.s3.aws.upbound.io
      - bucketserversideencryptionconfigurations.s3.aws.upbound.io
      - bucketversionings.s3.aws.upbound.io
    skipDependencyResolution: true
    # Without this the provider adds three tags of its own to every resource.
    args: [--skip-default-tags]
    podTemplate: bp.aws.pod
  provider-aws-rds:
    package: xpkg.crossplane.io/crossplane-contrib/provider-aws-rds:v2.6.0
    activate: [instances.rds.aws.upbound.io]
    skipDependencyResolution: true
    args: [--skip-default-tags]
    podTemplate: bp.aws.pod
  provider-aws-iam:
    package: xpkg.crossplane.io/crossplane-contrib/provider-aws-iam:v2.6.0
    activate: [roles.iam.aws.upbound.io]
    skipDependencyResolution: true
    args: [--skip-default-tags]
    podTemplate: bp.aws.pod

values:
  enabled: false
  providerConfig:
    # Set to false to bring your own ProviderConfig default-aws.
    create: true
    # Secret, or on EKS IRSA or PodIdentity.
    source: Secret
    # The key holds a credentials file with the profile [default].
    secretRef:
      namespace: crossplane-system
      name: aws-credentials
      key: credentials
  serviceAccount:
    # For bp-crossplane-aws, which the providers run as. IRSA needs eks.amazonaws.com/role-arn.
    annotations: {}

valuesSchema:
  properties:
    providerConfig:
      type: object
      additionalProperties: false
      properties:
        create: {type: boolean}
        source: {enum: [Secret, IRSA, PodIdentity]}
        secretRef: {$ref: "#/definitions/secretRef"}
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
    kinds: [AWSBucket]
    scope: fleet
    field: spec.parameters.name
    what: the S3 bucket {spec.parameters.name}
    fix: choose another name
  - rule: duplicate-name
    kinds: [AWSDatabase]
    field: spec.parameters.name
    what: the RDS instance {spec.parameters.name} in {spec.parameters.region} of {spec.providerConfigRef.name}
    fix: choose another name
  - rule: duplicate-name
    kinds: [AWSReaderRole]
    scope: fleet
    field: spec.parameters.name
    what: the role {spec.parameters.name} in the account {spec.parameters.accountId}
    fix: choose another name

operator:
  name: ACK
  resources: '\.services\.k8s\.aws/'
  installation: '^services\.k8s\.aws/|aws-controllers-k8s|^ack-'
  keptBy: {services.k8s.aws/deletion-policy: [retain], services.k8s.aws/read-only: ["true"]}
  idleWith: {services.k8s.aws/read-only: ["true"]}
