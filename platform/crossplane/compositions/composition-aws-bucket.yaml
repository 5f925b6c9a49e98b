@% extends "partials/composition.yaml" %@
@% set kind = "AWSBucket" %@
@% set secrets_namespace = "crossplane-system" %@
