# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    do: Check busbar.adminUrl, that the gateway runs, and the Secret of its admin token.
  - reasons: [Refused]
    do: Mend what the gateway names. It takes 60 writes a minute.
  - reasons: [Conflict]
    do: Leave it to its owner. If a group is this claim's from an earlier cluster, set takeOver.
  - reasons: [ServiceMoved]
    do: Restore busbar.adminUrl, or add the claim anew.
  - reasons: [NotFound, Expired, Mismatch, InvalidExternalName, ExternalNameIgnored]
    do: Replace the claim with a new one.
  - reasons: [ProviderDefect]
    do: This provider-busbar cannot do it. Take the way round that the message gives.
  - reasons: [WaitingForSecret]
    cause: time
    do: Wait. The gateway shows a key's secrets only once, so if it lasts, replace the claim.
