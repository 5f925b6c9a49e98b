# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    do: Check the target cluster's kubeconfig, its rights there, and that the namespace exists.
  - reasons: [TargetTaken]
    do: Delete the Secret in the target cluster, or replace the claim by one with another target.
