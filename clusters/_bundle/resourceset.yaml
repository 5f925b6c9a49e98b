# Takes a sovereign from empty to Ready. All sovereigns share this file, and `bp init --update`
# replaces it: what differs between them belongs in each one's inputs.yaml.
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata:
  name: bp-crossplane
  namespace: flux-system
  annotations:
    compose.openova.io/bundle-revision: "2"
spec:
  # By name, so that a missing provider stalls. A selector that matched nothing would prune.
  inputsFrom:
    - apiVersion: fluxcd.controlplane.io/v1
      kind: ResourceSetInputProvider
      name: sovereign
  # A provider that was just created has exported no inputs yet, which would prune too.
  dependsOn:
    - apiVersion: fluxcd.controlplane.io/v1
      kind: ResourceSetInputProvider
      name: sovereign
      namespace: flux-system
      ready: true
  wait: true
  steps:
    - name: crossplane
      timeout: 15m
      resourcesTemplate: |
        apiVersion: v1
        kind: Namespace
        metadata:
          name: crossplane-system
          annotations:
            # It holds the providers and the customer's Secrets.
            fluxcd.controlplane.io/prune: disabled
        ---
        apiVersion: source.toolkit.fluxcd.io/v1
        kind: HelmRepository
        metadata:
          name: crossplane
          namespace: flux-system
        spec:
          interval: 12h
          << get inputs "crossplaneRepository" | default (dict "url" "https://charts.crossplane.io/stable") | toYaml | trimSuffix "\n" | trimPrefix "{}" | nindent 2 >>
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: crossplane-values
          namespace: flux-system
        data:
          values.yaml: |
            # Crossplane slows a composite down after 100 events, which a new load balancer exceeds.
            args: [--circuit-breaker-burst=1000]
            # The packages outlive an uninstall, so the CA that signed their certificates must too.
            secrets:
              customAnnotations:
                helm.sh/resource-policy: keep
        ---
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata:
          name: crossplane
          namespace: flux-system
        spec:
          interval: 30m
          timeout: 10m
          # Under multi-tenant lockdown, an object that names no account has no rights.
          serviceAccountName: helm-controller
          releaseName: crossplane
          targetNamespace: crossplane-system
          storageNamespace: crossplane-system
          chart:
            spec:
              chart: crossplane
              version: 2.3.4
              sourceRef: {kind: HelmRepository, name: crossplane}
          # Flux's other way to retry uninstalls the release between attempts.
          install:
            strategy: {name: RetryOnFailure, retryInterval: 1m}
          upgrade:
            strategy: {name: RetryOnFailure, retryInterval: 1m}
          # Role aggregation can put back one of its ClusterRoles, which Helm would wait for.
          uninstall: {disableWait: true}
          valuesFrom: [{kind: ConfigMap, name: crossplane-values}]
          values: << inputs.crossplaneValues | toJson >>

    - name: apis
      timeout: 15m
      resourcesTemplate: |
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: bp-crossplane-registry
          namespace: flux-system
        imagePullSecrets: << inputs.pullSecrets | toJson >>
        ---
        apiVersion: source.toolkit.fluxcd.io/v1
        kind: OCIRepository
        metadata:
          name: bp-crossplane
          namespace: flux-system
        spec:
          interval: 10m
          url: << inputs.registry | printf "%s/bp-crossplane" | quote >>
          ref:
            semver: << inputs.version | quote >>
          layerSelector:
            mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip
            operation: copy
          serviceAccountName: bp-crossplane-registry
          << get inputs "registryTLS" | default dict | toYaml | trimSuffix "\n" | trimPrefix "{}" | nindent 2 >>
          verify:
            provider: cosign
            << inputs.signer | toYaml | trimSuffix "\n" | trimPrefix "{}" | nindent 4 >>
        ---
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata:
          name: bp-crossplane-apis
          namespace: flux-system
        spec:
          interval: 30m
          timeout: 10m
          serviceAccountName: helm-controller
          releaseName: bp-crossplane-apis
          targetNamespace: crossplane-system
          storageNamespace: crossplane-system
          chartRef: {kind: OCIRepository, name: bp-crossplane}
          dependsOn: [{name: crossplane}]
          install:
            strategy: {name: RetryOnFailure, retryInterval: 1m}
          upgrade:
            strategy: {name: RetryOnFailure, retryInterval: 1m}
          driftDetection: {mode: enabled}
          # These kinds have no Ready condition, so Flux would otherwise pass them at once.
          healthCheckExprs:
            - apiVersion: pkg.crossplane.io/v1
              kind: Provider
              current: &healthy >-
                ['Installed', 'Healthy'].all(t, status.conditions.exists(c,
                c.type == t && c.status == 'True'
                && (!has(c.observedGeneration) || c.observedGeneration == metadata.generation)))
            - apiVersion: pkg.crossplane.io/v1
              kind: Function
              current: *healthy
            - apiVersion: apiextensions.crossplane.io/v1
              kind: CompositeResourceDefinition
              current: >-
                (has(spec.claimNames) ? ['Established', 'Offered'] : ['Established']).all(t,
                status.conditions.exists(c, c.type == t && c.status == 'True'
                && (!has(c.observedGeneration) || c.observedGeneration == metadata.generation)))
          values:
            << inputs.values | toYaml | trimSuffix "\n" | trimPrefix "{}" | nindent 4 >>
            stage: apis
            cluster:
              name: << inputs.name | quote >>

    - name: configs
      timeout: 10m
      resourcesTemplate: |
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata:
          name: bp-crossplane-configs
          namespace: flux-system
        spec:
          interval: 30m
          timeout: 5m
          serviceAccountName: helm-controller
          releaseName: bp-crossplane-configs
          targetNamespace: crossplane-system
          storageNamespace: crossplane-system
          chartRef: {kind: OCIRepository, name: bp-crossplane}
          dependsOn: [{name: bp-crossplane-apis}]
          install:
            strategy: {name: RetryOnFailure, retryInterval: 1m}
          upgrade:
            strategy: {name: RetryOnFailure, retryInterval: 1m}
          driftDetection: {mode: enabled}
          values:
            << inputs.values | toYaml | trimSuffix "\n" | trimPrefix "{}" | nindent 4 >>
            stage: configs
            cluster:
              name: << inputs.name | quote >>

    - name: claims
      timeout: 20m
      resourcesTemplate: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata:
          name: bp-crossplane-claims
          namespace: flux-system
        spec:
          interval: 10m
          retryInterval: 1m
          timeout: 10m
          serviceAccountName: kustomize-controller
          sourceRef: << inputs.source | toJson >>
          path: << inputs.path | quote >>
          decryption: << inputs.decryption | toJson >>
          # Without variables, Flux substitutes nothing.
          postBuild: << get inputs "postBuild" | default dict | toJson >>
          # A claim that leaves Git is deleted, but removing this object leaves them all.
          prune: true
          deletionPolicy: Orphan
          # Deleting a namespace would delete every claim in it.
          patches:
            - target: {version: v1, kind: Namespace}
              patch: |
                apiVersion: v1
                kind: Namespace
                metadata:
                  name: every
                  annotations:
                    kustomize.toolkit.fluxcd.io/prune: disabled
          wait: true
          # Flux would otherwise pass a claim that has no status yet, or an outdated one.
          healthCheckExprs:
            # Written by `bp init --update`: one for each API of the blueprint.
            - apiVersion: compose.openova.io/v1alpha1
              kind: AWSBucket
              current: &ready >-
                ['Synced', 'Ready'].all(t, status.conditions.exists(c, c.type == t))
                && status.conditions.filter(c, c.type in ['Synced', 'Ready', 'Fulfilled']).all(c,
                c.status == 'True'
                && (!has(c.observedGeneration) || c.observedGeneration == metadata.generation)
                && (!has(c.message) || !c.message.contains('[claim generation ')
                || c.message.endsWith('[claim generation ' + string(metadata.generation) + ']')))
            - {apiVersion: compose.openova.io/v1alpha1, kind: AWSDatabase, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: AWSReaderRole, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: AzureBucket, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: AzureDatabase, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: AzureResourceGroup, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: BusbarConfig, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: BusbarGroup, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: BusbarHook, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: BusbarVirtualKey, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: DynadotPoolAllocation, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: GCPBucket, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: GCPDatabase, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: GCPReader, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerCertificate, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerFirewall, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerFloatingIP, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerLoadBalancer, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerNetwork, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerPlacementGroup, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerSSHKey, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerServer, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerServerPool, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerSnapshot, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: HetznerVolume, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: LocalHostEnvironment, current: *ready}
            - {apiVersion: compose.openova.io/v1alpha1, kind: SecretDelivery, current: *ready}
            - {apiVersion: syn.tools/v1, kind: CompositeValkeyInstance, current: *ready}
            << inputs.healthChecks | toYaml | trimSuffix "\n" | trimPrefix "[]" | nindent 4 >>
