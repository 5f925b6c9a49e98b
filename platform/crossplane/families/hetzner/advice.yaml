# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    containing: [cannot unmarshal]
    cause: credentials
    do: 'Write the token as JSON, {"token": "..."}.'
  - reasons: [ProviderError]
    containing: [(unauthorized), token is invalid]
    cause: credentials
    do: Make a new API token in the Hetzner project, and replace the old one.
  - reasons: [ProviderError]
    containing: [token_readonly]
    cause: credentials
    do: Use a token that may write, or lower the claim's management to Observe.
  - reasons: [ProviderError]
    containing: [rate_limit_exceeded]
    do: The project has used up its requests for the hour. Wait, and look for what else uses them.
  - reasons: [WaitingForUpdate]
    containing: [The last attempt failed]
    do: Mend what Hetzner names, or take the change back.
  - reasons: [NotFound]
    do: >-
      If it was deleted at Hetzner, remove the claim, and add it again without its external name to
      have a new one made. Otherwise check the ID and the token's project. A missing part is made
      once management is raised.
  - reasons: [IdentityMismatch]
    do: >-
      Correct the claim. For an immutable field or a wrong ID, remove the claim and add it again;
      the resource stays.
  - reasons: [InvalidExternalName, ExternalNameMismatch]
    do: Remove the claim, and add it again with the right ID. Crossplane reverts an edit.
  - reasons: [NothingToObserve]
    do: Give the claim the ID of what it adopts, or raise its management.
  - reasons: [FixedFieldDiffers]
    do: State the value that Hetzner has, in the steps that the message gives.
  - reasons: [ResizeRefused]
    do: Set serverType back or choose another, and power the server on.
  - reasons: [ServerOff]
    do: Power the server on at Hetzner. The claim notices within ten minutes.
  - reasons: [CannotShrink]
    do: Raise size to what the volume has.
  - reasons: [InvalidNetworks]
    do: Name each network once, by its ID or by a reference.
  - reasons: [InvalidUserData, InvalidCertificate]
    do: Mend the claim, or the Secret that it names.
  - reasons: [InvalidSnapshot]
    do: State the snapshot's name and server, or give the claim the ID of one that exists.
  - reasons: [WouldBeLeft]
    do: Switch the protection off, or let the member go with management set to Observe.
  - reasons: [WaitingForResize]
    cause: time
    do: Wait. A pool resizes one member at a time.
  - reasons: [WaitingForIssuance]
    cause: time
    do: Wait. If it lasts, check that each domain's zone is at Hetzner DNS.
  - reasons: [SecretChanged, Expired]
    do: Add a claim for the new certificate, move the load balancers to it, and remove this one.
