"""APIs such as a fleet repository would add: a bucket in a toy cloud, and a pool of servers."""

import textwrap

from bp_crossplane.manifests import dump

SOURCES = "platform/crossplane"
BUCKET_API = "storage.toy.example.net/v1"

_XRD = """\
@% extends "partials/xrd.yaml" %@
@% set kind = "{kind}" %@
@% set family = "{family}" %@
@% set columns = {{"NOTE": ".status.note"}} %@
@% block description %@
An API of one's own.
@% endblock %@
@% block spec %@
properties:
  parameters: {{type: object, x-kubernetes-preserve-unknown-fields: true}}
@% endblock %@
@% block status %@
note: {{type: string}}
@% endblock %@
"""
_COMPOSITION = '@% extends "partials/composition.yaml" %@\n@% set kind = "{kind}" %@\n'
_SCRIPT = """\
from shared.core import API_VERSION, run
from shared.managed import is_healthy, managed_resource


def build(xr):
{body}


def compose(req, rsp):
    run(req, rsp, build)
"""

# The replica needs the bucket's ARN, which only the provider can tell.
BUCKET = f"""
EVERYTHING = ["Observe", "Create", "Update", "Delete"]

def add(key, kind, fields):
    resource = managed_resource(
        xr, key, ("{BUCKET_API}", kind), fields, EVERYTHING, provider_config="default"
    )
    xr.add(key, resource, ready=is_healthy(xr.observed.get(key)))

add("bucket", "Bucket", {{"size": xr.parameters.get("size", 1)}})
bucket = xr.observed.get("bucket")
arn = bucket and bucket.status.get("atProvider", {{}}).get("arn")
if xr.parameters.get("replicated") and arn:
    add("replica", "Replica", {{"source": arn}})
elif xr.parameters.get("replicated") and xr.parameters.get("complaint"):
    xr.not_ready(xr.parameters["complaint"], "The bucket has no ARN yet.")
"""
POOL = """
def add(key, kind, parameters):
    spec = {"parameters": parameters, "management": xr.parameters.get("management", "Own")}
    name = f"{xr.name}-{key}"
    observed = xr.observed.get(key)
    resource = {"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec}
    xr.add(key, resource, ready=bool(observed and observed.is_true("Ready")))

wanted = {"serverType": "cx33", "region": "fsn1", "image": "ubuntu-24.04"}
wanted |= {name: xr.parameters[name] for name in wanted if name in xr.parameters}
if xr.parameters.get("firewalled"):
    add("wall", "XHetznerFirewall", {"name": xr.name})
    wanted["firewallRefs"] = [{"name": f"{xr.name}-wall"}]
for number in range(xr.parameters.get("count", 2)):
    add(f"node-{number}", "XHetznerServer", wanted | {"name": f"{xr.name}-{number}"})
"""


def write(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def add_api(root, kind, body, family="hetzner"):
    name = kind.lower()
    write(root, f"{SOURCES}/compositions/xrd-{name}.yaml", _XRD.format(kind=kind, family=family))
    write(root, f"{SOURCES}/compositions/composition-{name}.yaml", _COMPOSITION.format(kind=kind))
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    write(root, f"{SOURCES}/functions/{name}.py", _SCRIPT.format(body=body))


def add_table(root, kind, fields, **facts):
    table = {"apiVersion": BUCKET_API, "kind": kind, "forProvider": fields, **facts}
    write(root, f"{SOURCES}/kinds/toy-{kind.lower()}.yaml", dump(table))


def add_bucket_api(root, **facts):
    """Add the family toy with its API, and give the Bucket's table these facts."""
    write(root, f"{SOURCES}/families/toy/family.yaml", "values: {enabled: true}\n")
    add_api(root, "Bucket", BUCKET, "toy")
    add_table(root, "Bucket", {"size": "number"}, **facts)
    add_table(root, "Replica", {"source": "string"})


def call_another_function(root, kind):
    name = kind.lower()
    composition = {
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "Composition",
        "metadata": {"name": f"{name}.compose.openova.io"},
        "spec": {
            "compositeTypeRef": {"apiVersion": "compose.openova.io/v1alpha1", "kind": f"X{kind}"},
            "mode": "Pipeline",
            "pipeline": [{"step": "compose", "functionRef": {"name": "function-kcl"}}],
        },
    }
    write(root, f"{SOURCES}/compositions/composition-{name}.yaml", dump(composition))


def own_claim(kind, name="a", **parameters):
    return {
        "apiVersion": "compose.openova.io/v1alpha1",
        "kind": kind,
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"parameters": parameters},
    }
