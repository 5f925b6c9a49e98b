@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "AzureResourceGroup" %@
@% set family = "azure" %@
@% set required = ["name", "location"] %@
@% set published = {} %@

@% block description %@
A resource group, for AzureBucket and AzureDatabase claims. The provider refuses to delete it while
it holds anything.
@% endblock %@

@% block parameters %@
name: @{ field.fixed("The group's name: up to 90 letters, digits and `-_.()`, not ending in a dot.", "^[-a-zA-Z0-9_.()]*[-a-zA-Z0-9_()]$", 90) }@
location: @{ field.fixed("The region in Azure's short form, such as `swedencentral`.", "^[a-z]+[0-9]?$", 32) }@
deletionProtection: @{ field.protection("Keeps the provider from deleting the group, which in Azure deletes everything in it. This sets no lock in Azure.") }@
tags: @{ field.azure_tags() }@
@% endblock %@

@% block reported %@
location:
  type: string
  description: The group's region, once it is verified.
  example: westeurope
groupId:
  type: string
  description: The group's Azure resource ID, once it is verified.
  example: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/example
@% endblock %@
