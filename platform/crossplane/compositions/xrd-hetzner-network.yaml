@% extends "partials/hetzner-xrd.yaml" %@
@% set kind = "HetznerNetwork" %@
@% set required = ["name", "ipRange"] %@
@% set columns = {
  "NETWORK-ID": ".status.networkId",
  "ZONE": ".spec.parameters.networkZone",
  "CIDR": ".spec.parameters.ipRange",
} %@

@% block description %@
A private network with its subnets and routes. It spans the locations of one network zone.
@% endblock %@

@% block parameters %@
name: *hetzner-name
ipRange:
  type: string
  description: The whole network's range, private (RFC 1918) and /24 or larger, such as `10.0.0.0/16`.
  maxLength: 18
  x-kubernetes-validations:
    - *is-range
    - *fixed
    - rule: >-
        !isCIDR(self) || cidr('10.0.0.0/8').containsCIDR(self)
        || cidr('172.16.0.0/12').containsCIDR(self) || cidr('192.168.0.0/16').containsCIDR(self)
      message: must lie within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16
    - rule: "!isCIDR(self) || cidr(self).prefixLength() <= 24"
      message: is too small; use a /24 or larger
networkZone:
  <<: *network-zone
  description: >-
    The zone of all the subnets, needed once there is one. `eu-central` has fsn1, nbg1 and hel1,
    `us-east` has ash, `us-west` has hil, and `ap-southeast` has sin.
subnetIpRange:
  type: string
  description: >-
    The range of the first subnet, within `ipRange` and /30 or larger. Moving it to `subnets`
    keeps the subnet.
  maxLength: 18
  x-kubernetes-validations:
    - *is-range
    - *fixed
    - &fits-a-subnet
      rule: "!isCIDR(self) || cidr(self).prefixLength() <= 30"
      message: is too small; use a /30 or larger
subnets:
  type: array
  description: >-
    Further subnets. Under `Manage` and `Own`, removing an entry deletes that subnet, which
    Hetzner refuses while anything is attached to it.
  maxItems: 50
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [ipRange]
  x-kubernetes-validations:
    - rule: >-
        self.all(a, !isCIDR(a.ipRange) || self.all(b, a.ipRange == b.ipRange
        || !isCIDR(b.ipRange) || !cidr(a.ipRange).containsCIDR(b.ipRange)))
      message: must not overlap; give each subnet a range of its own
  items:
    type: object
    required: [ipRange]
    x-kubernetes-validations:
      - rule: (self.type == 'vswitch') == has(self.vswitchId)
        message: needs a vswitchId if its type is vswitch, and may have one only then
    properties:
      ipRange:
        type: string
        description: The subnet's range, within the network's and /30 or larger.
        maxLength: 18
        x-kubernetes-validations: [*is-range, *fits-a-subnet]
      type:
        type: string
        description: >-
          `cloud` for cloud servers, `vswitch` for dedicated ones. `server` is an old name for
          `cloud` that adopted subnets may have.
        enum: [cloud, vswitch, server]
        default: cloud
        x-kubernetes-validations: [*fixed]
      vswitchId:
        <<: *id
        description: The numeric ID of the Robot vSwitch, in quotes.
        x-kubernetes-validations: [*is-id, *fixed]
routes:
  type: array
  description: >-
    Static routes. Under `Manage` and `Own`, removing an entry deletes that route, and a new gateway
    deletes it and adds another. One that the claim never listed stays, as the cloud controller's do.
  maxItems: 100
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [destination]
  items:
    type: object
    required: [destination]
    x-kubernetes-validations:
      - rule: has(self.gateway) != has(self.gatewayServerRef)
        message: needs either gateway or gatewayServerRef
    properties:
      destination:
        type: string
        description: A private range outside the subnets, or `0.0.0.0/0` for a NAT gateway.
        maxLength: 18
        x-kubernetes-validations:
          - *is-range
          - rule: >-
              !isCIDR(self) || self == '0.0.0.0/0' || cidr('10.0.0.0/8').containsCIDR(self)
              || cidr('172.16.0.0/12').containsCIDR(self) || cidr('192.168.0.0/16').containsCIDR(self)
            message: must be 0.0.0.0/0, or lie within 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16
      gateway:
        <<: *private-ip
        description: The address in this network that the traffic goes to.
      gatewayServerRef:
        <<: *ref
        description: >-
          The HetznerServer claim that the traffic goes to, in place of `gateway`. This must be the
          server's first network. The server itself has to be set up to forward.
exposeRoutesToVswitch:
  type: boolean
  description: Offers the network's routes to its vSwitch. Left out, the live setting stays.
deleteProtection: *delete-protection
@% endblock %@

@% block rules %@
- rule: has(self.networkZone) || !(has(self.subnetIpRange) || has(self.subnets) && size(self.subnets) > 0)
  fieldPath: .networkZone
  message: is needed for the subnets; add it
- rule: >-
    !has(self.subnetIpRange) || !isCIDR(self.ipRange) || !isCIDR(self.subnetIpRange)
    || cidr(self.ipRange).containsCIDR(self.subnetIpRange)
  fieldPath: .subnetIpRange
  message: must lie within ipRange
- rule: >-
    !has(self.subnets) || !isCIDR(self.ipRange)
    || self.subnets.all(s, !isCIDR(s.ipRange) || cidr(self.ipRange).containsCIDR(s.ipRange))
  fieldPath: .subnets
  message: must all lie within ipRange
- rule: >-
    !has(self.subnets) || !has(self.subnetIpRange) || !isCIDR(self.subnetIpRange)
    || self.subnets.all(s, !isCIDR(s.ipRange) || !(cidr(s.ipRange).containsCIDR(self.subnetIpRange)
    || cidr(self.subnetIpRange).containsCIDR(s.ipRange)))
  fieldPath: .subnets
  message: must not overlap subnetIpRange; give each subnet a range of its own
- rule: >-
    !has(self.routes) || !isCIDR(self.ipRange) || self.routes.all(r, !has(r.gateway)
    || !isIP(r.gateway) || cidr(self.ipRange).containsIP(r.gateway))
  fieldPath: .routes
  message: must each have a gateway within ipRange
@% endblock %@

@% block reported %@
networkId:
  type: string
  description: The network's ID, once it is verified and all its subnets exist.
subnetIpRange:
  type: string
  description: The range of the first subnet, once it exists.
@% endblock %@
