# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    do: Check the values poolAllocation.url and poolAllocation.providerConfig, and that PDM runs.
  - reasons: [Refused]
    do: Fix what PDM's error names, such as a pool that it does not manage.
  - reasons: [Conflict]
    do: Wait for the name to be released, or claim another.
  - reasons: [Drift]
    do: Delete the claim and add it again. The name's DNS is down meanwhile.
  - reasons: [PartialDNSWrite]
    do: Repair PDM's DNS server, then delete the claim and add it again.
  - reasons: [ServiceMoved]
    do: Restore PDM's URL, or delete the claim and add it again.
