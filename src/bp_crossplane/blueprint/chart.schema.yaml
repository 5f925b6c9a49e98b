# What the build needs of Chart.yaml. Helm checks the rest.
$schema: http://json-schema.org/draft-07/schema#
type: object
required: [version]
properties:
  dependencies: {type: [array, "null"], items: {type: object}}
