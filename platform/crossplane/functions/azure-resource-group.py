"""An Azure resource group."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.cloud import CloudClaim
from shared.cloud_resource import Resource, live_fields
from shared.core import Composite, run

RESOURCE_GROUP = ("azure.upbound.io/v1beta1", "ResourceGroup")


def compose_group(xr: Composite) -> None:
    """Ask for the group, and tell the claims within it where it is."""
    claim, parameters = CloudClaim(xr, "group"), xr.parameters
    place = {"location": parameters["location"]}
    tags = ("tags", parameters.get("tags", {}))
    group = Resource("group", RESOURCE_GROUP, claim.name, place, tags=tags)
    claim.compose([group], protected=parameters["deletionProtection"])
    claim.publish(place | {"groupId": live_fields(xr, "group").get("id")})


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_group)
