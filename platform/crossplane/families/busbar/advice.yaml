# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    do: Check busbar.adminUrl, that the gateway runs, and the Secret of its admin token.
  - reasons: [Refused]
    do: Fix what the gateway's error names. It accepts at most 60 writes a minute.
  - reasons: [Conflict]
    do: Someone else has it, so remove this claim. If this claim made the group from an earlier cluster, set takeOver instead.
  - reasons: [ServiceMoved]
    do: Restore busbar.adminUrl, or delete the claim and add it again.
  - reasons: [NotFound, Expired, Mismatch, InvalidExternalName, ExternalNameIgnored]
    do: Replace the claim with a new one.
  - reasons: [ProviderDefect]
    do: This version of provider-busbar cannot do it. Use the workaround in the message.
  - reasons: [WaitingForSecret]
    cause: time
    do: Wait. The gateway shows a key's secrets only once, so if this does not pass, replace the claim.
