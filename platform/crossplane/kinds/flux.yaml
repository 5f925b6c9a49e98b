# The fields that the bundle and a sovereign's files set on the kinds of Flux and Flux Operator,
# and the ones that a sovereign is likely to add.
apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
scope: Namespaced
fields:
  spec.distribution: {type: object, required: true}
  spec.distribution.version: {type: string, required: true}
  spec.distribution.registry: {type: string, required: true}
  spec.distribution.variant: string
  spec.distribution.imagePullSecret: string
  spec.distribution.artifact: string
  spec.distribution.artifactPullSecret: string
  spec.sync.kind: {type: string, required: true, enum: [OCIRepository, GitRepository, Bucket]}
  spec.sync.url: {type: string, required: true}
  spec.sync.ref: {type: string, required: true}
  spec.sync.path: {type: string, required: true}
  spec.sync.name: string
  spec.sync.interval: string
  spec.sync.provider: string
  spec.sync.pullSecret: string
  spec.components[]: string
  spec.cluster: any
  spec.commonMetadata: any
  spec.kustomize: any
  spec.sharding: any
  spec.storage: any
  spec.migrateResources: boolean
  spec.wait: boolean
---
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
scope: Namespaced
fields:
  spec.inputsFrom[].apiVersion: string
  spec.inputsFrom[].kind: string
  spec.inputsFrom[].name: string
  spec.steps[].name: {type: string, required: true}
  spec.steps[].timeout: string
  spec.steps[].resources[]: any
  spec.steps[].resourcesTemplate: string
  spec.dependsOn[]: any
  spec.commonMetadata: any
  spec.serviceAccountName: string
  spec.wait: boolean
---
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSetInputProvider
scope: Namespaced
fields:
  spec.type: {type: string, required: true}
  spec.defaultValues: any
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
scope: Namespaced
fields:
  spec.url: {type: string, required: true}
  spec.interval: string
  spec.type: {type: string, enum: [default, oci]}
  spec.secretRef.name: {type: string, required: true}
  spec.certSecretRef.name: {type: string, required: true}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
scope: Namespaced
fields:
  spec.url: {type: string, required: true}
  spec.interval: {type: string, required: true}
  spec.ref.semver: string
  spec.layerSelector.mediaType: string
  spec.layerSelector.operation: {type: string, enum: [extract, copy]}
  spec.serviceAccountName: string
  spec.insecure: boolean
  spec.certSecretRef.name: {type: string, required: true}
  spec.verify.provider: {type: string, enum: [cosign, notation]}
  spec.verify.secretRef.name: {type: string, required: true}
  spec.verify.matchOIDCIdentity[].issuer: {type: string, required: true}
  spec.verify.matchOIDCIdentity[].subject: {type: string, required: true}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
scope: Namespaced
fields:
  spec.interval: {type: string, required: true}
  spec.timeout: string
  spec.serviceAccountName: string
  spec.releaseName: string
  spec.targetNamespace: string
  spec.storageNamespace: string
  spec.chart.spec.chart: {type: string, required: true}
  spec.chart.spec.version: string
  spec.chart.spec.sourceRef: {type: object, required: true}
  spec.chart.spec.sourceRef.kind: {type: string, required: true}
  spec.chart.spec.sourceRef.name: {type: string, required: true}
  spec.chartRef.kind: {type: string, required: true}
  spec.chartRef.name: {type: string, required: true}
  spec.dependsOn[].name: {type: string, required: true}
  spec.install.strategy.name: {type: string, required: true}
  spec.install.strategy.retryInterval: string
  spec.upgrade.strategy.name: {type: string, required: true}
  spec.upgrade.strategy.retryInterval: string
  spec.uninstall.disableWait: boolean
  spec.driftDetection.mode: {type: string, enum: [enabled, warn, disabled]}
  spec.healthCheckExprs[].apiVersion: {type: string, required: true}
  spec.healthCheckExprs[].kind: {type: string, required: true}
  spec.healthCheckExprs[].current: {type: string, required: true}
  spec.valuesFrom[].kind: {type: string, required: true, enum: [Secret, ConfigMap]}
  spec.valuesFrom[].name: {type: string, required: true}
  spec.values: any
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
scope: Namespaced
fields:
  spec.interval: {type: string, required: true}
  spec.retryInterval: string
  spec.timeout: string
  spec.serviceAccountName: string
  spec.sourceRef: {type: object, required: true}
  spec.sourceRef.kind: {type: string, required: true}
  spec.sourceRef.name: {type: string, required: true}
  spec.sourceRef.namespace: string
  spec.path: string
  spec.decryption.provider: {type: string, required: true, enum: [sops]}
  spec.decryption.secretRef.name: {type: string, required: true}
  spec.decryption.serviceAccountName: string
  spec.prune: {type: boolean, required: true}
  spec.deletionPolicy: {type: string, enum: [MirrorPrune, Delete, WaitForTermination, Orphan]}
  spec.patches[].patch: {type: string, required: true}
  spec.patches[].target.version: string
  spec.patches[].target.kind: string
  spec.wait: boolean
  spec.healthCheckExprs[].apiVersion: {type: string, required: true}
  spec.healthCheckExprs[].kind: {type: string, required: true}
  spec.healthCheckExprs[].current: {type: string, required: true}
  spec.healthCheckExprs[].inProgress: string
  spec.healthCheckExprs[].failed: string
