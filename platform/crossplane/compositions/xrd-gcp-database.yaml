@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "GCPDatabase" %@
@% set family = "gcp" %@
@% set required = ["name", "project", "region", "version", "tier", "network"] %@
@% set published = {
  "host": "The instance's private address.",
  "port": "Its port.",
  "database": "The first of `databases`.",
  "connectionName": "The instance connection name, for Cloud SQL's proxy and connectors.",
} %@
@% set secret_only = ["caCert"] %@

@% block description %@
A PostgreSQL instance on Cloud SQL. It is encrypted, has only a private address, demands TLS, and
admits IAM identities, so it has no password. Its connection Secret also has `caCert`.
@% endblock %@

@% block parameters %@
@% set label = "^[a-z]([-a-z0-9]*[a-z0-9])?$" %@
name: @{ field.fixed("The instance's name: lower-case letters, digits and hyphens, beginning with a letter.", label, 84) }@
project: @{ field.gcp_project() }@
region: @{ field.fixed("The region, such as `europe-north1`.", "^[a-z]+-[a-z]+[0-9]{1,2}$", 32) }@
version: @{ field.major_version() }@
tier:
  type: string
  description: The size of the machine, such as `db-f1-micro`. A change restarts the database.
  maxLength: 48
  pattern: ^db(-[a-zA-Z0-9]+)+$
edition:
  type: string
  description: Cloud SQL's edition. A change restarts the database.
  enum: [ENTERPRISE, ENTERPRISE_PLUS]
  default: ENTERPRISE
storageGB:
  type: integer
  description: The minimum storage in GB. It can only be raised, and Google adds more as the disk fills.
  default: 10
  minimum: 10
  maximum: 65536
  x-kubernetes-validations: [@{ field.grows() }@]
diskType:
  type: string
  description: The kind of disk.
  enum: [PD_HDD, PD_SSD]
  default: PD_HDD
  x-kubernetes-validations: [*fixed]
availabilityType:
  type: string
  description: "`REGIONAL` keeps a standby in a second zone. A change restarts the database."
  enum: [ZONAL, REGIONAL]
  default: ZONAL
network: @{ field.fixed("The name of the project's VPC network in which the instance gets its address.", label, 63) }@
privateRange:
  type: object
  description: >-
    Sets up private services access in the network. Leave it out if the network has that already.
    The range and the peering serve the whole network, so they are never deleted.
  required: [name]
  properties:
    name: @{ field.fixed("The name of the range to reserve.", label, 63) }@
    prefixLength:
      type: integer
      description: The range's prefix length, such as 16 for a /16.
      default: 16
      minimum: 8
      maximum: 24
      x-kubernetes-validations: [*fixed]
databases:
  <<: *set
  description: The databases within the instance. One that you remove from the list stays, with its data.
  default: [app]
  maxItems: 32
  items: {type: string, maxLength: 63, pattern: "^[a-zA-Z_][-a-zA-Z0-9_]*$"}
iamUsers:
  <<: *set
  description: >-
    The service accounts that may log in, each as `<account>@<project>.iam`. One that you remove from
    the list stays, since it may own tables: revoke its IAM role, or drop the user by hand.
  maxItems: 32
  items: {type: string, maxLength: 63, pattern: "^[a-z0-9][-a-z0-9]*@[a-z][-a-z0-9]*[.]iam$"}
deletionProtection: @{ field.protection("Makes Google refuse to delete the instance.") }@
labels: @{ field.gcp_labels() }@
@% endblock %@

@% block rules %@
- @{ rule.set_at_creation("privateRange") }@
- rule: size(self.project) + size(self.name) < 98
  fieldPath: .name
  message: is too long; with the project's ID and a colon it may have 98 characters
@% endblock %@
