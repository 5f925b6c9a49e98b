"""Builds the chart, the bundle and the broker's image, and takes them to a registry, signed.

`crds` goes the other way: it pulls the CRDs of the pinned packages.
"""
