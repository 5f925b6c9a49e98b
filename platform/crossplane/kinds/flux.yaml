# The kinds of Flux 2.8 and Flux Operator that the bundle and a sovereign's files hold, with all
# their fields. What we do not set ourselves is known only by its name and type.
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
  spec.inputStrategy: any
  spec.inputs[]: any
  spec.inputsFrom[].selector: any
  spec.resources[]: any
  spec.resourcesTemplate: string
---
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSetInputProvider
scope: Namespaced
fields:
  spec.type: {type: string, required: true}
  spec.defaultValues: any
  spec.certSecretRef: any
  spec.filter: any
  spec.insecure: boolean
  spec.schedule[]: any
  spec.secretRef: any
  spec.selectors[]: any
  spec.serviceAccountName: string
  spec.skip: any
  spec.url: string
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
  spec.accessFrom: any
  spec.insecure: boolean
  spec.passCredentials: boolean
  spec.provider: string
  spec.suspend: boolean
  spec.timeout: string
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
  spec.ignore: string
  spec.provider: string
  spec.proxySecretRef: any
  spec.ref.digest: string
  spec.ref.semverFilter: string
  spec.ref.tag: string
  spec.secretRef: any
  spec.suspend: boolean
  spec.timeout: string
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
  spec.chart.metadata: any
  spec.chart.spec.ignoreMissingValuesFiles: boolean
  spec.chart.spec.interval: string
  spec.chart.spec.reconcileStrategy: string
  spec.chart.spec.sourceRef.apiVersion: string
  spec.chart.spec.sourceRef.namespace: string
  spec.chart.spec.valuesFiles[]: string
  spec.chart.spec.verify: any
  spec.chartRef.apiVersion: string
  spec.chartRef.namespace: string
  spec.commonMetadata: any
  spec.dependsOn[].namespace: string
  spec.dependsOn[].readyExpr: string
  spec.driftDetection.ignore[]: any
  spec.healthCheckExprs[].failed: string
  spec.healthCheckExprs[].inProgress: string
  spec.install.crds: string
  spec.install.createNamespace: boolean
  spec.install.disableHooks: boolean
  spec.install.disableOpenAPIValidation: boolean
  spec.install.disableSchemaValidation: boolean
  spec.install.disableTakeOwnership: boolean
  spec.install.disableWait: boolean
  spec.install.disableWaitForJobs: boolean
  spec.install.remediation: any
  spec.install.replace: boolean
  spec.install.serverSideApply: boolean
  spec.install.skipCRDs: boolean
  spec.install.timeout: string
  spec.kubeConfig: any
  spec.maxHistory: integer
  spec.persistentClient: boolean
  spec.postRenderers[]: any
  spec.rollback: any
  spec.suspend: boolean
  spec.test: any
  spec.uninstall.deletionPropagation: string
  spec.uninstall.disableHooks: boolean
  spec.uninstall.keepHistory: boolean
  spec.uninstall.timeout: string
  spec.upgrade.cleanupOnFail: boolean
  spec.upgrade.crds: string
  spec.upgrade.disableHooks: boolean
  spec.upgrade.disableOpenAPIValidation: boolean
  spec.upgrade.disableSchemaValidation: boolean
  spec.upgrade.disableTakeOwnership: boolean
  spec.upgrade.disableWait: boolean
  spec.upgrade.disableWaitForJobs: boolean
  spec.upgrade.force: boolean
  spec.upgrade.preserveValues: boolean
  spec.upgrade.remediation: any
  spec.upgrade.serverSideApply: string
  spec.upgrade.timeout: string
  spec.valuesFrom[].optional: boolean
  spec.valuesFrom[].targetPath: string
  spec.valuesFrom[].valuesKey: string
  spec.waitStrategy: any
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
  spec.commonMetadata: any
  spec.components[]: string
  spec.dependsOn[]: any
  spec.force: boolean
  spec.healthChecks[]: any
  spec.ignoreMissingComponents: boolean
  spec.images[]: any
  spec.kubeConfig: any
  spec.namePrefix: string
  spec.nameSuffix: string
  spec.patches[].target.annotationSelector: string
  spec.patches[].target.group: string
  spec.patches[].target.labelSelector: string
  spec.patches[].target.name: string
  spec.patches[].target.namespace: string
  spec.postBuild: any
  spec.sourceRef.apiVersion: string
  spec.suspend: boolean
  spec.targetNamespace: string
