# Each entry is one sovereign; test_rules.py explains the format.
as-added: {}
local-as-added:
  cloud: local-host
pinned-to-this-version:
  inputs: ['version: "^', 'version: "']
pinned-to-another:
  inputs: ['version: "', 'version: 0.0.1 # warning: pin "']
no-range:
  inputs: ['version: "', 'version: latest # error: inputs "']
version-as-a-number:
  says: in quotes
  inputs: ['version: "', 'version: 0.1 # error: inputs "']
input-missing:
  says: input healthChecks is missing
  inputs: ["    healthChecks: []\n", ""]
  replace:
    infrastructure/resource-plane/crossplane/inputs.yaml: ["defaultValues:", "defaultValues: # error: inputs"]
input-misplaced:
  says: move it under values
  inputs: ["    values:\n", "    busbar: {enabled: true} # error: inputs\n    values:\n"]
unknown-value:
  inputs: ["    values:\n", "    values:\n      hetzer: {enabled: true} # error: values\n"]
value-of-the-bundles:
  inputs: ["    values:\n", "    values:\n      stage: configs # error: inputs\n"]
signer-not-anchored:
  inputs: ["subject: ^", "subject: github.com # error: inputs "]
registry-without-scheme:
  inputs: ["registry: oci://", "registry: ghcr.io # error: inputs "]
placeholder:
  inputs: ["registry: oci://", "registry: oci://CHANGE-ME.invalid # warning: placeholder "]
copied-from-another:
  inputs: ["name: copied-from-another", "name: as-added # error: inputs"]
  replace:
    flux-instance.yaml: ["path: clusters/", "path: clusters/as-added # error: sync-path "]
    infrastructure/resource-plane/crossplane/inputs.yaml:
      ["path: ./", "path: ./clusters/as-added/infrastructure # error: sync-path "]
misspelt-flux-field:
  replace:
    flux-instance.yaml: ["    # pullSecret: flux-system", "    pullSecrets: a # error: emitted"]
provider-renamed:
  inputs: ["name: sovereign", "name: mine"]
  replace:
    infrastructure/resource-plane/kustomization.yaml: ["resources:", "resources: # error: inputs"]
claims-from-another-fleet:
  says: write ./clusters/claims-from-another-fleet/infrastructure
  inputs:
    - "path: ./"
    - "path: ./staging/clusters/claims-from-another-fleet/infrastructure # error: sync-path "
source-renamed:
  says: "write {kind: GitRepository, name: fleet}"
  inputs: ["name: flux-system}", "name: flux-system} # warning: flux"]
  replace:
    flux-instance.yaml: ["  sync:\n", "  sync:\n    name: fleet\n"]
no-helm-controller:
  says: needs helm-controller
  replace:
    flux-instance.yaml:
      - "  sync:\n"
      - "  components: [source-controller, kustomize-controller] # error: flux\n  sync:\n"
unknown-cloud:
  says: hetzner, local-host
  inputs: ["cloud: hetzner", "cloud: hetzer # error: inputs"]
two-identities:
  says: ^(first|second)$
  inputs: ["matchOIDCIdentity:\n", "matchOIDCIdentity: # error: inputs\n        - {issuer: ^a$, subject: ^b$}\n"]
private-mirror:
  inputs:
    - "    pullSecrets: []\n"
    - |2
          pullSecrets: []
          registryTLS: {certSecretRef: {name: ca}}
          crossplaneRepository: {url: "oci://mirror.example.net/charts", type: oci, secretRef: {name: a}, certSecretRef: {name: ca}}
oci-mirror-without-its-type:
  says: "with type: oci"
  inputs: ["    pullSecrets", "    crossplaneRepository: {url: 'oci://a.example.net'} # error: inputs\n    pullSecrets"]
mirror-with-a-password:
  inputs: ["    pullSecrets", "    crossplaneRepository: {url: 'https://me:hunter2@a.example.net'} # error: inputs\n    pullSecrets"]
mirror-as-text:
  inputs: ["    pullSecrets", "    crossplaneRepository: https://a.example.net # error: inputs\n    pullSecrets"]
registry-without-tls:
  inputs: ["    pullSecrets", "    registryTLS: {insecure: true} # error: inputs\n    pullSecrets"]
fixes-wait-for-helm:
  says: CancelHealthCheckOnNewRevision
  replace:
    flux-instance.yaml:
      - "patches:\n      # Otherwise a fix waits for the health check of the commit that it mends.\n      - target:\n          kind: Deployment\n          name: (kustomize-controller|helm-controller)"
      - "patches: # warning: flux\n      - target:\n          name: kustomize-controller"
lockdown:
  replace:
    flux-instance.yaml: &lockdown ["  sync:\n", "  cluster: {multitenant: true}\n  sync:\n"]
lockdown-and-a-source-elsewhere:
  says: no source of another namespace
  inputs: ["name: flux-system}", "name: claims, namespace: team} # error: flux"]
  replace:
    flux-instance.yaml: *lockdown
  add:
    source.yaml: "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: claims, namespace: team}}"
own-kustomization-of-no-folder:
  says: apps/missing does not exist
  add:
    apps.yaml: |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: apps, namespace: flux-system}
      spec:
        path: ./apps/missing # warning: flux
        sourceRef: {kind: GitRepository, name: flux-system}
