# test_refusals.py explains the format.
server targets: |
  Network net: subnetIpRange: 10.0.0.0/24
  Network other: subnetIpRange: 10.0.0.0/24
  Server private: networkRef: {name: net}, publicNet: {ipv4Enabled: false}, role: worker
  Server public: region: nbg1
  Server adopted: id: 5
  Server far: region: ash
  LoadBalancer a: networkRef: {name: net}, targetServerRefs: [{name: private}, {name: adopted}]
  LoadBalancer b: targetServerRefs: [{name: public}, {name: private}] # error: target no public IPv4
  LoadBalancer c: networkRef: {name: net}, targetServerRefs: [{name: public}] # error: target not in the
  LoadBalancer d: networkRef: {name: other}, targetServerRefs: [{name: private}] # error: target not in the
  LoadBalancer e: networkRef: {name: net}, targetServerRefs: [{name: public}], usePrivateIp: false
  LoadBalancer f: networkId: "9", targetServerRefs: [{name: private}]
  LoadBalancer g: targetLabelSelectors: [catalyst.openova.io/role=worker] # warning: target no public IPv4
  LoadBalancer h: targetServerRefs: [{name: far}] # warning: zone outside eu-central
  LoadBalancer i: id: 6, management: Own, targetServerRefs: [{name: private}]
no public interface: |
  LoadBalancer a: networkId: "1", publicInterface: false, targetServerIds: ["2"]
  LoadBalancer b: networkId: "1", publicInterface: false, targetServerIds: ["2"], usePrivateIp: false
    # error: target need private addresses
  LoadBalancer c: networkId: "1", publicInterface: false, targetIps: ["2001:db8::1"] # error: target is public
address targets: |
  Network net: subnetIpRange: 10.0.0.0/24, subnets: [{ipRange: 10.0.1.0/24, type: vswitch, vswitchId: "1"}]
  LoadBalancer a: networkRef: {name: net}, targetIps: [10.0.1.2, 192.0.2.1]
  LoadBalancer b: networkRef: {name: net}, targetIps: [10.0.0.2] # error: target in a cloud subnet
  LoadBalancer c: networkRef: {name: net}, targetIps: [10.0.2.2] # error: target in no vSwitch subnet
  LoadBalancer d: targetIps: [10.0.1.2] # error: target in no network
  LoadBalancer e: networkId: "9", targetIps: [10.0.2.2]
selectors: |
  LoadBalancer a: targetLabelSelectors: ["a=b,,c"] # warning: selector no label selector
  LoadBalancer b: targetLabelSelectors: [a in b] # warning: selector no label selector
services: |
  LoadBalancer a: services: [{protocol: https, listenPort: 443, destinationPort: 80}]
    # warning: service needs a certificate
  LoadBalancer b: id: 1, management: Own,
    services: [{protocol: https, listenPort: 443, destinationPort: 80, healthCheck: {interval: 5}}]
  LoadBalancer c: services: [{protocol: tcp, listenPort: 1, destinationPort: 1, healthCheck: {interval: 10}}]
  LoadBalancer d: services: [{protocol: tcp, listenPort: 1, destinationPort: 1, healthCheck: {interval: 5}}]
    # warning: service timeout of 10 seconds
  LoadBalancer e: services: [
    &https {protocol: https, listenPort: 443, destinationPort: 80, http: {certificateIds: ["1"], redirectHttp: true}},
    {<<: *https, listenPort: 8443}] # warning: service redirects port 80 already
limits of a type: |
  Server web# x25: labels: {tier: web}
  LoadBalancer a: targetLabelSelectors: [tier, tier=web], targetServerRefs: [{name: web1}]
  LoadBalancer b: targetLabelSelectors: [tier], targetIps: [192.0.2.1] # warning: limit has 26; use lb21
  LoadBalancer c: type: lb21, targetLabelSelectors: [tier], targetServerIds: ["1"]
  LoadBalancer d: services: [&tcp {protocol: tcp, listenPort: 1, destinationPort: 1}, {<<: *tcp, listenPort: 2},
    {<<: *tcp, listenPort: 3}, {<<: *tcp, listenPort: 4}, {<<: *tcp, listenPort: 5}, {<<: *tcp, listenPort: 6}]
    # warning: limit takes 5 services
  LoadBalancer e: services: [{protocol: https, listenPort: 443, destinationPort: 80,
    http: {certificateIds: ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"]}}]
    # warning: limit takes 10 certificates
certificates: |
  Certificate a: domainNames: [example.net, "*.example.net", a.b.example.net]
  Certificate b: domainNames: [www.example.net, "*.example.net"] # warning: name which covers it
  LoadBalancer c: type: lb41,
    services: [{protocol: https, listenPort: 443, destinationPort: 80, http: {certificateRefs: [{name: a}]}}]
  LoadBalancer d: project: other,
    services: [{protocol: https, listenPort: 443, destinationPort: 80, http: {certificateRefs: [{name: a}]}}]
    # warning: project HetznerCertificate infrastructure/a
