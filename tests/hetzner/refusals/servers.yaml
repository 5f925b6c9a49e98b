# test_refusals.py explains the format.
networks and aliases: |
  Server a: networkId: "1", additionalNetworks: [{networkId: "2"}, {networkId: "3"}],
    aliasIps: [10.0.0.2, 10.0.0.3, 10.0.0.4, 10.0.0.5, 10.0.0.6]
  Server b: networkId: "1", additionalNetworks: [{networkId: "2"}, {networkId: "3"}, {networkId: "4"}]
    # warning: limit 4 networks
  Server c: networkId: "5", aliasIps: [10.0.0.2, 10.0.0.3, 10.0.0.4, 10.0.0.5, 10.0.0.6, 10.0.0.7]
    # warning: limit 6 alias IPs
locations: |
  Server a: serverType: cax11, region: hel1
  Server b: serverType: cax11, region: ash # warning: location no ARM servers
  Volume c: region: fsn2 # warning: location did you mean fsn1?
  Volume d: id: 1, management: Own, region: new1
a firewall on a private server: |
  Server a: networkId: "1", firewallIds: ["2"], publicNet: {ipv4Enabled: false}
  Server b: networkId: "1", firewallIds: ["2"], publicNet: {ipv4Enabled: false, ipv6Enabled: false}
    # error: firewall has none
a placement group's name: |
  Object spread: apiVersion: server.hetzner.crossplane.io/v1alpha1, kind: PlacementGroup, id: 7,
    spec: {forProvider: {name: spread, type: spread}}
  Server a# x5: placementGroupName: spread
  Server b: placementGroupName: spred # warning: reference did you mean spread?
  Server c: placementGroupName: ""
  Server d# x5: placementGroupId: "7"
  Server e: placementGroupId: "7" # warning: limit 11 servers
a full placement group is blamed on the newcomer: |
  Server new: placementGroupId: "7" # warning: limit 11 servers
  Server old# x10: id: #, placementGroupId: "7"
  Server other# x10: placementGroupId: "8"
snapshots: |
  Server arm: serverType: cax11
  Snapshot a: name: same, serverId: null, serverRef: {name: arm}
  Snapshot b: name: same
  Server fits: serverType: cax21, image: null, imageRef: {name: a}
  ServerPool x86: image: null, imageRef: {name: a} # error: image between ARM and x86
volumes: |
  Server a: region: fsn1
  Volume a# x16: serverRef: {name: a}
  Volume b: serverRef: {name: a} # warning: limit 17 volumes
names: |
  Volume a: name: Data_1.a-b
  Volume b: name: my data # error: name a volume's name
  Volume c: name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffff12345 # error: name 64
  Server d: name: aaaaaaaaaabbbbbbbbbbcccccccccc.dddddddddeeeeeeeeeeffffffffff1234 # warning: name 63
keys: |
  SSHKey a: publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++U a
  SSHKey b: publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++U b
    # error: ssh-key also claimed by HetznerSSHKey infrastructure/a
  SSHKey c: publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++U,
    project: other
  SSHKey d: publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSo
    # warning: ssh-key cut short
  SSHKey e: publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++
    # warning: ssh-key cut short
  SSHKey f: publicKey: ssh-rsa AAAAC3NzaC1lZDI1NTE5AAAAILtEAtlhAVXJaUX6Mhf8acEsx9FfQ/gMivueejSoS++V
    # warning: ssh-key altered
another project: |
  Firewall wall: project: other
  Server a: project: other, firewallRefs: [{name: wall}]
  Server b: firewallRefs: [{name: wall}] # warning: project has the ProviderConfig other
a long ProviderConfig, simulated: |
  Firewall a: project: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffff123
  Firewall b: project: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffff1234
    # error: provider-config 63
firewalls by label: |
  Firewall all: labelSelectors: [tier]
  Firewall elsewhere: labelSelectors: [tier], project: other
  Server a: labels: {tier: web}, firewallIds: ["1", "2", "3", "4"]
  Server b: labels: {tier: web}, firewallIds: ["1", "2", "3", "4", "5"] # warning: limit 6 firewalls
  Server c: labels: {tier: web}, firewallRefs: [{name: all}] # warning: firewall by label
  Firewall late: labelSelectors: [old] # warning: limit infrastructure/d would have 6
  Server d: id: 1, labels: {old: ""}, firewallIds: ["1", "2", "3", "4", "5"]
a placement group's claim: |
  PlacementGroup spread: id: 7
  Server a# x10: placementGroupRef: {name: spread}
  Server b: placementGroupId: "7" # warning: limit infrastructure/spread would have 11
  Server c: placementGroupName: spread # warning: reference write placementGroupRef
primary IPs: |
  Server a: publicNet: {ipv4Id: "1", ipv6Id: "2"}
  Server b: publicNet: {ipv4Id: "1"} # error: duplicate-address primary IP 1
  Server c: publicNet: {ipv4Id: "3", ipv6Id: "3"} # error: duplicate-address primary IP 3
floating IPs: |
  Server six: region: hel1, publicNet: {ipv4Enabled: false}
  FloatingIP a: type: ipv6, serverRef: {name: six}
  FloatingIP b: serverRef: {name: six} # warning: address needs a public ipv4
  FloatingIP c: type: ipv6, region: ash, serverRef: {name: six} # warning: zone use hel1
  FloatingIP d# x20: serverId: "1"
  FloatingIP e: serverId: "1" # warning: limit 21 floating IPs
