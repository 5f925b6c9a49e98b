# test_refusals.py explains the format.
reserved addresses: |
  Network net: subnetIpRange: 10.0.0.0/24, subnets: [{ipRange: 10.0.1.0/24}]
  Server a: networkRef: {name: net}, privateIp: 10.0.0.2, aliasIps: [10.0.0.254, 10.0.1.1]
  Server b: networkRef: {name: net}, privateIp: 10.0.0.1 # error: address a gateway
  Server c: networkRef: {name: net}, privateIp: 10.0.1.0 # error: address an end of 10.0.1.0/24
  Server d: networkRef: {name: net}, aliasIps: [10.0.0.255] # error: address an end
  LoadBalancer e: networkRef: {name: net}, privateIp: 10.0.1.255 # error: address an end
  Network high: ipRange: 172.31.0.0/16, subnetIpRange: 172.31.1.0/24
  Server f: networkRef: {name: high}, privateIp: 172.31.1.1 # error: address a gateway
what is adopted is doubted, and what is observed is not: |
  Network net: subnetIpRange: 10.0.0.0/24
  Server a: id: 1, networkRef: {name: net}, privateIp: 10.0.0.0
  Server b: id: 2, management: Own, networkRef: {name: net}, privateIp: 10.0.0.1
    # warning: address reserves
no subnet: |
  Network bare: subnets: [{ipRange: 10.0.0.0/24, type: vswitch, vswitchId: "1"}]
  Server a: networkRef: {name: bare} # error: address has no cloud subnet
  Network found: id: 7
  Server b: networkId: "7"
a full subnet: |
  Network roomy: subnetIpRange: 10.0.0.0/29
  Server a# x5: networkRef: {name: roomy}
  Network full: subnetIpRange: 10.0.0.0/29
  Server b# x4: networkRef: {name: full}
  Server c: networkRef: {name: full}, aliasIps: [10.0.0.6] # error: address room for 5 addresses, and needs 6
a full network: |
  Server a# x100: networkId: "7"
  LoadBalancer b: networkId: "7" # warning: limit would have 101
overlapping networks: |
  Network one: subnetIpRange: 10.0.0.0/24
  Network within: ipRange: 10.0.8.0/24, subnetIpRange: 10.0.8.0/24
  Network apart: ipRange: 10.1.0.0/16, subnetIpRange: 10.1.0.0/24
  Server a: networkRef: {name: one}, additionalNetworks: [{networkRef: {name: apart}}]
  Server b: networkRef: {name: one}, additionalNetworks: [{networkRef: {name: within}}]
    # error: address overlap
vswitches: |
  Network a: subnets: [{ipRange: 10.0.0.0/24, type: vswitch, vswitchId: "1"}]
  Network b: subnets: [{ipRange: 10.0.0.0/24, type: vswitch, vswitchId: "1"}]
    # error: duplicate-id vSwitch 1
  Network c: subnets: [{ipRange: 10.0.0.0/24, type: vswitch, vswitchId: "2"},
    {ipRange: 10.0.1.0/24, type: vswitch, vswitchId: "3"}] # warning: limit 2 vSwitch subnets
  Network d: networkZone: us-east, subnets: [{ipRange: 10.0.0.0/24, type: vswitch, vswitchId: "4"}]
    # warning: zone only in eu-central
routes: |
  Network a: subnetIpRange: 10.0.1.0/24, routes: [{destination: 0.0.0.0/0, gateway: 10.0.1.1},
    {destination: 10.0.2.0/24, gateway: 10.0.1.2}]
  Network b: subnetIpRange: 10.0.1.0/24, routes: [{destination: 10.0.0.0/20, gateway: 10.0.1.2}]
    # error: route overlaps the subnet 10.0.1.0/24
  Network c: routes: [{destination: 10.9.0.0/16, gateway: 10.0.1.2}, {destination: 10.9.1.0/24, gateway: 10.0.1.2}]
    # error: route overlaps the route to 10.9.0.0/16
  Network d: routes: [{destination: 172.16.0.0/12, gateway: 10.0.1.2}] # error: route 172.31.1.1
  Network e: routes: [{destination: 0.0.0.0/0, gateway: 10.0.0.1}] # error: route own gateway
  Network f: subnets: [{ipRange: 10.0.1.0/24, type: vswitch, vswitchId: "1"}],
    routes: [{destination: 0.0.0.0/0, gateway: 10.0.1.2}] # error: route behind a vSwitch
a server as the gateway: |
  Server nat: networkRef: {name: a}, additionalNetworks: [{networkRef: {name: b}}]
  Network a: subnetIpRange: 10.0.0.0/24, routes: [{destination: 0.0.0.0/0, gatewayServerRef: {name: nat}}]
  Network b: ipRange: 10.1.0.0/16, subnetIpRange: 10.1.0.0/24,
    routes: [{destination: 0.0.0.0/0, gatewayServerRef: {name: nat}}] # error: route the first network
