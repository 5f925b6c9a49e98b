# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    containing: [AADSTS]
    cause: credentials
    do: Check the client ID, and that its federated credential trusts the ServiceAccount bp-crossplane-azure.
  - reasons: [NameTaken]
    do: Adopt the resource that has this name, or replace the claim by one with another name.
  - reasons: [ResourceGone]
    do: Restore it from a backup and adopt it. For a new, empty one, delete the claim and add it again.
  - reasons: [NotFound, IdentityMismatch, InvalidAdoption, NothingToObserve]
    do: Compare the claim with the resource in the subscription, and correct the claim.
  - reasons: [ResourceGroupChanged]
    do: Restore the claim of the resource group, or add a new claim in the other group.
