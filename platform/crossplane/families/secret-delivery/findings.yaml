# What the family's rules find, for docs/reference/bp/rules.md.
Secret delivery:
  unknown-cluster: {error: A SecretDelivery to a cluster that the values do not list.}
