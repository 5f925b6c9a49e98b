"""Templates XRDs, Compositions and offerings, admits claims, and packages the chart.

Start at `model` for what a Blueprint holds, `assembly` for how it is made of the sources, and
`chart` for what Helm gets. The modules named `*_checks` find a blueprint's own faults.
"""

from typing import TYPE_CHECKING

from bp_crossplane.blueprint.released import HOMES
from bp_crossplane.exports import on_demand

if TYPE_CHECKING:
    from bp_crossplane.blueprint.chart import (
        Chart,
        chart_files,
        package_chart,
        release_size,
        staged_chart,
        template_chart,
        write_chart,
    )
    from bp_crossplane.blueprint.claims import (
        EXTERNAL_NAME,
        Admitted,
        Claim,
        admit_objects,
        read_files,
        unchecked_findings,
    )
    from bp_crossplane.blueprint.families import Family, load_families, load_packages
    from bp_crossplane.blueprint.loading import load_blueprint
    from bp_crossplane.blueprint.model import CHART_NAME, GROUP, STAGES, Api, Blueprint
    from bp_crossplane.blueprint.offerings import broker_catalog
    from bp_crossplane.blueprint.report import Emitted, Report
    from bp_crossplane.blueprint.scripts import load_script
    from bp_crossplane.blueprint.source_checks import check_blueprint
    from bp_crossplane.blueprint.tables import Field, Table
else:
    __getattr__ = on_demand(__name__, HOMES)

__all__ = [
    "CHART_NAME",
    "EXTERNAL_NAME",
    "GROUP",
    "STAGES",
    "Admitted",
    "Api",
    "Blueprint",
    "Chart",
    "Claim",
    "Emitted",
    "Family",
    "Field",
    "Report",
    "Table",
    "admit_objects",
    "broker_catalog",
    "chart_files",
    "check_blueprint",
    "load_blueprint",
    "load_families",
    "load_packages",
    "load_script",
    "package_chart",
    "read_files",
    "release_size",
    "staged_chart",
    "template_chart",
    "unchecked_findings",
    "write_chart",
]
__all__.extend(HOMES)
