# What the build needs of packages.yaml. A family may complete a provider's pin.
$schema: http://json-schema.org/draft-07/schema#
type: object
properties:
  functions: &pins
    type: [object, "null"]
    additionalProperties:
      type: object
      properties:
        package: {type: string}
        families: &texts {type: array, items: {type: string}}
        activate: *texts
  providers: *pins
