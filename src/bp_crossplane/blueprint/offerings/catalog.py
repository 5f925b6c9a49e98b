"""The Open Service Broker v2 catalog of a blueprint's offerings."""

from bp_crossplane.blueprint.model import Blueprint
from bp_crossplane.blueprint.offerings.labels import FAMILY
from bp_crossplane.catalog import Service, catalog_of
from bp_crossplane.manifests import Json


def broker_catalog(blueprint: Blueprint) -> Json:
    """Return what the broker answers to GET /v2/catalog."""
    apis = [api for api in blueprint.apis if api.family == FAMILY]
    compositions = [each.data for api in apis for each in api.compositions.values()]
    return catalog_of(Service.read_all((api.xrd.data for api in apis), compositions))
