# What the family's rules find, for docs/reference/bp/rules.md.
busbar:
  duplicate-config: {error: Two BusbarConfigs for one gateway.}
