"""Templates XRDs, Compositions and offerings, runs a Composition, and packages the chart."""

from bp_crossplane.blueprint.chart import (
    chart_files,
    package_chart,
    release_size,
    staged_chart,
    template_chart,
    write_chart,
)
from bp_crossplane.blueprint.claim_checks import (
    Admitted,
    Claim,
    admit_documents,
    check_files,
    compose_claims,
    describe,
    read_files,
    unchecked_findings,
)
from bp_crossplane.blueprint.composites import EXTERNAL_NAME, Identity, composite_for, identity_of
from bp_crossplane.blueprint.engine import (
    CONDITION,
    RESOURCE_KEY,
    CompositionError,
    Lookup,
    Rendered,
    Requirement,
    reconcile,
)
from bp_crossplane.blueprint.families import Cloud, Family, UniqueKey, load_families, load_packages
from bp_crossplane.blueprint.lifetime import Provider, live_through, obliging_provider
from bp_crossplane.blueprint.loading import load_blueprint
from bp_crossplane.blueprint.model import CHART_NAME, GROUP, STAGES, Api, Blueprint
from bp_crossplane.blueprint.offerings import broker_catalog
from bp_crossplane.blueprint.placeholders import Placeholders, is_placeholder_id, placeholder_id
from bp_crossplane.blueprint.preview import Preview
from bp_crossplane.blueprint.report import Emitted, Report
from bp_crossplane.blueprint.scripts import Script, load_script
from bp_crossplane.blueprint.source_checks import check_blueprint
from bp_crossplane.blueprint.tables import Field, Table

__all__ = [
    "CHART_NAME",
    "CONDITION",
    "EXTERNAL_NAME",
    "GROUP",
    "RESOURCE_KEY",
    "STAGES",
    "Admitted",
    "Api",
    "Blueprint",
    "Claim",
    "Cloud",
    "CompositionError",
    "Emitted",
    "Family",
    "Field",
    "Identity",
    "Lookup",
    "Placeholders",
    "Preview",
    "Provider",
    "Rendered",
    "Report",
    "Requirement",
    "Script",
    "Table",
    "UniqueKey",
    "admit_documents",
    "broker_catalog",
    "chart_files",
    "check_blueprint",
    "check_files",
    "compose_claims",
    "composite_for",
    "describe",
    "identity_of",
    "is_placeholder_id",
    "live_through",
    "load_blueprint",
    "load_families",
    "load_packages",
    "load_script",
    "obliging_provider",
    "package_chart",
    "placeholder_id",
    "read_files",
    "reconcile",
    "release_size",
    "staged_chart",
    "template_chart",
    "unchecked_findings",
    "write_chart",
]
