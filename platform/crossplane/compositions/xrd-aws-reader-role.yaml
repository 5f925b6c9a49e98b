@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "AWSReaderRole" %@
@% set family = "aws" %@
@% set required = ["name", "accountId", "resourcePrefix"] %@
@% set published = {"roleArn": "The role's ARN."} %@

@% block description %@
An IAM role that reads the buckets, and describes the databases, whose names begin with a prefix.
It trusts its own account, so any principal there with `sts:AssumeRole` on it may assume it. The
claim sets its whole trust policy and all its inline policies.
@% endblock %@

@% block parameters %@
name: @{ field.fixed("The role's name: up to 64 letters, digits and `+=,.@_-`.", "^[-a-zA-Z0-9+=,.@_]+$", 64) }@
accountId: @{ field.fixed("The account's 12 digits, in quotes.", "^[0-9]{12}$", 12) }@
resourcePrefix:
  type: string
  description: The role may read the buckets and databases named `<resourcePrefix>-*`. Lower-case letters, digits and single hyphens.
  maxLength: 40
  pattern: ^[a-z0-9](-?[a-z0-9])*$
description: @{ field.text("What the role is for, in Latin-1 characters. Left out, the role keeps the description that it has.", 1000, "{rule: \"self.matches('^[ -~¡-ÿ]*$')\", message: has a character that IAM refuses; use only Latin-1 on one line}") }@
tags: @{ field.aws_tags() }@
@% endblock %@
