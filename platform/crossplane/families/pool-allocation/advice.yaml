# What `bp status` tells a person to do. The first entry that fits counts.
advice:
  - reasons: [ProviderError]
    do: Check PDM's URL and credentials among the values, and that PDM runs.
  - reasons: [Refused]
    do: Mend what PDM names, such as a pool that it does not manage.
  - reasons: [Conflict]
    do: Wait for the name to be released, or claim another.
  - reasons: [Drift]
    do: Delete the claim and add it again.
  - reasons: [PartialDNSWrite]
    do: Mend PDM's DNS server, then delete the claim and add it again.
  - reasons: [ServiceMoved]
    do: Restore PDM's URL, or add the claim anew.
