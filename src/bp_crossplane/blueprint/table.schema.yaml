# What a kind table may hold. docs/reference/extending/kind-tables.md explains each key.
$schema: http://json-schema.org/draft-07/schema#
type: object
additionalProperties: false
required: [apiVersion, kind]
properties:
  apiVersion: &text {type: string}
  kind: *text
  plural: {type: string, pattern: "^[a-z][a-z0-9-]*$"}
  scope: {enum: [Namespaced, Cluster]}
  id: *text
  reports: {type: object}
  connectionDetails: {type: array, items: *text}
  terraform: &flag {type: boolean}
  foundByName: *flag
  allowedInGit: *flag
  nameField: *text
  replacement: {enum: [refused]}
  bookkeeping: *flag
  fields: &fields
    type: object
    additionalProperties:
      if: *text
      then: &type {enum: [string, number, integer, boolean, object, list, map, any]}
      else:
        type: object
        additionalProperties: false
        required: [type]
        properties:
          type: *type
          required: *flag
          enum: {type: array}
          change: {enum: [replacement, outage]}
          to: {}
          why: *text
          bothWays: *flag
          ifLowered: *text
          sensitive: *flag
          resetIfOmitted: *flag
          default: {}
          computed: *flag
          writeOnly: *flag
          listType: {enum: [set]}
          listKey: *text
          parent: *text
          inParent: *text
          deletes: *text
          bookkeeping: *flag
  forProvider: *fields
