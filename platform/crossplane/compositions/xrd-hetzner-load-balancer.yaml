@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/hetzner-fields.yaml" as field %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "HetznerLoadBalancer" %@
@% set required = ["name", "type"] %@
@% set columns = {
  "LB-ID": ".status.loadBalancerId",
  "TYPE": ".spec.parameters.type",
  "REGION": ".spec.parameters.region",
  "PUBLIC-IP": ".status.ipv4",
} %@

@% block description %@
A load balancer with its network attachment, services and targets. Under `Manage` and `Own`,
a service or target that the claim stops listing is deleted; one that it never listed stays.
@% endblock %@

@% block parameters %@
name:
  <<: *hetzner-name
  maxLength: 128
type:
  type: string
  description: The size, such as `lb11`, `lb21` or `lb31`. It sets the limits on services, targets and connections.
  pattern: ^lb[0-9]{2,3}$
region:
  <<: *location
  description: The location, such as `fsn1`.
networkZone:
  <<: *network-zone
  description: Lets Hetzner pick a location in this zone, in place of `region`.
algorithm:
  type: string
  description: How connections are spread. Left out, the live one stays, which is `round_robin` at first.
  enum: [round_robin, least_connections]
networkId:
  <<: *id
  description: The numeric ID of the one private network to join, in quotes. Removing it detaches the load balancer.
  x-kubernetes-validations: [*is-id, *fixed]
networkRef:
  <<: *ref
  description: The HetznerNetwork claim to join, in place of `networkId`.
  x-kubernetes-validations: [*fixed]
privateIp:
  <<: *private-ip
  description: The address in that network, within one of its subnets. Left out, Hetzner picks one.
  x-kubernetes-validations: [*is-private-ip, *fixed]
publicInterface:
  type: boolean
  description: Whether it answers on its public addresses as well. Left out, the live setting stays, which is on at first.
targetServerIds:
  <<: *set
  description: The numeric IDs of servers to send traffic to, in quotes.
  maxItems: 150
  items: *id
targetServerRefs:
  <<: *refs
  description: HetznerServer claims to send traffic to.
  maxItems: 150
targetPoolRefs:
  <<: *refs
  description: HetznerServerPool claims to send traffic to. Members come and go with the pool, by its label.
  maxItems: 50
targetLabelSelectors:
  <<: *set
  description: Sends traffic to every server that a selector matches, such as `catalyst.openova.io/role=worker`.
  maxItems: 50
  items:
    @{ field.label_selector() | indent(4) }@
targetIps:
  <<: *set
  description: The addresses of dedicated servers of the same account to send traffic to.
  maxItems: 150
  items:
    type: string
    maxLength: 45
    x-kubernetes-validations:
      - rule: isIP(self) && ip.isCanonical(self)
        message: must be an IPv4 address, or an IPv6 address in its short lower-case form
usePrivateIp:
  type: boolean
  description: >-
    Reaches server and label targets through the private network. Left out, existing targets
    stay as they are, and new ones use the network if there is one. A change removes and re-adds
    each target.
