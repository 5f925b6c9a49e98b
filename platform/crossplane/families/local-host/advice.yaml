# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [NamespaceTaken]
    do: Replace the claim by one with another parameters.namespace.
