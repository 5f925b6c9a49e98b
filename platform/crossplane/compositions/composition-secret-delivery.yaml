@% extends "partials/composition.yaml" %@
@% set kind = "SecretDelivery" %@
