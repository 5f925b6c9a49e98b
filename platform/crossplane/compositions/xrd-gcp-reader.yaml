@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "GCPReader" %@
@% set family = "gcp" %@
@% set required = ["name", "project"] %@
@% set published = {"email": "The service account's address."} %@

@% block description %@
A service account that reads buckets and may log in to the project's databases. It has no key:
others impersonate it. Removing a grant from the claim revokes it.
@% endblock %@

@% block parameters %@
name: @{ field.fixed("The account's ID: 6 to 30 lower-case letters, digits and hyphens, beginning with a letter.", "^[a-z][-a-z0-9]{4,28}[a-z0-9]$", 30) }@
project: @{ field.gcp_project() }@
displayName: @{ field.text("The name that the console shows. Left out, the account keeps the one that it has.", 100) }@
bucketRefs:
  <<: *refs
  description: The GCPBucket claims whose objects it may read.
  maxItems: 32
databaseAccess:
  type: boolean
  description: >-
    Gives it `roles/cloudsql.viewer` and `roles/cloudsql.instanceUser` on the project. A database
    must also list it in `iamUsers`.
  default: true
impersonators:
  <<: *set
  description: Who may impersonate it, each as `serviceAccount:`, `user:` or `group:` and an address in lower case.
  maxItems: 32
  items: {type: string, maxLength: 254, pattern: "^(serviceAccount|user|group):[-a-z0-9._+]+@[-a-z0-9.]+$"}
@% endblock %@
