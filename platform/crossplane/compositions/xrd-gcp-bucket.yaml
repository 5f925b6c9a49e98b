@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "GCPBucket" %@
@% set family = "gcp" %@
@% set required = ["name", "project", "location"] %@
@% set published = {"bucket": "The bucket's name.", "url": "Its `gs://` URL."} %@

@% block description %@
A private Cloud Storage bucket: encrypted, and closed to public access and to ACLs. Google refuses to
delete it while it holds objects.
@% endblock %@

@% block parameters %@
name: @{ field.fixed("The bucket's name, unique in all of Google Cloud: 3 to 63 lower-case letters, digits, dots, `_` and hyphens.", "^[a-z0-9][-a-z0-9_.]{1,61}[a-z0-9]$", 63) }@
project: @{ field.gcp_project() }@
location: @{ field.fixed("The region or multi-region, such as `europe-north1` or `EU`.", "^[a-zA-Z]+(-[a-zA-Z]+)?[0-9]{0,2}$", 32) }@
storageClass:
  type: string
  description: The class that new objects get.
  enum: [STANDARD, NEARLINE, COLDLINE, ARCHIVE]
  default: STANDARD
versioning:
  type: boolean
  description: Keeps the earlier versions of each object.
  default: true
softDeleteDays:
  type: integer
  description: For how many days a deleted object can be restored, from 7 to 90. With 0 it cannot be restored.
  default: 7
  minimum: 0
  maximum: 90
  x-kubernetes-validations:
    - rule: self == 0 || self >= 7
      message: must be 0, or from 7 to 90
labels: @{ field.gcp_labels() }@
@% endblock %@

@% block rules %@
- rule: "!self.name.matches('^goog|google|[.][.]|^[0-9]+([.][0-9]+){3}$')"
  fieldPath: .name
  message: is one that Google refuses; avoid google, a leading goog, two dots in a row, and the form of an IP address
@% endblock %@
