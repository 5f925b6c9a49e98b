@% extends "partials/composition.yaml" %@
@% set kind = "AzureResourceGroup" %@
