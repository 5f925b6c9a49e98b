# In the shape of kube-hetzner: the root's provider, a nested module for each node, a network read
# back as a data source, a NAT route, and an ingress load balancer for the cloud controller.
terraform {
  required_providers {
    hcloud = { source = "hetznercloud/hcloud" }
  }
}

variable "public_key" {}

locals {
  labels = { cluster = "north", provisioner = "terraform" }
}

resource "terraform_data" "join_token" {
  input = sensitive("SECRET")
}

resource "hcloud_ssh_key" "cluster" {
  count      = 1
  name       = "north"
  public_key = var.public_key
  labels     = local.labels
}

resource "hcloud_network" "cluster" {
  count    = 1
  name     = "north"
  ip_range = "10.0.0.0/8"
  labels   = local.labels
}

data "hcloud_network" "cluster" {
  id = hcloud_network.cluster[0].id
}

resource "hcloud_network_subnet" "nodes" {
  network_id   = data.hcloud_network.cluster.id
  type         = "cloud"
  network_zone = "eu-central"
  ip_range     = "10.255.0.0/16"
}

resource "hcloud_network_route" "nat" {
  network_id  = data.hcloud_network.cluster.id
  destination = "0.0.0.0/0"
  gateway     = "10.255.0.10"
}

resource "hcloud_firewall" "cluster" {
  name   = "north"
  labels = local.labels

  rule {
    description = "The API server"
    direction   = "in"
    protocol    = "tcp"
    port        = "6443"
    source_ips  = ["::/0", "0.0.0.0/0"]
  }
  rule {
    description     = "DNS"
    direction       = "out"
    protocol        = "udp"
    port            = "53"
    destination_ips = ["0.0.0.0/0"]
  }
}

resource "hcloud_placement_group" "nodes" {
  name   = "north-nodes-1"
  type   = "spread"
  labels = local.labels
}

resource "hcloud_primary_ip" "gateway" {
  name          = "north-gateway-ipv4"
  type          = "ipv4"
  location      = "fsn1"
  assignee_type = "server"
  auto_delete   = false
}

module "nodes" {
  source = "./host"
  for_each = {
    "0-0-gateway" = { name = "north-gateway", ip = "10.255.0.10", public = true }
    "0-1-agent"   = { name = "north-agent", ip = "10.255.0.11", public = false }
  }

  node            = each.value
  labels          = local.labels
  network_id      = hcloud_network_subnet.nodes.network_id
  ssh_key         = hcloud_ssh_key.cluster[0].id
  firewall        = hcloud_firewall.cluster.id
  placement_group = hcloud_placement_group.nodes.id
  primary_ip      = hcloud_primary_ip.gateway.id
}

resource "hcloud_volume" "longhorn" {
  name      = "north-longhorn"
  size      = 10
  server_id = module.nodes["0-1-agent"].id
  format    = "ext4"
  automount = true
  labels    = local.labels
}

resource "hcloud_snapshot" "gateway" {
  description = "Gateway, before 1.34"
  server_id   = module.nodes["0-0-gateway"].id
  labels      = local.labels
}

resource "hcloud_floating_ip" "egress" {
  name          = "north-egress"
  type          = "ipv4"
  home_location = "fsn1"
  labels        = local.labels
}

resource "hcloud_floating_ip_assignment" "egress" {
  floating_ip_id = hcloud_floating_ip.egress.id
  server_id      = module.nodes["0-0-gateway"].id
}

resource "hcloud_load_balancer" "api" {
  name               = "north-api"
  load_balancer_type = "lb11"
  location           = "fsn1"
  labels             = local.labels
}

resource "hcloud_load_balancer_network" "api" {
  load_balancer_id = hcloud_load_balancer.api.id
  subnet_id        = hcloud_network_subnet.nodes.id
  ip               = "10.255.0.20"
}

resource "hcloud_load_balancer_target" "api" {
  load_balancer_id = hcloud_load_balancer_network.api.load_balancer_id
  type             = "label_selector"
  label_selector   = "cluster=north,role in (control_plane_node)"
  use_private_ip   = true
}

resource "hcloud_load_balancer_service" "api" {
  load_balancer_id = hcloud_load_balancer.api.id
  protocol         = "tcp"
  listen_port      = 6443
  destination_port = 6443
}

resource "hcloud_load_balancer" "ingress" {
  name               = "north-ingress"
  load_balancer_type = "lb11"
  location           = "fsn1"
  labels             = local.labels

  lifecycle {
    ignore_changes = [labels["hcloud-ccm/service-uid"]]
  }
}
