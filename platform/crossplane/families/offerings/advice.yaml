# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    do: >-
      Read the Release's events. They are not quoted here, since Helm's errors can hold a password.
      Check the service cluster's kubeconfig, and that every connection detail exists.
  - reasons: [ReleaseFailed]
    do: Fix what the Release's events name, then change the instance so that Helm tries again.
  - reasons: [InvalidParameters, WaitingForField, InvalidNamespace, InvalidPlan]
    do: Correct the instance as the message says.
  - reasons: [PatchFailed]
    do: Correct the patch in the offering's definition, and publish the chart.
