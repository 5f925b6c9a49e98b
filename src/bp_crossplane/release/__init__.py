"""Builds the chart, the bundle and the broker's image, and takes them to a registry, signed.

`build` validates and packages, `artifacts` and `broker_image` make what a registry holds, and
`publish` pushes it through `registry` and `signing`. `history` fetches the release before this one,
and `crds` the CRDs of the pinned packages.
"""
