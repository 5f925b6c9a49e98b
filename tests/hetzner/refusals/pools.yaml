# test_refusals.py explains the format.
members are servers, simulated: |
  Network net: subnetIpRange: 10.0.0.0/29
  ServerPool far: regions: [fsn1, ash], networkRef: {name: net} # error: zone ash is outside
  ServerPool walled: networkRef: {name: net}, firewallIds: ["1"],
    publicNet: {ipv4Enabled: false, ipv6Enabled: false} # error: firewall has none
  ServerPool late: networkRef: {name: net} # error: address room for 5 addresses, and needs 6
a member's name, simulated: |
  Server web-2: region: fsn1
  ServerPool web: count: 2 # error: duplicate-name web-2
members are targets: |
  ServerPool web: count: 26, retiredMembers: [web-1]
  ServerPool private: networkId: "1", publicNet: {ipv4Enabled: false}
  LoadBalancer a: targetPoolRefs: [{name: web}] # warning: limit this has 26
  LoadBalancer b: targetPoolRefs: [{name: private}], networkId: "1"
  LoadBalancer c: targetPoolRefs: [{name: private}] # warning: target no public IPv4
  LoadBalancer d: targetPoolRefs: [{name: private}], networkId: "2" # warning: target not in the
adopted members and groups: |
  ServerPool web: count: 11, management: Own, adoptedMembers: [{name: web-11, id: "5", region: hel1}],
    adoptedPlacementGroups: [{name: web-1, id: "7"}]
  Volume a: serverId: "5" # error: zone use hel1
  Server b: placementGroupId: "7" # warning: limit 11 servers
