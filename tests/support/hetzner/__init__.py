"""Models of provider-hetzner and of Hetzner, and claims to try on them."""
