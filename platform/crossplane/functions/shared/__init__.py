"""Helpers that the build bundles with each script that imports them."""

# core, guard, managed, references, drift, kinds   for every family
# hetzner*, parts, part_removals                   Hetzner, whose resources have IDs
# cloud*, aws, azure                               AWS, Azure and GCP, whose resources have names
# http_request, busbar                             APIs that provider-http calls
# patches, transforms, field_paths, go_format,
# verdicts                                         offerings
