@% extends "partials/composition.yaml" %@
@% set kind = "HetznerServerPool" %@
