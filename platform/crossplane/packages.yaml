# The pins that no one family owns. Chart values can point a package at a mirror, but cannot add one.
crossplane:
  repository: https://charts.crossplane.io/stable
  chart: crossplane
  version: 2.3.4
  # The chart's default image, tagged v<version>. It holds the CRDs; the chart has none.
  image: xpkg.crossplane.io/crossplane/crossplane
flux:
  version: 2.8.8
fluxOperator:
  version: 0.58.1
  # The artifact that holds its CRDs, tagged v<version>.
  manifests: ghcr.io/controlplaneio-fluxcd/flux-operator-manifests

functions:
  function-python:
    package: xpkg.crossplane.io/crossplane-contrib/function-python:v0.5.0

# Providers that several families name. Each is installed while one of them is on. `activate` lists
# the managed kinds that Crossplane must switch on for it.
providers:
  provider-http:
    package: xpkg.upbound.io/crossplane-contrib/provider-http:v1.0.14
    activate: [requests.http.crossplane.io]
