# What each of the family's rules finds, for docs/reference/bp/rules.md. The names in brackets are the
# error codes with which Hetzner would answer.
Hetzner:
  address:
    error:
      - >-
        An address outside the network's subnets, or a reserved one: the network's first host, either
        end of a subnet, `172.31.1.1` (`ip_not_available`).
      - A network with no cloud subnet, or too few addresses for its members (`no_subnet_available`).
      - A server in two networks whose ranges overlap (`networks_overlap`).
    warning: A floating IP on a server that has no public address of that version.
  zone:
    error: A location outside its network's zone, or a volume away from its server.
    warning: A target or floating IP in another zone than its partner, or a vSwitch outside `eu-central`.
  location: {warning: "A location that `bp` does not know, or an ARM type outside `eu-central`."}
  image: {error: "A snapshot of an ARM server as the image of an x86 one, or the other way round."}
  route:
    error:
      - A destination that overlaps a subnet, another route or `172.31.1.1`. `0.0.0.0/0` may overlap.
      - A gateway that is reserved or behind a vSwitch, or a gateway server whose first network is another.
  firewall:
    error: A firewall listed on a server with no public address (`private_net_only_server`).
    warning: A firewall that a server lists, and that also applies itself to it by label.
  target:
    error:
      - A private target outside the load balancer's network (`server_not_attached_to_network`).
      - A public target with no public IPv4 address (`missing_ipv4`).
      - >-
        A public target while `publicInterface` is false (`targets_without_use_private_ip`,
        `load_balancer_public_interface_disabled`).
      - >-
        A private address in `targetIps` that is not in a vSwitch subnet of its network
        (`cloud_resource_ip_not_allowed`, `ip_not_owned`, `load_balancer_not_attached_to_network`).
    warning: A pool or label selector that matches a server which the load balancer cannot reach.
  service:
    warning: >-
      An `https` service with no certificate, a health check whose timeout is longer than its
      interval, or `redirectHttp` on two services.
  selector: {warning: A malformed label selector.}
  name:
    error: A volume's name of over 64 characters, or of others than letters, digits, `-`, `_` and `.`.
    warning: A server's name of over 63 characters, or a certificate's domain that its wildcard covers.
  ssh-key:
    error: One public key twice in a project (`uniqueness_error`).
    warning: A public key that is cut short or altered.
  duplicate-name: {error: One name twice in a project (`uniqueness_error`).}
  duplicate-address:
    error: >-
      One private address twice in a network, or one primary IP twice in the fleet
      (`ip_not_available`, `primary_ip_assigned`, `primary_ip_version_mismatch`).
  duplicate-id: {error: "One resource, or one vSwitch, twice in the fleet (`vswitch_id_already_used`)."}
  reference: {warning: A `placementGroupName` that no PlacementGroup object in Git has.}
  project: {warning: A reference to a claim with another ProviderConfig.}
  limit: {warning: "More than one of [Hetzner's limits](../platform/hetzner.md#what-hetzner-would-refuse)."}
  request-budget:
    warning: >-
      The claims of one ProviderConfig would use over half of
      [the project's hourly requests](../platform/hetzner.md#the-request-budget) at rest. Sovereigns
      that share a project are not added up.
