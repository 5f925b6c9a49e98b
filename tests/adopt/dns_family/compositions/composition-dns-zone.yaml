@% extends "partials/composition.yaml" %@
@% set kind = "DnsZone" %@
