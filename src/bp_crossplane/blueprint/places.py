"""Where in a workspace the blueprint's sources are."""

CHART = "charts/bp-crossplane"
COMPOSITIONS = "platform/crossplane/compositions"
FAMILIES = "platform/crossplane/families"
FUNCTIONS = "platform/crossplane/functions"
KINDS = "platform/crossplane/kinds"
OFFERINGS = "platform/crossplane/offerings"
PACKAGES = "platform/crossplane/packages.yaml"
