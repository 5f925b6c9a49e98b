apiVersion: v2
name: bp-crossplane
description: Crossplane APIs that let a sovereign take over and run its own Hetzner infrastructure.
type: application
version: 0.1.2
# The XRDs check addresses with the IP and CIDR functions that CEL has from this version on.
kubeVersion: ">=1.31.0-0"
keywords: [crossplane, hetzner, flux]
