# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    containing: [AADSTS]
    cause: credentials
    do: Check the client ID, and that its federated credential trusts the account bp-crossplane-azure.
  - reasons: [NameTaken]
    do: Choose another name in a new claim, or adopt what has the name.
  - reasons: [ResourceGone]
    do: Restore it from a backup and adopt it, or delete the claim and add it again for an empty one.
  - reasons: [NotFound, IdentityMismatch, InvalidAdoption, NothingToObserve]
    do: Hold the claim against what the subscription has, and correct it.
  - reasons: [ResourceGroupChanged]
    do: Restore the claim of the resource group, or add a new claim in the other group.
