# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    containing: [invalid_grant, could not find default credentials]
    cause: credentials
    do: Check the providers' key, or the workload identity of the ServiceAccount bp-crossplane-gcp.
  - reasons: [NameTaken]
    do: Adopt the resource that has this name, or replace the claim by one with another name.
  - reasons: [ResourceGone]
    do: Restore it from a backup and adopt it. For a new, empty one, delete the claim and add it again.
  - reasons: [NotFound, IdentityMismatch, InvalidAdoption, NothingToObserve]
    do: Compare the claim with the resource in the project, and correct the claim.
  - reasons: [NotServing]
    do: Start the instance, or enable the service account.
