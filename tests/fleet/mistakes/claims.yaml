# Each entry is one sovereign; test_rules.py explains the format.
id-twice:
  says: HetznerFirewall ID 101 is also claimed by HetznerFirewall infrastructure/a at
  claims: |
    @HetznerFirewall
    metadata: {name: a, namespace: infrastructure, annotations: {crossplane.io/external-name: "101"}}
    spec: {parameters: {name: a}}
    ---
    @HetznerFirewall
    metadata:
      name: b
      namespace: default
      annotations:
        crossplane.io/external-name: "101" # error: duplicate-id
    spec: {parameters: {name: b}}
id-across-1-first:
  claims: |
    @HetznerFirewall
    metadata: {name: a, namespace: infrastructure, annotations: {crossplane.io/external-name: "102"}}
    spec: {parameters: {name: a}}
    ---
    # Each type of resource has IDs and names of its own.
    @HetznerNetwork
    metadata: {name: a, namespace: infrastructure, annotations: {crossplane.io/external-name: "102"}}
    spec: {parameters: {name: a, ipRange: 10.0.0.0/16}}
id-across-2-second:
  says: clusters/id-across-1-first/infrastructure/claims.yaml:3
  claims: |
    @HetznerFirewall
    metadata:
      name: a
      namespace: infrastructure
      annotations:
        crossplane.io/external-name: "102" # error: duplicate-id
    spec: {parameters: {name: a}}
name-twice:
  claims: |
    @HetznerFirewall
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {name: web}}
    ---
    @HetznerFirewall
    metadata: {name: other-project, namespace: infrastructure}
    spec: {providerConfigRef: {name: other}, parameters: {name: web}}
    ---
    @HetznerFirewall
    metadata: {name: b, namespace: infrastructure}
    spec:
      parameters:
        name: web # error: duplicate-name
claim-twice:
  claims: |
    @HetznerFirewall
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {name: a}}
    ---
    @HetznerFirewall
    metadata: {name: a, namespace: infrastructure} # error: duplicate
    spec: {parameters: {name: b}}
addresses:
  says: 10.0.2.5 is outside the subnets of HetznerNetwork infrastructure/net; choose one within 10.0.1.0/24
  claims: |
    @HetznerNetwork
    metadata: {name: net, namespace: infrastructure, annotations: {crossplane.io/external-name: "103"}}
    spec: {parameters: {name: net, ipRange: 10.0.0.0/16, networkZone: eu-central, subnetIpRange: 10.0.1.0/24}}
    ---
    @HetznerServer
    metadata: {name: a, namespace: infrastructure}
    spec:
      parameters:
        {name: a, serverType: cx33, image: debian-13, region: fsn1, networkRef: {name: net},
         privateIp: 10.0.1.2,
         aliasIps: [10.0.2.5]} # error: address
    ---
    @HetznerLoadBalancer
    metadata: {name: lb, namespace: infrastructure}
    spec:
      parameters:
        {name: lb, type: lb11, region: hel1, networkId: "103",
         privateIp: 10.0.1.2} # error: duplicate-address
what-exists-is-only-doubted:
  claims: |
    @HetznerNetwork
    metadata: {name: net, namespace: infrastructure, annotations: {crossplane.io/external-name: "104"}}
    spec: {parameters: {name: net, ipRange: 10.0.0.0/16, networkZone: eu-central, subnetIpRange: 10.0.1.0/24}}
    ---
    @HetznerNetwork
    metadata: {name: other, namespace: infrastructure, annotations: {crossplane.io/external-name: "105"}}
    spec: {parameters: {name: net, ipRange: 10.0.0.0/16}} # warning: duplicate-name
    ---
    @HetznerServer
    metadata: {name: a, namespace: infrastructure, annotations: {crossplane.io/external-name: "106"}}
    spec:
      parameters:
        {name: a, serverType: cx33, image: debian-13, region: fsn1, networkRef: {name: net},
         privateIp: 10.0.2.2, # warning: address
         aliasIps: [10.9.0.2]} # error: address
zones:
  says: ash is outside eu-central, the zone of HetznerNetwork infrastructure/net; use fsn1 or nbg1 or hel1
  claims: |
    @HetznerNetwork
    metadata: {name: net, namespace: infrastructure}
    spec: {parameters: {name: net, ipRange: 10.0.0.0/16, networkZone: eu-central, subnetIpRange: 10.0.1.0/24}}
    ---
    @HetznerServer
    metadata: {name: a, namespace: infrastructure}
    spec:
      parameters:
        {name: a, serverType: cx33, image: debian-13, additionalNetworks: [{networkRef: {name: net}}],
         region: ash} # error: zone
    ---
    @HetznerLoadBalancer
    metadata: {name: lb, namespace: infrastructure}
    spec:
      parameters:
        {name: lb, type: lb11, networkRef: {name: net},
         networkZone: us-west} # error: zone
    ---
    @HetznerVolume
    metadata: {name: data, namespace: infrastructure}
    spec:
      parameters:
        {name: data, size: 10, serverRef: {name: a},
         region: hel1} # error: zone
