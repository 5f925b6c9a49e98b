@% extends "partials/xrd.yaml" %@
@% set kind = "SecretDelivery" %@
@% set plural = "secretdeliveries" %@
@% set family = "secret-delivery" %@
@% set columns = {"CLUSTER": ".spec.parameters.cluster", "TARGET": ".status.target"} %@

@% block description %@
A copy of a Secret in a workload cluster, kept equal to its source through drift and rotation. A
Secret that this claim did not make is never overwritten. Deleting the claim deletes the copy.
@% endblock %@

@% block spec %@
required: [parameters]
properties:
  parameters:
    type: object
    description: What to deliver, and where.
    required: [secretName, cluster, target]
    properties:
      secretName:
        <<: *object-name
        description: >-
          The source, a Secret in this claim's namespace. It cannot be deleted while it is being
          delivered. If you name another Secret, the copy is deleted and made again once that one exists.
      cluster:
        <<: *object-name
        description: The workload cluster, as the chart's value `secretDelivery.providerConfig.secretRefs` names it.
        x-kubernetes-validations: [*fixed]
      target:
        type: object
        description: The copy, which has the type `Opaque` and all the keys of the source.
        required: [namespace, name]
        x-kubernetes-validations: [*fixed]
        properties:
          namespace:
            type: string
            description: A namespace that exists in the workload cluster.
            maxLength: 63
            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
          name: {<<: *object-name, description: The copy's name.}
@% endblock %@

@% block status %@
source:
  type: string
  description: The Secret that is being copied. It follows `secretName` once the old copy is gone.
target:
  type: string
  description: The copy's namespace and name.
@% endblock %@
