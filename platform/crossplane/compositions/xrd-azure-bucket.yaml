@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "AzureBucket" %@
@% set family = "azure" %@
@% set required = ["name", "resourceGroupRef"] %@
@% set published = {
  "account": "The storage account's name.",
  "container": "The container's name.",
  "endpoint": "The account's blob endpoint.",
} %@

@% block description %@
A storage account with one private container. It is encrypted, reached only over TLS, and admits
only Entra identities: its shared keys are off.
@% endblock %@

@% block parameters %@
name: @{ field.fixed("The storage account's name, unique in all of Azure: 3 to 24 lower-case letters and digits.", "^[a-z0-9]{3,24}$", 24) }@
resourceGroupRef: @{ field.azure_group() }@
container: @{ field.fixed("The container's name: 3 to 63 lower-case letters, digits and single hyphens.", "^[a-z0-9](-?[a-z0-9])+$", 63, "minLength: 3, default: data") }@
replication:
  type: string
  description: How Azure copies the data. It cannot change to or from a zone-redundant type, which has a Z.
  enum: [LRS, GRS, RAGRS, ZRS, GZRS, RAGZRS]
  default: LRS
  x-kubernetes-validations:
    - rule: self.contains('Z') == oldSelf.contains('Z')
      message: cannot change to or from a zone-redundant type, because that would replace the account; add a new claim and copy the data
versioning:
  type: boolean
  description: Keeps the earlier versions of each blob.
  default: true
softDeleteDays:
  type: integer
  description: For how many days a deleted blob can be restored.
  default: 7
  minimum: 1
  maximum: 365
deletionProtection: @{ field.protection("Keeps the provider from deleting the account, which would delete all its blobs. This sets no lock in Azure.") }@
tags: @{ field.azure_tags() }@
@% endblock %@
