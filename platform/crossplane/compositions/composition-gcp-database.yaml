@% extends "partials/composition.yaml" %@
@% set kind = "GCPDatabase" %@
@% set secrets_namespace = "crossplane-system" %@
