@# Schemas that several Hetzner XRDs have. #@
@% macro secret_key(default_key=none) -%@
required: [secretKeyRef]
properties:
  secretKeyRef:
    type: object
    description: A key of a Secret in the claim's namespace.
    required: [name@{ "" if default_key else ", key" }@]
    properties:
      name:
        <<: *object-name
        description: The Secret's name.
      key:
        type: string
        description: The key, made of letters, digits, `-`, `_` and `.`.
@% if default_key %@
        default: @{ default_key }@
@% endif %@
        maxLength: 253
        pattern: ^[-._a-zA-Z0-9]+$
@%- endmacro %@

@% macro label_selector() -%@
type: string
description: A Hetzner label selector, such as `env=prod,tier in (web,api)`.
maxLength: 1000
pattern: ^[!a-zA-Z0-9]([-a-zA-Z0-9_./=!,() ]*[a-zA-Z0-9=)])?$
x-kubernetes-validations:
  - rule: self.matches('^[^()]*([(][^()]+[)][^()]*)*$')
    message: has a parenthesis that is unmatched, nested or empty; write a set as tier in (web,api)
@%- endmacro %@

@% macro public_switches() -%@
ipv4Enabled: {type: boolean, default: true, description: Gives the server a public IPv4 address.}
ipv6Enabled: {type: boolean, default: true, description: Gives the server a public IPv6 range.}
@%- endmacro %@

@% macro leaves_resource() -%@
leavesResource:
  type: boolean
  description: True while deleting the claim would leave the resource, whatever the reason.
@%- endmacro %@
