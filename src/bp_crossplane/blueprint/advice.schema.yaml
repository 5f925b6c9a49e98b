# What a family's advice.yaml may hold.
$schema: http://json-schema.org/draft-07/schema#
type: object
additionalProperties: false
required: [advice]
properties:
  advice:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [reasons, do]
      properties:
        reasons: {$ref: "#/definitions/texts"}
        containing: {$ref: "#/definitions/texts"}
        cause: {enum: [claim, credentials, time]}
        do: {type: string, minLength: 1}
definitions:
  texts: {type: array, minItems: 1, items: {type: string, minLength: 1}}
