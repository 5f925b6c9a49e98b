@% extends "partials/composition.yaml" %@
@% set kind = "AzureBucket" %@
@% set secrets_namespace = "crossplane-system" %@
