cloud:
  name: hetzner
  default: true
  aliases: [hcloud]

providers:
  provider-hetzner:
    package: ghcr.io/miaits/provider-hetzner:v0.2.0
    activate: ["*.hetzner.crossplane.io"]

values:
  enabled: true
  providerConfig:
    # Set to false to bring your own ProviderConfig default-hcloud.
    create: true
    # The key holds JSON, {"token": "..."}, not the bare token.
    secretRef:
      namespace: crossplane-system
      name: hcloud-credentials
      key: credentials

valuesSchema:
  properties:
    providerConfig:
      type: object
      additionalProperties: false
      properties:
        create: {type: boolean}
        secretRef: {$ref: "#/definitions/secretRef"}

# Helm then stores the helpers that all its scripts have only once.
packHelper: hetzner

# Each kind counts its IDs by itself, across all projects.
externalNames: fleet
nameField: spec.parameters.name
idFields:
  HetznerCertificate: certificateId
  HetznerFirewall: firewallId
  HetznerFloatingIP: floatingIpId
  HetznerLoadBalancer: loadBalancerId
  HetznerNetwork: networkId
  HetznerPlacementGroup: placementGroupId
  HetznerServer: serverId
  HetznerSnapshot: snapshotId
  HetznerSSHKey: sshKeyId
  HetznerVolume: volumeId

removalsHeldBy:
  HetznerServerPool: spec.parameters.deleteProtection

uniqueKeys:
  # One ProviderConfig stands for one project. Snapshots may share a name.
  - rule: duplicate-name
    exceptKinds: [HetznerSnapshot]
    field: spec.parameters.name
    what: the {kind} name {spec.parameters.name} in the project of {spec.providerConfigRef.name}
    fix: choose another name
    fixIfAdopted: if both exist, give one its own providerConfigRef
