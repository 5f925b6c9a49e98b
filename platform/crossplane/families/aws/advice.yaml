# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    containing: [InvalidClientTokenId, InvalidAccessKeyId, ExpiredToken, AssumeRoleWithWebIdentity]
    cause: credentials
    do: Check the providers' keys, or that their role trusts the account bp-crossplane-aws.
  - reasons: [NameTaken]
    do: Choose another name in a new claim, or adopt what has the name.
  - reasons: [ResourceGone]
    do: Restore it from a backup and adopt it, or delete the claim and add it again for an empty one.
  - reasons: [NotFound, IdentityMismatch, InvalidAdoption, NothingToObserve]
    do: Hold the claim against what the account has, and correct it.
  - reasons: [NotServing]
    do: Look at the instance in RDS, and start it if it is stopped.
