# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    containing: [invalid_grant, could not find default credentials]
    cause: credentials
    do: Check the providers' key, or the workload identity of the account bp-crossplane-gcp.
  - reasons: [NameTaken]
    do: Choose another name in a new claim, or adopt what has the name.
  - reasons: [ResourceGone]
    do: Restore it from a backup and adopt it, or delete the claim and add it again for an empty one.
  - reasons: [NotFound, IdentityMismatch, InvalidAdoption, NothingToObserve]
    do: Hold the claim against what the project has, and correct it.
  - reasons: [NotServing]
    do: Start the instance, or enable the service account.
