@% extends "partials/composition.yaml" %@
@% set kind = "HetznerCertificate" %@
