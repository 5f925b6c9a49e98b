@% extends "partials/composition.yaml" %@
@% set kind = "AWSReaderRole" %@
@% set secrets_namespace = "crossplane-system" %@
