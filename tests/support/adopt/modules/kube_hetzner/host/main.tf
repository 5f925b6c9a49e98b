terraform {
  required_providers {
    hcloud = { source = "hetznercloud/hcloud" }
  }
}

variable "node" {}
variable "labels" {}
variable "network_id" {}
variable "ssh_key" {}
variable "firewall" {}
variable "placement_group" {}
variable "primary_ip" {}

resource "hcloud_server" "node" {
  name               = var.node.name
  server_type        = "cx23"
  image              = "ubuntu-24.04"
  location           = "fsn1"
  ssh_keys           = [var.ssh_key]
  firewall_ids       = var.node.public ? [var.firewall] : []
  placement_group_id = var.placement_group
  user_data          = "#cloud-config\n"
  labels             = var.labels

  public_net {
    ipv4_enabled = var.node.public
    ipv4         = var.node.public ? var.primary_ip : null
    ipv6_enabled = var.node.public
  }

  dynamic "network" {
    for_each = var.node.public ? [] : [var.node.ip]
    content {
      network_id = var.network_id
      ip         = network.value
      alias_ips  = []
    }
  }
}

resource "hcloud_server_network" "node" {
  count      = var.node.public ? 1 : 0
  server_id  = hcloud_server.node.id
  network_id = var.network_id
  ip         = var.node.ip
}

resource "hcloud_rdns" "node" {
  count      = var.node.public ? 1 : 0
  server_id  = hcloud_server.node.id
  ip_address = hcloud_server.node.ipv4_address
  dns_ptr    = "${var.node.name}.example.net"
}

output "id" {
  value = hcloud_server.node.id
}
