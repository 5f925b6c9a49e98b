# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    do: >-
      Read those events, which are not quoted since Helm's errors can hold a password. Check the
      service cluster's kubeconfig, and that every connection detail exists.
  - reasons: [ReleaseFailed]
    do: Mend what the Release's events name, and change the instance to have it tried again.
  - reasons: [InvalidParameters, WaitingForField, InvalidNamespace, InvalidPlan]
    do: Correct the instance as the message says.
  - reasons: [PatchFailed]
    do: Correct the patch in the offering's definition, and publish the chart.
