# What each rule of `bp validate` finds, by topic. `./bp reference` makes a page of this file and of
# each family's findings.yaml. A rule gives errors, warnings or both.
Reading files:
  encoding:
    error: A file that is not UTF-8 or UTF-16, or UTF-16 that kustomize would refuse or cut short.
  unreadable: {error: A file that cannot be opened.}
  syntax:
    error: >-
      Not YAML, JSON or TOML; a pasted code fence or no-break space; anything but a comment after
      `---`; a `---` after a bare CR; `.inf` or `.nan`; YAML that kustomize would refuse.
  tab: {error: A tab that indents YAML.}
  duplicate-key: {error: A key twice in one mapping. kubectl would silently keep the last.}
  alias: {error: "An alias without an anchor, or inside its own anchor."}
  not-an-object: {error: A document that is a list or a single value.}
  limit: {error: "A file past one of [the limits](files.md#limits)."}
  empty: {warning: A file given with `--file` that holds nothing.}

Single objects:
  schema: {error: "A value that the object's schema refuses."}
  required: {error: A required field that is missing.}
  unknown-field: {error: A field that the schema does not have.}
  unknown-kind: {error: "A kind or an `apiVersion` that is missing, misspelt or not served."}
  cel: {error: An object that breaks one of its CEL rules.}
  metadata: {error: "A name, label or annotation that the API server would refuse."}
  unchecked:
    error: The same, with `--strict`.
    warning: Your own objects of a kind with no CRD in `--crds`, counted by kind.

Claims:
  composition: {error: A claim that cannot be composed.}
  emitted: {error: "An object from a Composition, the chart or the bundle that its schema refuses."}
  incomplete:
    warning: >-
      A claim that is not fully simulated, or that has an encrypted or unknown value which only the
      cluster can judge.
  observe: {warning: "A claim at `Observe` that adopts nothing, unless it has made its resource."}
  external-name:
    error: An external name that cannot be the resource's ID.
    warning: >-
      A misspelt `crossplane.io/external-name`, or one among the labels. Such a claim adopts nothing.
  reference: {error: A reference to a claim that is not there.}
  secret-reference:
    error: A `secretKeyRef` to a Secret in Git that lacks the key, or whose generated name has a hash.
    warning: A Secret of a similar name, or in another namespace.
  provider-config: {error: "A ProviderConfig's name of over 63 characters, which no provider can use."}
  duplicate: {error: "One object twice, or one entry twice in a list that forbids it."}
  duplicate-id:
    error: One external name claimed twice, in the fleet or in a sovereign, as its family says.
  duplicate-name:
    error: One resource name claimed twice where its cloud allows it once.
    warning: The same, if both claims are adopted and the family allows for that.
  family: {error: "A claim whose family is off, or a fault in a family's own files."}
  namespace: {error: "A claim with no namespace, or in one that nothing creates."}
  claim-placement: {error: A claim that is applied beside the bundle instead of by it.}
  xrd: {error: A committed XRD that Crossplane could not serve.}

Sovereigns:
  bootstrap: {error: A faulty `bootstrap.toml`.}
  unregistered: {error: "A sovereign that is missing from `bootstrap.toml`, or the reverse."}
  placeholder: {warning: A `CHANGE-ME` that is still there.}
  inputs: {error: "An input that is missing, unknown or wrong."}
  values: {error: A sovereign's chart value that is unknown or wrong.}
  cloud:
    warning: The inputs lack what [a cloud's providers](../../guides/clouds.md#credentials) need.
  pin: {warning: A `version` that excludes the chart being checked.}
  plane: {error: "A selector with no plane or both, or one that Flux never reaches."}
  plane-record: {error: "`bootstrap.toml` disagrees with the selector."}
  native-claim:
    error: >-
      A claim on the native plane, unless it [awaits a switch](../../guides/switching.md) at `Observe`.
  exclusivity:
    error: Crossplane on the native plane, or a native operator beside Crossplane for one cloud.
    warning: A native operator for another cloud.
  ownership:
    error: A composed resource in Git, or a Composition that names a Flux or Cluster API kind.
    warning: A committed XRD of one of the chart's kinds.
  provider: {error: A provider that does not come from the chart.}

Delivery by Flux:
  kustomize: {error: A kustomization that does not build.}
  unlisted: {error: A manifest that no kustomization lists.}
  artifact:
    error: A listed file that [Flux's artifact lacks](../platform/fleet.md#what-flux-delivers).
  sync-path:
    error: >-
      A path that leads to another sovereign's files, or an input `path` outside the folder that the
      FluxInstance syncs.
  flux:
    error: >-
      A FluxInstance without a controller that the bundle needs, or something that its multi-tenant
      lockdown forbids.
    warning: >-
      A FluxInstance without [the patch](../platform/fleet.md#the-fluxinstance), an input `source`
      that nothing in Git makes, or a Flux Kustomization whose folder is missing.
  substitution:
    error: Text, or a variable's name, that `postBuild` cannot take.
    warning: A variable in a claim that nothing sets.
  health-check:
    error: A kind that is checked twice.
    warning: A kind of claim or offering that the claims step does not wait for.
  removal:
    error: A change to the bundle, or a Namespace outside it, through which a removal would delete claims.
    warning: A claim under Flux's `force`.
  bundle: {error: A bundle that `bp` cannot render exactly.}
  bundle-outdated: {warning: A bundle that is not the installed version's.}
  decryption: {error: An encrypted object that is applied with no decryption.}
  clear-secret: {error: A Secret's value that SOPS has not encrypted. Base64 is clear text.}

The blueprint's sources:
  blueprint: {error: "An XRD or a Composition that is malformed, misnamed or defined twice."}
  template: {error: A Jinja template that cannot be rendered.}
  cel-compile: {error: A CEL rule that does not compile.}
  pattern: {error: A pattern in a schema that is not RE2.}
  script:
    error: A script that does not load, or imports what it may not.
    warning: A helper's name that is used without its import.
  status: {warning: "A status field that a script writes and its XRD lacks, so a cluster drops it."}
  kind-table: {error: "A faulty [kind table](../extending/kind-tables.md)."}
  chart:
    error: A template that fails, names an unknown stage, or gives one object twice.
    warning: An object that Helm would delete with its release or its family.
  chart-values: {error: A value that the chart's schema refuses.}
  release-size:
    error: A chart that would not fit into Helm's release Secret.
    warning: A chart that fits only while a sovereign has one cloud on.
  crd: {error: A CRD in `--crds` that cannot be used.}
  offering-*:
    error: A fault in [an offering's definition](../platform/offerings.md#the-definition).
    warning: Something doubtful there, such as a missing description.
