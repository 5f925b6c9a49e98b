# Install the chart twice with the same values, after Crossplane itself: as bp-crossplane-apis
# with `apis`, and then, once the providers are healthy, as bp-crossplane-configs with `configs`.
stage: apis

cluster:
  # The sovereign's name. Some families need it, to tell their own resources from others'.
  name: ""

guard:
  # Makes the cluster refuse a deletion that would destroy a cloud resource, until the claim has the
  # annotation compose.openova.io/allow-delete: "true".
  enabled: false

packages:
  # Takes the place of every package's registry host, such as registry.example.net/mirror.
  mirror: ""
  # A whole reference for one pinned package, by its name. It outranks the mirror.
  overrides: {}
  # Names of Secrets in Crossplane's namespace to pull the packages with.
  pullSecrets: []
  # How a package runs, by its name: args, resources, nodeSelector, tolerations, architectures.
  # For example, provider-http: {args: [--poll=5m], nodeSelector: {role: platform}}
  runtimes: {}

# The build adds each family's values from platform/crossplane/families/<name>/family.yaml.
