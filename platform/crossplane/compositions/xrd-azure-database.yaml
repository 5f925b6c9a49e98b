@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "AzureDatabase" %@
@% set family = "azure" %@
@% set required = ["name", "resourceGroupRef", "version", "sku", "tenantId", "administrators", "network"] %@
@% set published = {
  "host": "The server's name in its private DNS zone.",
  "port": "Its port.",
  "username": "Its first administrator.",
} %@

@% block description %@
A PostgreSQL flexible server in a virtual network of its own, with a private DNS zone. It is
encrypted, has no public address, and admits only Entra identities, so it has no password.
@% endblock %@

@% block parameters %@
@% set uuid = "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$" %@
name: @{ field.fixed("The server's name, unique in all of Azure: 3 to 63 lower-case letters, digits and hyphens.", "^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$", 63) }@
resourceGroupRef: @{ field.azure_group() }@
version: @{ field.major_version() }@
sku:
  type: string
  description: >-
    The tier (`B`, `GP` or `MO`) and the size, such as `B_Standard_B1ms`. A change restarts the
    database.
  maxLength: 48
  pattern: ^(B|GP|MO)_Standard_[A-Z][A-Za-z0-9_]+$
storageGB:
  type: integer
  description: The minimum storage in GiB. It can only be raised, and a server that has more keeps it.
  enum: [32, 64, 128, 256, 512, 1024, 2048, 4095, 4096, 8192, 16384, 32767]
  default: 32
  x-kubernetes-validations: [@{ field.grows() }@]
backupRetentionDays:
  type: integer
  description: For how many days automatic backups are kept.
  default: 7
  minimum: 7
  maximum: 35
tenantId: @{ field.fixed("The Entra tenant's ID, in lower case.", uuid, 36) }@
administrators:
  type: array
  description: The Entra identities that administer the server. Removing one from the list revokes that role.
  minItems: 1
  maxItems: 16
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [objectId]
  items:
    type: object
    required: [objectId, name]
    properties:
      objectId: {type: string, description: "The identity's object ID, in lower case.", maxLength: 36, pattern: "@{ uuid }@"}
      name: @{ field.text("The identity's name, with which it logs in.", 256, "*fixed") }@
      type:
        type: string
        description: The kind of identity. A managed identity is a `ServicePrincipal`.
        enum: [ServicePrincipal, Group, User]
        default: ServicePrincipal
        x-kubernetes-validations: [*fixed]
network:
  type: object
  description: The virtual network that the claim makes for the server. Peer it with the network of the clients.
  required: [name, addressSpace, subnetPrefix, dnsZone]
  x-kubernetes-validations:
    - rule: "!isCIDR(self.addressSpace) || !isCIDR(self.subnetPrefix) || cidr(self.addressSpace).containsCIDR(self.subnetPrefix)"
      fieldPath: .subnetPrefix
      message: must lie within addressSpace
    - rule: "!isCIDR(self.subnetPrefix) || cidr(self.subnetPrefix).prefixLength() <= 28"
      fieldPath: .subnetPrefix
      message: is too small for a server; give it /28 or more
  properties:
    name: @{ field.fixed("The name of the network, and of the zone's link to it.", "^[a-zA-Z0-9][-a-zA-Z0-9_.]*[a-zA-Z0-9_]$", 64) }@
    addressSpace:
      type: string
      description: The network's range, such as `10.60.0.0/16`.
      maxLength: 18
      x-kubernetes-validations: [*is-range, *fixed]
    subnetPrefix:
      type: string
      description: The range of its subnet `postgres`, such as `10.60.1.0/24`.
      maxLength: 18
      x-kubernetes-validations: [*is-range, *fixed]
    dnsZone: @{ field.fixed("The private DNS zone, which must end in `.postgres.database.azure.com`.", "^([a-z0-9]([-a-z0-9]*[a-z0-9])?[.])+postgres[.]database[.]azure[.]com$", 253) }@
deletionProtection: @{ field.protection("Keeps the provider from deleting the server. This sets no lock in Azure.") }@
tags: @{ field.azure_tags() }@
@% endblock %@

@% block rules %@
- rule: self.network.dnsZone != self.name + '.postgres.database.azure.com'
  fieldPath: .network.dnsZone
  message: is the server's own host name, which Azure refuses; put .private before .postgres
@% endblock %@
