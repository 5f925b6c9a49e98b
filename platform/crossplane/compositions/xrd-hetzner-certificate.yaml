@% extends "partials/hetzner-xrd.yaml" %@
@% import "partials/hetzner-fields.yaml" as field %@
@% import "partials/rules.yaml" as rule %@
@% set kind = "HetznerCertificate" %@
@% set required = ["name"] %@
@% set columns = {"CERTIFICATE-ID": ".status.certificateId", "EXPIRES": ".status.notValidAfter"} %@

@% block description %@
A TLS certificate for load balancers. With `domainNames`, Hetzner has it issued and renews it.
Without, it is an uploaded one: a new one comes from a Secret, and an adopted one needs none.
@% endblock %@

@% block parameters %@
name: *hetzner-name
domainNames:
  <<: *set
  description: The names of a managed certificate. Their zones must be at Hetzner DNS.
  minItems: 1
  maxItems: 100
  x-kubernetes-validations: [*fixed]
  items:
    type: string
    description: A DNS name in lower case, which may start with `*.`.
    maxLength: 253
    pattern: ^(\*\.)?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)+[a-z]([-a-z0-9]{0,61}[a-z0-9])?$
certificateFrom:
  type: object
  description: >-
    The certificate to upload, with its chain, in PEM form. Hetzner cannot change it later: once the
    Secret holds another, the claim is not Ready, and a new claim has to take its place.
  x-kubernetes-validations: [*fixed]
  @{ field.secret_key("tls.crt") | indent(2) }@
privateKeyFrom:
  type: object
  description: Its private key, in PEM form. The provider reads it from the Secret, and no object holds a copy.
  x-kubernetes-validations: [*fixed]
  @{ field.secret_key("tls.key") | indent(2) }@
@% endblock %@

@% block rules %@
- @{ rule.not_both("domainNames", "certificateFrom") }@
- @{ rule.set_at_creation("domainNames") }@
- rule: has(self.certificateFrom) == has(self.privateKeyFrom)
  fieldPath: .privateKeyFrom
  message: and certificateFrom go together; set both or neither
@% for name in ["name", "labels", "sovereignFQDN"] %@
- rule: >-
    has(self.domainNames) || has(self.@{ name }@) == has(oldSelf.@{ name }@)
    && (!has(self.@{ name }@) || self.@{ name }@ == oldSelf.@{ name }@)
  fieldPath: .@{ name }@
  message: cannot be changed on an uploaded certificate, because the provider would replace it; add a new claim instead
@% endfor %@
@% endblock %@

@% block reported %@
certificateId:
  type: string
  description: The certificate's ID, once it is verified and issued.
notValidAfter:
  type: string
  description: When it expires.
@% endblock %@
