@% extends "partials/composition.yaml" %@
@% set kind = "GCPBucket" %@
@% set secrets_namespace = "crossplane-system" %@
