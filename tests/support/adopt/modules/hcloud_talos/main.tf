# In the shape of hcloud-talos: its own provider, primary IPs for its nodes, a route to a VPN, and
# an address that Talos moves.
terraform {
  required_providers {
    hcloud = { source = "hetznercloud/hcloud" }
  }
}

variable "hcloud" {}
variable "public_key" {}

provider "hcloud" {
  token            = var.hcloud.token
  endpoint         = var.hcloud.endpoint
  endpoint_hetzner = var.hcloud.endpoint_hetzner
  poll_interval    = var.hcloud.poll_interval
  poll_function    = var.hcloud.poll_function
}

locals {
  labels        = { cluster = "north" }
  control_plane = { cluster = "north", role = "control-plane" }
}

resource "terraform_data" "machine_secrets" {
  input = sensitive("SECRET")
}

resource "hcloud_ssh_key" "cluster" {
  name       = "north"
  public_key = var.public_key
  labels     = local.labels
}

resource "hcloud_network" "cluster" {
  name     = "north"
  ip_range = "10.0.0.0/16"
  labels   = local.labels
}

resource "hcloud_network_subnet" "nodes" {
  network_id   = hcloud_network.cluster.id
  type         = "cloud"
  network_zone = "eu-central"
  ip_range     = "10.0.1.0/24"
}

resource "hcloud_network_route" "vpn" {
  for_each    = { office = "192.168.8.0/24" }
  network_id  = hcloud_network.cluster.id
  destination = each.value
  gateway     = "10.0.1.101"
}

resource "hcloud_firewall" "cluster" {
  name   = "north"
  labels = local.labels
}

resource "hcloud_firewall_attachment" "cluster" {
  firewall_id     = hcloud_firewall.cluster.id
  server_ids      = [hcloud_server.control_plane.id]
  label_selectors = ["role=worker"]
}

resource "hcloud_placement_group" "control_plane" {
  name   = "north-control-plane"
  type   = "spread"
  labels = local.labels
}

resource "hcloud_floating_ip" "api" {
  name          = "north-api-ipv4"
  type          = "ipv4"
  home_location = "hel1"
  labels        = local.control_plane
}

resource "hcloud_primary_ip" "control_plane" {
  for_each      = toset(["ipv4", "ipv6"])
  name          = "north-control-1-${each.key}"
  type          = each.key
  location      = "hel1"
  assignee_type = "server"
  auto_delete   = false
  labels        = local.control_plane
}

resource "hcloud_server" "control_plane" {
  name               = "north-control-1"
  server_type        = "cx33"
  image              = "ubuntu-24.04"
  location           = "hel1"
  ssh_keys           = [hcloud_ssh_key.cluster.id]
  placement_group_id = hcloud_placement_group.control_plane.id
  user_data          = terraform_data.machine_secrets.input
  labels             = local.control_plane

  public_net {
    ipv4 = hcloud_primary_ip.control_plane["ipv4"].id
    ipv6 = hcloud_primary_ip.control_plane["ipv6"].id
  }

  network {
    network_id = hcloud_network_subnet.nodes.network_id
    ip         = "10.0.1.101"
    alias_ips  = []
  }
}
