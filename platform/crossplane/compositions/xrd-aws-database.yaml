@% extends "partials/cloud-xrd.yaml" %@
@% import "partials/cloud-fields.yaml" as field %@
@% set kind = "AWSDatabase" %@
@% set family = "aws" %@
@% set required = ["name", "region", "version", "instanceClass"] %@
@% set published = {
  "host": "The instance's address.",
  "port": "Its port.",
  "username": "Its master user.",
  "passwordSecretArn": "The secret in Secrets Manager that holds the password. Absent if an adopted instance has a password of its own.",
} %@

@% block description %@
A PostgreSQL instance on RDS, encrypted and with no public address. RDS keeps its password in
Secrets Manager, so the cluster never holds it.
@% endblock %@

@% block parameters %@
name: @{ field.fixed("The instance's identifier: up to 63 lower-case letters, digits and single hyphens, beginning with a letter.", "^[a-z](-?[a-z0-9])*$", 63) }@
region: @{ field.aws_region() }@
version:
  type: string
  description: >-
    PostgreSQL's version in quotes, such as `"17"` or `"17.4"`. RDS may install later minor
    versions. Raising it upgrades the database, which is down meanwhile.
  maxLength: 5
  pattern: ^[1-9][0-9](\.[0-9]{1,2})?$
  x-kubernetes-validations:
    - rule: int(self.substring(0, 2)) >= int(oldSelf.substring(0, 2))
      message: cannot be lowered; for an older version add a new claim and copy the data
instanceClass:
  type: string
  description: The size of the machine, such as `db.t4g.micro`. A change restarts the database at once.
  maxLength: 48
  pattern: ^db(\.[a-z0-9-]+){2,4}$
storageGB:
  type: integer
  description: The minimum storage in GiB. It can only be raised, and an instance that has more keeps it.
  default: 20
  minimum: 20
  maximum: 65536
  x-kubernetes-validations: [@{ field.grows() }@]
storageType:
  type: string
  description: The kind of disk.
  enum: [gp3, gp2]
  default: gp3
username: @{ field.fixed("The master user's name.", "^[a-zA-Z][a-zA-Z0-9_]*$", 63, "default: postgres") }@
multiAZ:
  type: boolean
  description: Keeps a standby in a second availability zone.
  default: false
backupRetentionDays:
  type: integer
  description: For how many days automatic backups are kept. A change to or from 0 restarts the database, and 0 erases them.
  default: 1
  minimum: 0
  maximum: 35
deletionProtection: @{ field.protection("Makes RDS refuse to delete the instance.") }@
finalSnapshot:
  type: boolean
  description: Takes a snapshot, `<name>-final-<suffix>`, when the instance is deleted with its claim.
  default: true
subnetGroup:
  type: string
  description: The DB subnet group, which chooses the VPC. Left out, a new instance is in the default VPC, and an existing one stays where it is.
  maxLength: 255
  pattern: ^[-a-z0-9_. ]+$
securityGroupIds:
  <<: *set
  description: The security groups. Left out, a new instance has the VPC's default one, and an existing one keeps its own.
  minItems: 1
  maxItems: 16
  items: {type: string, maxLength: 20, pattern: "^sg-([0-9a-f]{8}|[0-9a-f]{17})$"}
tags: @{ field.aws_tags() }@
@% endblock %@
