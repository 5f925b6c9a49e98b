# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    containing: [InvalidClientTokenId, InvalidAccessKeyId, ExpiredToken, AssumeRoleWithWebIdentity]
    cause: credentials
    do: Check the providers' keys, or that their role trusts the ServiceAccount bp-crossplane-aws.
  - reasons: [NameTaken]
    do: Adopt the resource that has this name, or replace the claim by one with another name.
  - reasons: [ResourceGone]
    do: Restore it from a backup and adopt it. For a new, empty one, delete the claim and add it again.
  - reasons: [NotFound, IdentityMismatch, InvalidAdoption, NothingToObserve]
    do: Compare the claim with the resource in the account, and correct the claim.
  - reasons: [NotServing]
    do: Look at the instance in RDS, and start it if it is stopped.
