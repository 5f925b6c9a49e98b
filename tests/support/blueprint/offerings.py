"""A service definition to vary, and short ways to load it and to run an instance of it."""

import copy
import shutil
import tempfile
from pathlib import Path

from bp_crossplane.blueprint import EXTERNAL_NAME, composite_for, reconcile
from bp_crossplane.blueprint.offerings import load_offerings
from bp_crossplane.manifests import dump, parse_documents
from bp_crossplane.workspace import Workspace
from support import REPO
from support.blueprint.shipped import own_blueprint

FOLDER = "platform/crossplane/offerings"
LANTERN = (REPO / "tests/offerings/lantern.yaml").read_text(encoding="utf-8")
SERVICE_ID = "0b7c1f0e-52a3-4d0c-9a57-3c1d6f2e8a01"
PLANS = {
    "small": "1c8d2a1f-63b4-4e1d-8b68-4d2e7a3f9b12",
    "medium": "2d9e3b2a-74c5-4f2e-9c79-5e3f8b4a0c23",
}
KEY = "01_chart"
SYN = "service.syn.tools/"


def lantern(*patches):
    """The service's definition, with more patches after its own."""
    (document,) = parse_documents(LANTERN, "lantern.yaml")
    service = document.data["parameters"]["spks_crossplane"]["serviceDefinitions"]["lantern-k8s"]
    entry_of(service)["patches"] += patches
    return service


def entry_of(service):
    return service["baseComposition"]["resources"][KEY]


def write_offering(root, content, name="lantern.yaml"):
    """Write bytes, text or a service's definition into a workspace, and return the workspace."""
    if isinstance(content, dict):
        content = dump({"serviceDefinitions": {"lantern-k8s": content}})
    path = root / FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Workspace(root)


def apis_in(workspace):
    """Load a workspace's offerings without templating its other APIs."""
    return load_offerings(workspace, own_blueprint().tables)


def api_of(content, name="lantern.yaml"):
    with tempfile.TemporaryDirectory() as root:
        (api,) = apis_in(write_offering(Path(root), content, name))
    return api


def instance(plan="small", name="logs", *, labels=None, annotations=None, **parameters):
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    return {
        "apiVersion": "syn.tools/v1",
        "kind": "CompositeLanternInstance",
        "metadata": {field: value for field, value in metadata.items() if value},
        "spec": {"compositionRef": {"name": PLANS[plan]}}
        | ({"parameters": parameters} if parameters else {}),
    }


def run_instance(api, obj, release=None, secret=None):
    """One reconcile, with the Release and its Secret's content if they exist."""
    observed = {KEY: release} if release else {}
    values = own_blueprint().values()
    return reconcile(api, composite_for(api, obj), values, None, observed, {KEY: secret or {}})


def deployed(rendered, *, synced="True"):
    """The Release of a reconcile, as provider-helm leaves it."""
    release = copy.deepcopy(rendered.resources[KEY])
    release["metadata"]["annotations"].setdefault(EXTERNAL_NAME, release["metadata"]["name"])
    conditions = [{"type": "Ready", "status": "True"}, {"type": "Synced", "status": synced}]
    status = {"atProvider": {"state": "deployed", "revision": 2}, "conditions": conditions}
    return release | {"status": status}


def write_vshn_services(root):
    """Write the Redis and MariaDB services of VSHN's broker, and return the workspace."""
    source = REPO / "tests/offerings/vshn"
    (root / "platform/crossplane/kinds").mkdir(parents=True, exist_ok=True)
    shutil.copy(source / "sql.yaml", root / "platform/crossplane/kinds")
    for name in ("redis.yaml", "mariadb.yaml"):
        write_offering(root, (source / name).read_bytes(), name)
    return Workspace(root)
