@% extends "partials/composition.yaml" %@
@% set kind = "HetznerFloatingIP" %@