dangling-reference:
  claims: |
    @HetznerVolume
    metadata: {name: data, namespace: infrastructure}
    spec:
      parameters:
        name: data
        size: 10
        serverRef: {name: gone} # error: reference
refused-claim:
  claims: |
    @HetznerVolume
    metadata: {name: data, namespace: infrastructure}
    spec:
      parameters:
        name: data
        region: fsn1
        size: 1 # error: schema
namespaces:
  says: nothing creates the namespace infrastucture; did you mean infrastructure?
  claims: |
    @HetznerFirewall
    metadata:
      name: a
      namespace: infrastucture # error: namespace
    spec: {parameters: {name: a}}
    ---
    @HetznerFirewall
    metadata: {name: b} # error: namespace
    spec: {parameters: {name: b}}
family-off:
  says: set values.localHost.enabled to true in clusters/family-off/infrastructure/resource-plane/crossplane/inputs.yaml
  claims: |
    apiVersion: compose.openova.io/v1alpha1
    kind: LocalHostEnvironment # error: family
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {namespace: a}}
no-health-check:
  says: "{apiVersion: compose.openova.io/v1alpha1, kind: XHetznerFirewall, current: \"['Synced', 'Ready']"
  claims: |
    apiVersion: compose.openova.io/v1alpha1
    kind: XHetznerFirewall # warning: health-check
    metadata: {name: a}
    spec: {parameters: {name: a}}
health-check-twice:
  says: second health check of HetznerServer
  inputs: ["healthChecks: []", "healthChecks: [{apiVersion: compose.openova.io/v1, kind: HetznerServer, current: 'true'}] # error: health-check"]
own-health-check:
  inputs: ["healthChecks: []", "healthChecks: [{apiVersion: compose.openova.io/v1alpha1, kind: XHetznerFirewall, current: has(status.firewallId)}]"]
  claims: |
    @XHetznerFirewall
    metadata: {name: a}
    spec: {parameters: {name: a}}
pool-1-first:
  inputs: &pool ["    values:\n", "    values:\n      poolAllocation: {enabled: true}\n      busbar: {enabled: true, experimental: true, adminUrl: 'https://llm.example.net'}\n"]
  claims: |
    @DynadotPoolAllocation
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {poolDomain: example.net, subdomain: north}}
    ---
    @BusbarConfig
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {document: {config: {auth: {chain: [keys], admin_auth: [admin-tokens]}}}}}
pool-2-second:
  says: the pool name north.example.net is also claimed
  inputs: *pool
  claims: |
    @DynadotPoolAllocation
    metadata: {name: another-pool, namespace: infrastructure}
    spec: {parameters: {poolDomain: example.org, subdomain: north}}
    ---
    @DynadotPoolAllocation
    metadata: {name: b, namespace: infrastructure}
    spec: {parameters: {poolDomain: example.net, subdomain: north}} # error: duplicate-pool-name
    ---
    @BusbarConfig
    metadata: {name: same-gateway, namespace: infrastructure} # error: duplicate-config
    spec: {parameters: {document: {config: {auth: {chain: [keys], admin_auth: [admin-tokens]}}}}}
two-busbar-configs:
  inputs: &busbar ["    values:\n", "    values:\n      busbar: {enabled: true, experimental: true}\n"]
  claims: |
    @BusbarConfig
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {document: {config: {auth: {chain: [keys], admin_auth: [admin-tokens]}}}}}
    ---
    @BusbarConfig
    metadata: {name: b, namespace: default} # error: duplicate-config
    spec: {parameters: {document: {config: {auth: {chain: [keys], admin_auth: [admin-tokens]}}}}}
own-gateway:
  inputs: *busbar
  claims: |
    @BusbarConfig
    metadata: {name: a, namespace: infrastructure}
    spec: {parameters: {document: {config: {auth: {chain: [keys], admin_auth: [admin-tokens]}}}}}
external-name-misspelt:
  says: adopts nothing
  claims: |
    @HetznerVolume
    metadata:
      name: data
      namespace: infrastructure
      annotations: {crossplane.io/externalName: "5"} # warning: external-name
      labels: {crossplane.io/external-name: "5"} # warning: external-name
    spec:
      parameters: {name: data, size: 10, region: fsn1}
