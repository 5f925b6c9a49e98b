# What a family.yaml may hold.
$schema: http://json-schema.org/draft-07/schema#
type: object
additionalProperties: false
properties:
  label: {$ref: "#/definitions/name"}
  cloud:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {$ref: "#/definitions/name"}
      default: {type: boolean}
      aliases: {type: array, items: {$ref: "#/definitions/name"}}
      values: {type: object}
      crossplaneValues: {type: object}
  packHelper: {$ref: "#/definitions/path"}
  needsClusterName: {type: boolean}
  providers:
    type: object
    propertyNames: {$ref: "#/definitions/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      dependencies: {package: [activate], activate: [package], architectures: [package]}
      properties:
        package:
          type: string
          description: Crossplane needs a host with a dot in it, a repository, and a tag or a digest.
          pattern: '^[^./]+(\.[^./]+)+(/[^/:@]+)+(:[^:@]+(@sha256.+)?|@sha256.+)$'
        activate: {type: array, items: {$ref: "#/definitions/text"}}
        args: {$ref: "#/definitions/texts"}
        podTemplate: {$ref: "#/definitions/text"}
        skipDependencyResolution: {type: boolean}
        architectures: {$ref: "#/definitions/texts"}
  values:
    type: object
    properties:
      enabled: {type: boolean}
  valuesSchema:
    type: object
    properties:
      properties: {type: object}
  externalNames: {$ref: "#/definitions/scope"}
  nameField: {$ref: "#/definitions/path"}
  idFields: {type: object, additionalProperties: {$ref: "#/definitions/text"}}
  removalsHeldBy: {type: object, additionalProperties: {$ref: "#/definitions/path"}}
  uniqueKeys:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [rule, field, what, fix]
      properties:
        rule: {$ref: "#/definitions/name"}
        kinds: {$ref: "#/definitions/texts"}
        exceptKinds: {$ref: "#/definitions/texts"}
        scope: {$ref: "#/definitions/scope"}
        field: {$ref: "#/definitions/path"}
        what: {$ref: "#/definitions/text"}
        fix: {$ref: "#/definitions/text"}
        fixIfAdopted: {$ref: "#/definitions/text"}
  operator:
    type: object
    additionalProperties: false
    required: [name, resources, installation, keptBy]
    properties:
      name: {$ref: "#/definitions/text"}
      resources: {$ref: "#/definitions/text"}
      installation: {$ref: "#/definitions/text"}
      keptBy: {$ref: "#/definitions/marks"}
      idleWith: {$ref: "#/definitions/marks"}
      ownerField: {$ref: "#/definitions/path"}
      clusterApi:
        type: object
        additionalProperties: false
        properties:
          namespaces: {$ref: "#/definitions/texts"}
          labels: {$ref: "#/definitions/texts"}
          groups: {$ref: "#/definitions/texts"}
definitions:
  marks: {type: object, minProperties: 1, additionalProperties: {$ref: "#/definitions/texts"}}
  name: {type: string, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
  path: {type: string, pattern: '^\w+(\.\w+)*$'}
  scope: {enum: [sovereign, fleet]}
  text: {type: string, minLength: 1}
  texts: {type: array, minItems: 1, items: {$ref: "#/definitions/text"}}
