@% extends "partials/composition.yaml" %@
@% set kind = "AzureDatabase" %@
@% set secrets_namespace = "crossplane-system" %@
