@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "AWSBucket" %@
@% set family = "aws" %@
@% set required = ["name", "region"] %@
@% set published = {
  "bucket": "The bucket's name.",
  "region": "Its region.",
  "arn": "Its ARN.",
} %@

@% block description %@
A private S3 bucket: encrypted, closed to public access and to ACLs, and reached only over TLS.
S3 refuses to delete it while it holds objects.
@% endblock %@

@% block parameters %@
name: @{ field.fixed("The bucket's name, unique in all of AWS: 3 to 63 lower-case letters, digits, dots and hyphens.", "^[a-z0-9][-a-z0-9.]{1,61}[a-z0-9]$", 63) }@
region: @{ field.aws_region() }@
versioning:
  type: boolean
  description: Keeps the earlier versions of each object. Switching it off keeps those that exist.
  default: true
tags: @{ field.aws_tags() }@
@% endblock %@

@% block rules %@
- rule: "!self.name.matches('[.][-.]|-[.]|^[0-9]+([.][0-9]+){3}$|^(xn--|sthree-|amzn-s3-demo-)|(-s3alias|--ol-s3|--x-s3|--table-s3|[.]mrap)$')"
  fieldPath: .name
  message: is one that S3 refuses; avoid a dot beside a dot or a hyphen, the form of an IP address, and AWS's reserved prefixes and suffixes
@% endblock %@
