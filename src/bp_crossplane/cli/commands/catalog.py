"""The task that shows the offerings as a service broker would."""

import json

from bp_crossplane.cli.frame import Context, command
from bp_crossplane.cli.output import result
from bp_crossplane.workspace import Workspace


@command()
def catalog(ctx: Context) -> None:
    """Print the offerings as an Open Service Broker v2 catalog, in JSON."""
    from bp_crossplane.blueprint import broker_catalog, load_blueprint

    offered = broker_catalog(load_blueprint(Workspace.find()))
    result(json.dumps(offered, indent=2, ensure_ascii=False))
