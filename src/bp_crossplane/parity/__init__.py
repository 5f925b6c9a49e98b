"""Native objects and composed resources, both reduced to cloud facts, and how they differ."""

from bp_crossplane.parity.comparison import differences, resources_of
from bp_crossplane.parity.facts import (
    ANY,
    Cloud,
    Resource,
    Translation,
    UnsupportedError,
    translation_of,
)
from bp_crossplane.parity.native import Fields, NativeObject
from bp_crossplane.parity.reading import Reading, cloud_of, read_native

__all__ = [
    "ANY",
    "Cloud",
    "Fields",
    "NativeObject",
    "Reading",
    "Resource",
    "Translation",
    "UnsupportedError",
    "cloud_of",
    "differences",
    "read_native",
    "resources_of",
    "translation_of",
]
