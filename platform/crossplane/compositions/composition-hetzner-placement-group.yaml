@% extends "partials/composition.yaml" %@
@% set kind = "HetznerPlacementGroup" %@
