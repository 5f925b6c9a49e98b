# What the family's rules find, for docs/reference/bp/rules.md.
Pool allocation:
  duplicate-pool-name: {error: One pool name claimed twice in the fleet.}
