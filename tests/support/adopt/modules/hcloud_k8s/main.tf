# In the shape of hcloud-k8s: its own provider, protection on all that has it, an address that
# Talos moves, and a certificate that only marks the cluster as made.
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

resource "hcloud_uploaded_certificate" "marker" {
  name        = "north-marker"
  certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
  private_key = "SECRET"
  labels      = local.labels
}

resource "hcloud_ssh_key" "cluster" {
  name       = "north"
  public_key = "${var.public_key}\n"
  labels     = local.labels
}

resource "hcloud_network" "cluster" {
  name              = "north"
  ip_range          = "10.0.0.0/16"
  delete_protection = true
  labels            = local.labels
}

resource "hcloud_network_subnet" "nodes" {
  network_id   = hcloud_network.cluster.id
  type         = "cloud"
  network_zone = "eu-central"
  ip_range     = "10.0.64.0/25"
}

resource "hcloud_firewall" "cluster" {
  name   = "north"
  labels = local.labels

  rule {
    direction  = "in"
    protocol   = "tcp"
    port       = "50000"
    source_ips = ["192.0.2.7/32"]
  }
}

resource "hcloud_placement_group" "control_plane" {
  name   = "north-control-plane"
  type   = "spread"
  labels = local.control_plane
}

resource "hcloud_server" "control_plane" {
  for_each                 = toset(["north-control-1"])
  name                     = each.key
  server_type              = "cax21"
  image                    = "ubuntu-24.04"
  location                 = "nbg1"
  ssh_keys                 = [hcloud_ssh_key.cluster.id]
  firewall_ids             = [hcloud_firewall.cluster.id]
  placement_group_id       = hcloud_placement_group.control_plane.id
  backups                  = true
  shutdown_before_deletion = true
  delete_protection        = true
  rebuild_protection       = true
  labels                   = local.control_plane

  public_net {
    ipv4_enabled = true
    ipv6_enabled = false
  }

  network {
    network_id = hcloud_network_subnet.nodes.network_id
    ip         = "10.0.64.2"
    alias_ips  = []
  }
}

resource "hcloud_rdns" "control_plane" {
  for_each   = hcloud_server.control_plane
  server_id  = each.value.id
  ip_address = each.value.ipv4_address
  dns_ptr    = "${each.key}.example.net"
}

resource "hcloud_floating_ip" "api" {
  name              = "north-api-ipv4"
  description       = "Moved by Talos"
  type              = "ipv4"
  home_location     = "nbg1"
  delete_protection = true
  labels            = local.control_plane
}

resource "hcloud_load_balancer" "api" {
  name               = "north-api"
  load_balancer_type = "lb11"
  location           = "nbg1"
  delete_protection  = true
  labels             = local.labels

  algorithm {
    type = "least_connections"
  }
}

resource "hcloud_load_balancer_network" "api" {
  load_balancer_id        = hcloud_load_balancer.api.id
  subnet_id               = hcloud_network_subnet.nodes.id
  ip                      = "10.0.64.126"
  enable_public_interface = false
}

resource "hcloud_load_balancer_target" "api" {
  load_balancer_id = hcloud_load_balancer_network.api.load_balancer_id
  type             = "label_selector"
  label_selector   = "cluster=north,role=control-plane"
  use_private_ip   = true
}

resource "hcloud_load_balancer_service" "api" {
  load_balancer_id = hcloud_load_balancer.api.id
  protocol         = "tcp"
  listen_port      = 6443
  destination_port = 6443

  health_check {
    protocol = "http"
    port     = 6443
    interval = 5
    timeout  = 3
    retries  = 2

    http {
      path         = "/livez"
      tls          = true
      status_codes = ["401", "200"]
    }
  }
}
