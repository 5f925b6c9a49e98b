@% extends "partials/composition.yaml" %@
@% set kind = "GCPReader" %@
@% set secrets_namespace = "crossplane-system" %@
