"""Clusters that real OpenTofu makes in a loopback project, from the modules in modules/."""

import json
import shlex
from pathlib import Path

from support.adopt.tofu import Tofu
from support.blueprint.shipped import PUBLIC_KEY
from support.harness.programs import need

MODULES = Path(__file__).parent / "modules"
SHAPES = ("kube_hetzner", "hcloud_k8s", "hcloud_talos")
SELECTOR = "cluster=north"
OURS = {"cluster": "north"}


class Estate:
    """A root module that only calls one other, which the test never edits."""

    def __init__(self, shape, project, folder):
        self.shape, self.project = shape, project
        self.tofu = Tofu(folder, need("terraform-provider-hcloud").parent)
        self.state, self.removed = folder / "terraform.tfstate", folder / "removed.tf"
        self._call = folder / "main.tf.json"
        call = {"source": str(MODULES / shape), "public_key": PUBLIC_KEY}
        root = {"terraform": {"required_providers": {"hcloud": {"source": "hetznercloud/hcloud"}}}}
        if 'provider "hcloud"' in (MODULES / shape / "main.tf").read_text():
            call["hcloud"] = project.credentials
        else:
            root["provider"] = {"hcloud": project.credentials}
        (folder / "provider.tf.json").write_text(json.dumps(root))
        self._call.write_text(json.dumps({"module": {"cluster": call}}))
        self.tofu("get")
        self.tofu("apply", "-auto-approve")
        self._run_controllers()
        self.tofu("apply", "-refresh-only", "-auto-approve")
        project.take_changes()

    def forget(self, report):
        """Do as the report says. Returns the actions of the plan that is then applied."""
        for line in report.splitlines():
            if line.startswith("  tofu "):
                self.tofu(*shlex.split(line)[1:])
        self._call.unlink()
        self.tofu("plan", "-out=plan")
        changes = json.loads(self.tofu("show", "-json", "plan")).get("resource_changes", [])
        self.tofu("apply", "plan")
        return {action for each in changes for action in each["change"]["actions"]}

    def _run_controllers(self):
        """What controllers, Packer and backups do to a project. Each thing matches SELECTOR."""
        project, by_hand = self.project, self.project.by_hand
        node = next(iter(project.resources["server"].values()))
        (place,), where = node["private_net"], node["location"]["name"]
        by_hand("network", "north", "add_route", destination="10.0.128.0/24", gateway=place["ip"])
        labels = OURS | {"managed-by": "csi-driver"}
        by_hand("volume", "pvc-1", "create", size=10, server=node["id"], labels=labels)
        settings = {"server_type": "cx23", "image": "ubuntu-24.04", "location": where}
        by_hand("server", "burst", "create", labels=OURS | {"hcloud/node-group": "a"}, **settings)
        talos = OURS | {"os": "talos"}
        by_hand("image", "talos", "create", type="snapshot", server=node["id"], labels=talos)
        by_hand("image", "nightly", "create", type="backup", server=node["id"], labels=OURS)
        if ingress := project.named("load_balancer", "north-ingress"):
            ingress["labels"]["hcloud-ccm/service-uid"] = "00000000-0000-4000-8000-000000000001"
            act = ("load_balancer", "north-ingress")
            by_hand(*act, "add_target", type="server", server={"id": node["id"]})
            by_hand(*act, "add_service", protocol="tcp", listen_port=80, destination_port=30080)
        if project.named("floating_ip", "north-api-ipv4"):
            by_hand("floating_ip", "north-api-ipv4", "assign", server=node["id"])
