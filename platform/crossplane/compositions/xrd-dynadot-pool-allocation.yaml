@% extends "partials/xrd.yaml" %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "DynadotPoolAllocation" %@
@% set family = "pool-domain-manager" %@
@% set columns = {
  "POOL": ".spec.parameters.poolDomain",
  "SUBDOMAIN": ".spec.parameters.subdomain",
  "STATE": ".status.state",
  "LB-IP": ".status.loadBalancerIP",
} %@

@% block description %@
A name in a shared pool domain. The pool-domain-manager (PDM) reserves it, points it at a load
balancer, and releases it when the claim is deleted.
@% endblock %@

@% block spec %@
required: [parameters]
properties:
  parameters:
    type: object
    description: What to ask of PDM.
    required: [poolDomain, subdomain]
    x-kubernetes-validations:
      - rule: size(self.subdomain) + size(self.poolDomain) < 253
        fieldPath: .subdomain
        message: is too long for this pool, since a DNS name has at most 253 characters; shorten it
      - @{ rule.not_both("loadBalancerIP", "loadBalancerRef") }@
      - rule: has(self.loadBalancerIP) || !has(oldSelf.loadBalancerIP)
        fieldPath: .loadBalancerIP
        message: cannot be removed, because PDM cannot undo a commit; delete the claim to release the name
      - rule: has(self.loadBalancerRef) || has(self.loadBalancerIP) || !has(oldSelf.loadBalancerRef)
        fieldPath: .loadBalancerRef
        message: cannot be removed, because PDM cannot undo a commit; put loadBalancerIP in its place, or delete the claim
      - rule: >-
          !has(oldSelf.loadBalancerIP) && !has(oldSelf.loadBalancerRef)
          || (has(self.sovereignFQDN) ? self.sovereignFQDN : self.subdomain + '.' + self.poolDomain)
          == (has(oldSelf.sovereignFQDN) ? oldSelf.sovereignFQDN : self.subdomain + '.' + self.poolDomain)
        fieldPath: .sovereignFQDN
        message: cannot be changed once the claim has an address, because PDM cannot change a committed name; delete the claim and add it again
    properties:
      poolDomain:
        type: string
        description: The pool, such as `example.net`, in lower case. It must be one that PDM manages.
        maxLength: 251
        pattern: &dns-name ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)*$
        x-kubernetes-validations:
          - &names-the-row
            rule: self == oldSelf
            message: cannot be changed, because the name that is held now would never be released; add a new claim and delete this one
      subdomain:
        type: string
        description: >-
          The name to hold: up to 63 lower-case letters, digits and hyphens, with a letter first
          and no hyphen last. The names that PDM keeps for itself, such as `api` and `www`, are refused.
        maxLength: 63
        pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
        x-kubernetes-validations:
          - *names-the-row
          - rule: >-
              !(self in ['admin', 'api', 'app', 'catalyst', 'console', 'docs', 'flux', 'gitea',
              'harbor', 'imap', 'k8s', 'keycloak', 'mail', 'openbao', 'openova', 'smtp', 'status',
              'system', 'vault', 'vpn', 'www'])
            message: is a name that PDM blocks in every pool; choose another
      sovereignFQDN:
        type: string
        description: >-
          The sovereign's DNS name, in lower case, which PDM records with the commit. Left out, it
          is `<subdomain>.<poolDomain>`. It is fixed once the claim has an address.
        maxLength: 253
        pattern: *dns-name
      loadBalancerIP:
        type: string
        description: >-
          The IPv4 address that the name points at. With neither this nor `loadBalancerRef` the name
          is only reserved, and is free for up to a minute each time the reservation runs out. It
          can be added later, but not changed or removed.
        maxLength: 15
        x-kubernetes-validations:
          - rule: isIP(self) && ip(self).family() == 4
            message: must be an IPv4 address such as 192.0.2.20, because PDM writes A records and checks nothing
          - rule: self == oldSelf
            message: cannot be changed, because PDM cannot move a committed name; delete the claim and add it again, which takes DNS down meanwhile
      loadBalancerRef:
        <<: *ref
        description: >-
          The HetznerLoadBalancer claim whose public IPv4 address to use, in place of
          `loadBalancerIP`. The name is reserved until that claim has one. An address that changes
          after the commit is reported as drift.
      createdBy:
        type: string
        description: >-
          The first part of `status.owner`, by which the claim recognises its own name in PDM. It has
          letters, digits, `-`, `_`, `.` and `@`.
        default: crossplane
        maxLength: 63
        pattern: ^[a-zA-Z0-9][-a-zA-Z0-9_.@]*$
        x-kubernetes-validations: [*names-the-row]
@% endblock %@

@% block status %@
state:
  type: string
  description: "`reserved`, or `active` once it is committed. Absent while the claim does not hold the name."
  enum: [reserved, active]
expiresAt:
  type: string
  format: date-time
  description: When the reservation runs out and is made again. Absent once the name is committed.
sovereignFQDN:
  type: string
  description: The DNS name that PDM has committed.
loadBalancerIP:
  type: string
  description: The address that PDM has committed.
owner:
  type: string
  description: >-
    The owner that PDM has on record for the name, `<createdBy>:<cluster.name>:<namespace>/<name>`. It stays as it
    is if `cluster.name` changes.
partialDNSWrite:
  type: boolean
  description: True if PDM committed the name but could not write all of its DNS records.
@% endblock %@
