# Each entry is one sovereign; test_rules.py explains the format.
native-and-empty:
  plane: native
both-planes:
  replace:
    infrastructure/resource-plane/kustomization.yaml: ["resources:", "resources: # error: plane\n  - ./native/"]
no-plane:
  replace:
    infrastructure/resource-plane/kustomization.yaml: ["resources:\n  - crossplane", "resources: [] # error: plane"]
plane-out-of-reach:
  replace:
    kustomization.yaml: ["resources:\n  - flux-instance.yaml\n  - infrastructure/resource-plane", "resources: [flux-instance.yaml] # error: plane"]
other-plane-by-the-back-door:
  replace:
    kustomization.yaml: ["resources:", "resources: # error: plane\n  - infrastructure/resource-plane/native"]
plane-within-the-claims:
  plane: native
  replace:
    infrastructure/kustomization.yaml: ["resources:", "resources: # error: plane\n  - resource-plane"]
claim-on-native:
  plane: native
  claims: |
    apiVersion: compose.openova.io/v1alpha1
    kind: HetznerFirewall # error: native-claim
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {name: a}}
crossplane-on-native:
  plane: native
  add:
    infrastructure/resource-plane/native/release.yaml: |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease # error: exclusivity
      metadata: {name: innocent, namespace: flux-system}
      spec: {chart: {spec: {chart: crossplane}}}
runner-on-native:
  plane: native
  add:
    infrastructure/resource-plane/native/tofu.yaml: &runner |
      apiVersion: infra.contrib.fluxcd.io/v1alpha2
      kind: Terraform
      metadata: {name: phase0, namespace: flux-system}
runner-on-the-idle-plane:
  add:
    infrastructure/resource-plane/native/tofu.yaml: *runner
runner-beside-crossplane:
  says: belongs to an OpenTofu runner, and Crossplane runs the cloud hetzner here
  claims: |
    apiVersion: infra.contrib.fluxcd.io/v1alpha2
    kind: Terraform # error: exclusivity
    metadata: {name: phase0, namespace: flux-system}
    ---
    apiVersion: infra.contrib.fluxcd.io/v1alpha2
    kind: Terraform
    metadata: {name: dns, namespace: flux-system, labels: {compose.openova.io/cloud: cloudflare}}
operators-beside-crossplanes-kinds:
  claims: |
    apiVersion: s3.aws.upbound.io/v1beta1
    kind: Bucket
    metadata: {name: a}
    ---
    apiVersion: s3.services.k8s.aws/v1alpha1
    kind: Bucket # error: exclusivity
    metadata: {name: a, namespace: default}
    ---
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: resourcegroups.azure.m.upbound.io}
    spec: {group: azure.m.upbound.io}
    ---
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition # error: exclusivity
    metadata: {name: resourcegroups.resources.azure.com}
    spec: {group: resources.azure.com}
    ---
    apiVersion: storage.cnrm.cloud.google.com/v1beta1
    kind: StorageBucket # warning: exclusivity
    metadata: {name: a, namespace: default}
aso-of-cluster-api:
  claims: |
    apiVersion: azure.upbound.io/v1beta1
    kind: ResourceGroup
    metadata: {name: a}
    ---
    apiVersion: resources.azure.com/v1api20200601
    kind: ResourceGroup
    metadata: {name: a, namespace: capz-system}
    ---
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: resourcegroups.resources.azure.com}
    spec:
      group: resources.azure.com
      conversion: {webhook: {clientConfig: {service: {namespace: capz-system}}}}
composed-resources:
  claims: |
    apiVersion: server.hetzner.crossplane.io/v1alpha1
    kind: Server # error: ownership
    metadata: {name: a}
    spec: {forProvider: {name: a}}
    ---
    apiVersion: v1
    kind: ConfigMap # error: ownership
    metadata:
      name: copied-from-the-cluster
      namespace: default
      annotations: {crossplane.io/composition-resource-name: config-map}
    ---
    # These had no claim at first, and a server's claim can name one.
    apiVersion: server.hetzner.crossplane.io/v1alpha1
    kind: PlacementGroup
    metadata: {name: spread}
    spec: {forProvider: {name: spread, type: spread}}
namespace-with-two-owners:
  cloud: local-host
  claims: |
    @LocalHostEnvironment
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {namespace: team}}
    ---
    apiVersion: v1
    kind: Namespace
    metadata: {name: team} # error: ownership
composition-of-flux-objects:
  claims: |
    apiVersion: apiextensions.crossplane.io/v1
    kind: Composition
    metadata: {name: mine}
    spec: # error: ownership
      pipeline: [{step: a, input: {resources: [{base: {apiVersion: cluster.x-k8s.io/v1beta1}}]}}]
providers:
  inputs: ["crossplaneValues: {}", "crossplaneValues: {provider: {packages: [example.net/a:v1]}} # error: provider"]
  claims: |
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: provider-kubernetes}
    spec: {package: example.net/provider-kubernetes:v1} # error: provider
    ---
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: again}
    spec: {package: example.net/provider-hetzner:v1} # error: provider
claim-beside-the-bundle:
  add:
    early.yaml: |
      apiVersion: v1
      kind: Namespace
      metadata: {name: early} # error: removal
      ---
      apiVersion: compose.openova.io/v1alpha1
      kind: HetznerFirewall # error: claim-placement
      metadata: {name: a, namespace: early}
      spec: {parameters: {name: a}}
