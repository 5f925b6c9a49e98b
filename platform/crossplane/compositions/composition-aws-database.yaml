@% extends "partials/composition.yaml" %@
@% set kind = "AWSDatabase" %@
@% set secrets_namespace = "crossplane-system" %@
