@# The parameters that a server and a pool share. A file that includes this sets `is_pool`: a
   pool may change what only creation reads, since that then applies to its new members. #@
@% import "partials/hetzner-fields.yaml" as field %@
@% set fixed = "" if is_pool else "x-kubernetes-validations: [*fixed]" %@
role:
  type: string
  description: Becomes the label `catalyst.openova.io/role`.
  enum: [control-plane, worker, edge]
serverType:
  type: string
  description: >-
    A Hetzner server type, such as `cx33`, `cpx22`, `ccx13` or `cax21` (ARM). A change powers the
    server off hard, resizes it and starts it again; if Hetzner refuses, it stays off.
  maxLength: 16
  pattern: ^c[a-z]{0,2}x[0-9]{2,3}(-[a-z]+)?$
  x-kubernetes-validations:
    - rule: self.startsWith('cax') == oldSelf.startsWith('cax')
      message: cannot change between ARM and x86; add a new claim instead
keepDisk:
  type: boolean
  description: Keeps the disk's size when `serverType` changes. A disk that has grown rules out a smaller type for good.
  default: true
image:
  type: string
  description: An image's name, such as `ubuntu-24.04` or `docker-ce`, or a snapshot's numeric ID in quotes.
  maxLength: 128
  pattern: ^[a-zA-Z0-9][-a-zA-Z0-9._]*$
  x-kubernetes-validations:
@% if fixed %@
    - *fixed
@% endif %@
    - rule: >-
        !self.matches('^[0-9]+$')
        || !self.startsWith('0') && (size(self) < 16 || size(self) == 16 && self <= '9007199254740991')
      message: is a number but no Hetzner ID; copy the snapshot's ID again
imageRef:
  <<: *ref
  description: The HetznerSnapshot claim to start from, in place of `image`. Once the server exists, `image` with that snapshot's ID can replace it.
  @{ fixed }@
sshKeyNames:
  <<: *set
  description: The names of SSH keys in the project.
  maxItems: 50
  items: *hetzner-name
  @{ fixed }@
sshKeyIds:
  <<: *set
  description: The numeric IDs of SSH keys in the project, in quotes.
  maxItems: 50
  items: *id
  @{ fixed }@
sshKeyRefs:
  <<: *refs
  description: HetznerSSHKey claims whose keys the server gets.
  maxItems: 50
  @{ fixed }@
firewallIds:
  <<: *set
  description: >-
    The numeric IDs of firewalls, in quotes. With `firewallRefs` they are the exact set, and any
    other is detached. With neither, the live ones stay, so the last one has to be detached in
    Hetzner.
  maxItems: 5
  items: *id
firewallRefs:
  <<: *refs
  description: HetznerFirewall claims to attach.
  maxItems: 5
userData:
  type: string
  description: Cloud-init text of up to 32 KiB. It is stored in Git and in the claim, so use `userDataFrom` for anything secret.
  maxLength: 32768
  x-kubernetes-validations:
@% if fixed %@
    - *fixed
@% endif %@
    - rule: size(bytes(self)) <= 32768
      message: is longer than Hetzner's 32 KiB; fetch the rest from the script
userDataFrom:
  type: object
  description: >-
    Takes the cloud-init text from a Secret, once: a later change to the Secret leaves the server
    alone. The provider's Server object holds the text in the clear.
  @{ fixed }@
  @{ field.secret_key() | indent(2) }@
backups:
  type: boolean
  description: Daily backups. Switching them off erases all that exist. Left out, the live setting stays.
