@% extends "partials/composition.yaml" %@
@% set kind = "HetznerSnapshot" %@
