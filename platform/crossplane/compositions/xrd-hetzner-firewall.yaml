@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/hetzner-fields.yaml" as field %@
@% set kind = "HetznerFirewall" %@
@% set required = ["name"] %@
@% set columns = {"FIREWALL-ID": ".status.firewallId"} %@

@% block description %@
A firewall for the public interfaces of servers. A server's claim attaches it, or it applies itself
by label; whatever else it is applied to stays as it is.
@% endblock %@

@% block parameters %@
name:
  <<: *hetzner-name
  maxLength: 128
rules:
  type: array
  description: >-
    The whole set of rules, in any order. Inbound traffic that no rule allows is dropped. All
    outbound traffic passes until there is an `out` rule, and then only what those rules allow.
    Left out, a new firewall has no rule and an adopted one keeps its own.
  minItems: 1
  maxItems: 50
  x-kubernetes-validations:
    - rule: >-
        self.map(r, (has(r.sourceIps) ? size(r.sourceIps) : 0)
        + (has(r.destinationIps) ? size(r.destinationIps) : 0)).sum() <= 500
      message: has more than 500 ranges in all, which is Hetzner's limit; merge ranges or use a second firewall
    - rule: self.all(a, self.exists_one(b, a == b))
      message: has the same rule twice; remove one
  items:
    type: object
    required: [direction, protocol]
    x-kubernetes-validations:
      - rule: "!(self.protocol in ['tcp', 'udp']) || has(self.port) && self.port != ''"
        fieldPath: .port
        message: is needed for tcp and udp; give a port, a range such as "1024-5000", or "any"
      - rule: self.protocol in ['tcp', 'udp'] || !has(self.port) || self.port == ''
        fieldPath: .port
        message: is only for tcp and udp; remove it
      - rule: self.direction != 'in' || has(self.sourceIps) && size(self.sourceIps) > 0
        fieldPath: .sourceIps
        message: is needed for direction in; use 0.0.0.0/0 and ::/0 for anywhere
      - rule: self.direction != 'out' || has(self.destinationIps) && size(self.destinationIps) > 0
        fieldPath: .destinationIps
        message: is needed for direction out; use 0.0.0.0/0 and ::/0 for anywhere
      - rule: self.direction != 'in' || !has(self.destinationIps) || size(self.destinationIps) == 0
        fieldPath: .destinationIps
        message: is only for direction out; use sourceIps
      - rule: self.direction != 'out' || !has(self.sourceIps) || size(self.sourceIps) == 0
        fieldPath: .sourceIps
        message: is only for direction in; use destinationIps
    properties:
      direction:
        type: string
        description: "`in` for traffic to the server, `out` for traffic from it."
        enum: [in, out]
      protocol:
        type: string
        description: The protocol that the rule allows.
        enum: [tcp, udp, icmp, esp, gre]
      port:
        type: string
        description: For tcp and udp only, in quotes. One port (`"443"`), a range (`"1024-5000"`) or `any`.
        maxLength: 11
        pattern: ^(any|[1-9][0-9]{0,4}(-[1-9][0-9]{0,4})?)?$
        x-kubernetes-validations:
          - rule: >-
              !self.matches('^[0-9]+(-[0-9]+)?$')
              || int(self.split('-')[0]) <= int(self.split('-')[self.contains('-') ? 1 : 0])
              && int(self.split('-')[self.contains('-') ? 1 : 0]) <= 65535
            message: must lie from 1 to 65535, with the lower end of a range first
      sourceIps: &ranges
        <<: *set
        description: For `in`, the IPv4 or IPv6 ranges that the traffic may come from.
        maxItems: 100
        items:
          type: string
          maxLength: 43
          x-kubernetes-validations: [*is-range]
      destinationIps:
        <<: *ranges
        description: For `out`, the IPv4 or IPv6 ranges that the traffic may go to.
      description:
        type: string
        description: A note that Hetzner's console shows.
        maxLength: 255
labelSelectors:
  <<: *set
  description: >-
    Applies the firewall to every server that a selector matches, now or later. They are the exact
    set; left out, the live ones stay. An old selector is taken off before a new one is applied, so
    to change one without a gap, add the new one in an earlier commit.
  minItems: 1
  maxItems: 50
  items:
    @{ field.label_selector() | indent(4) }@
@% endblock %@

@% block rules %@
- rule: has(self.rules) || !has(oldSelf.rules)
  fieldPath: .rules
  message: cannot be removed, because the provider never sends an empty list and the old rules would stay open; keep one rule
- rule: has(self.labelSelectors) || !has(oldSelf.labelSelectors)
  fieldPath: .labelSelectors
  message: cannot be removed, because the provider never sends an empty list and the old selectors would stay; keep one that matches no server
@% endblock %@

@% block reported %@
firewallId:
  type: string
  description: The firewall's ID, once it is verified.
@% endblock %@
