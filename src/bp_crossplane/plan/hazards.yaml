# When a plan gives each type of hazard. `./bp reference` makes a page of this file.
destroy:
  - >-
    An `Own` claim is pruned: it is removed, renamed, dropped from its kustomization, moved to
    another namespace or Flux Kustomization, or goes with its Namespace or Kustomization. Lowering
    `management` in that same commit is too late.
  - Flux forces an edit that the XRD refuses.
  - A claim stops listing a part, or a function renames a key.
  - >-
    Flux prunes an object of yours, or uninstalls a HelmRelease whose name, namespace or chart
    changes.
  - >-
    The sync or the claims are led to another repository, ref, source or folder, or the whole fleet
    moves.
outage:
  - >-
    A field changes that a kind table marks so. For example, a resize powers a server off, and
    `backups: false` erases the backups.
  - A database keeps its backups for a shorter time.
  - >-
    [Traffic is cut](plan.md#cut-traffic).
  - A renamed claim leaves its resource behind and asks for a second one like it.
plane:
  - A switch of planes, or the removal of a sovereign, [skips a step](plan.md#switching-planes).
unknown:
  - The plan [could not see something](plan.md#what-is-unknown), and says what.
refused:
  - An XRD's rule forbids the edit, on the claim or on a composite that it composes.
  - The external name is given another value.
  - The provider would have to replace the resource.
  - The Composition would not apply the edit, or fails on what exists.
  - >-
    [The guard](../platform/guard.md) refuses the deletion. Annotate the claim in one commit, and
    remove it in the next.
version:
  - The chart changes without [a fitting rise](plan.md#versions-and-api-breaks) of its version.
