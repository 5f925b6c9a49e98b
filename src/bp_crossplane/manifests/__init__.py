"""YAML and JSON as Kubernetes reads them, with positions; objects, and findings about them."""

from bp_crossplane.manifests.documents import (
    Document,
    parse_documents,
    parse_source,
    read_documents,
)
from bp_crossplane.manifests.edits import with_changes
from bp_crossplane.manifests.events import MAX_NESTING
from bp_crossplane.manifests.fields import FieldPath, Json, did_you_mean, format_path, nearest, some
from bp_crossplane.manifests.findings import (
    Finding,
    FindingsError,
    Severity,
    escape_controls,
    escape_markdown,
    format_findings,
)
from bp_crossplane.manifests.objects import (
    Identity,
    Level,
    field,
    group_of,
    is_a,
    leaves,
    mappings_at,
    name_of,
    namespace_of,
    text_at,
)
from bp_crossplane.manifests.released import encoding_of
from bp_crossplane.manifests.sops import SOPS_MARK, is_encrypted, without_sops
from bp_crossplane.manifests.text import (
    MAX_FILE_BYTES,
    as_saved,
    decode,
    read_text,
    with_line_ends_of,
)
from bp_crossplane.manifests.values import MAX_ALIAS_VALUES
from bp_crossplane.manifests.writer import dump, dump_all

__all__ = [
    "MAX_ALIAS_VALUES",
    "MAX_FILE_BYTES",
    "MAX_NESTING",
    "SOPS_MARK",
    "Document",
    "FieldPath",
    "Finding",
    "FindingsError",
    "Identity",
    "Json",
    "Level",
    "Severity",
    "as_saved",
    "decode",
    "did_you_mean",
    "dump",
    "dump_all",
    "encoding_of",
    "escape_controls",
    "escape_markdown",
    "field",
    "format_findings",
    "format_path",
    "group_of",
    "is_a",
    "is_encrypted",
    "leaves",
    "mappings_at",
    "name_of",
    "namespace_of",
    "nearest",
    "parse_documents",
    "parse_source",
    "read_documents",
    "read_text",
    "some",
    "text_at",
    "with_changes",
    "with_line_ends_of",
    "without_sops",
]
