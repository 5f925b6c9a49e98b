"""A CRD for each of provider-hetzner's kinds that BP_CRDS lacks, made from our own table.

It lets the kind be served. It cannot show that the table is right, as a real CRD does.
"""

from support.blueprint.shipped import own_blueprint

OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def missing_crds(real):
    served = {(crd["spec"]["group"], crd["spec"]["names"]["kind"]) for crd in real}
    return [
        _crd(table)
        for table in own_blueprint().tables.values()
        if table.group.endswith(".hetzner.crossplane.io")
        and (table.group, table.kind) not in served
    ]


def _crd(table):
    schema = table.to_kind().schema
    spec = schema["properties"]["spec"]["properties"]
    spec["initProvider"] = OPEN
    reported = spec["forProvider"]["properties"] | {"id": {"type": "string"}}
    at_provider = {"type": "object", "properties": reported}
    schema["properties"]["status"] = OPEN | {"properties": {"atProvider": at_provider}}
    plural = f"{table.kind.lower()}s"
    version = {"name": table.api_version.partition("/")[2], "served": True, "storage": True}
    version |= {"schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{table.group}"},
        "spec": {
            "group": table.group,
            "scope": "Cluster",
            "names": {"kind": table.kind, "plural": plural, "categories": ["managed"]},
            "versions": [version],
        },
    }