services:
  type: array
  description: The ports to listen on.
  minItems: 1
  maxItems: 50
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [listenPort]
  items:
    type: object
    required: [protocol, listenPort, destinationPort]
    x-kubernetes-validations:
      - rule: self.protocol != 'tcp' || !has(self.http)
        fieldPath: .http
        message: is only for the protocols http and https; remove it
      - rule: >-
          self.protocol != 'http' || !has(self.http)
          || !(has(self.http.certificateIds) && size(self.http.certificateIds) > 0
          || has(self.http.redirectHttp) && self.http.redirectHttp)
        fieldPath: .http
        message: can have certificateIds and redirectHttp only with the protocol https
      - rule: self.protocol != 'http' || !has(self.http) || !has(self.http.certificateRefs)
        fieldPath: .http
        message: can have certificateRefs only with the protocol https
    properties:
      protocol:
        type: string
        description: "`tcp` passes connections through. `http` and `https` read requests, and `https` ends TLS."
        enum: [tcp, http, https]
        x-kubernetes-validations:
          - rule: self == oldSelf
            message: cannot be changed in place; remove the service, wait until the claim is Ready, then add it again
      listenPort:
        <<: *port
        description: The port on the load balancer. It identifies the service, so a change deletes one and adds another.
      destinationPort:
        <<: *port
        description: The port on the targets.
      proxyProtocol:
        type: boolean
        description: Sends the PROXY header, which the targets must then expect.
        default: false
      healthCheck:
        type: object
        description: How targets are checked. What is left out stays as it is, or takes Hetzner's default.
        x-kubernetes-validations:
          - rule: "!has(self.http) || has(self.protocol) && self.protocol != 'tcp'"
            fieldPath: .http
            message: needs the health check's protocol to be http
        properties:
          protocol:
            type: string
            description: "`tcp` only connects; `http` sends a request."
            enum: [tcp, http]
          port:
            <<: *port
            description: The port to check. Left out, it follows `destinationPort`.
          interval: {type: integer, minimum: 3, maximum: 60, description: Seconds between checks; 15 at first.}
          timeout: {type: integer, minimum: 1, maximum: 60, description: Seconds to wait for an answer; 10 at first.}
          retries: {type: integer, minimum: 0, maximum: 5, description: Failures before a target counts as down; 3 at first.}
          http:
            type: object
            description: The request of an `http` check.
            properties:
              domain: {type: string, maxLength: 253, description: The Host header.}
              path: {type: string, maxLength: 256, pattern: '^\S+$', description: "The path to ask for, with no spaces."}
              response: {type: string, maxLength: 256, description: Text that the answer must contain.}
              statusCodes:
                <<: *set
                description: The status codes that count as healthy.
                minItems: 1
                maxItems: 20
                items:
                  type: string
                  description: A status code in quotes, in which `?` stands for one digit and `*` for any, such as `"2??"`.
                  pattern: ^[0-9?*]{1,3}$
              tls: {type: boolean, description: Makes the request over TLS.}
      http:
        type: object
        description: Settings of an `http` or `https` service. What is left out stays as it is.
        properties:
          certificateIds:
            <<: *set
            description: The numeric IDs of certificates in the project, in quotes. An `https` service needs one to end TLS.
            minItems: 1
            maxItems: 50
            items: *id
          certificateRefs:
            <<: *refs
            description: HetznerCertificate claims. With `certificateIds` they are the exact set.
            minItems: 1
            maxItems: 50
          redirectHttp: {type: boolean, description: Redirects port 80 to this `https` service.}
          stickySessions: {type: boolean, description: Keeps a client on one target with a cookie.}
          cookieName: {type: string, maxLength: 100, pattern: '^\S+$', description: "That cookie's name, with no spaces."}
          cookieLifetime: {type: integer, minimum: 1, maximum: 86400, description: That cookie's lifetime in seconds.}
deleteProtection: *delete-protection
@% endblock %@

@% block rules %@
- rule: has(self.region) || has(self.networkZone)
  fieldPath: .region
  message: is needed unless networkZone is set; add one of the two
- @{ rule.not_both("region", "networkZone") }@
- @{ rule.set_at_creation("region") }@
- @{ rule.not_both("networkId", "networkRef") }@
@% for name in ["privateIp", "publicInterface"] %@
- @{ rule.needs_one_of(name, "networkId", "networkRef") }@
@% endfor %@
- rule: "!has(self.usePrivateIp) || !self.usePrivateIp || has(self.networkId) || has(self.networkRef)"
  fieldPath: .usePrivateIp
  message: needs networkId or networkRef; add one, or remove usePrivateIp
- rule: >-
    !has(self.services) || !self.services.exists(s, s.listenPort == 80)
    || !self.services.exists(s, has(s.http) && has(s.http.redirectHttp) && s.http.redirectHttp)
  fieldPath: .services
  message: cannot listen on port 80 while redirectHttp takes it; remove one of the two
@% endblock %@

@% block reported %@
loadBalancerId:
  type: string
  description: The load balancer's ID, once it is verified.
ipv4:
  type: string
  description: The public IPv4 address.
  example: 192.0.2.20
ipv6:
  type: string
  description: The public IPv6 address.
privateIPv4:
  type: string
  description: The address in the private network.
@% endblock %@
