"""The native plane's example objects, and a sovereign that runs them."""

import copy

from bp_crossplane.adopt.native import plan_native_adoption
from bp_crossplane.fleet import Fleet, add_cluster
from bp_crossplane.fleet.operators import Operators
from bp_crossplane.workspace import Workspace, write_files
from support import REPO
from support.blueprint.shipped import objects_in, own_blueprint

CLOUDS = ("aws", "azure", "gcp")
EAST = "east.example.net"


def operator_of(cloud):
    return next(it for it in Operators.of(own_blueprint()).known if it.cloud == cloud)


def native_example(cloud):
    return copy.deepcopy(objects_in(REPO / "examples/native" / f"{cloud}.yaml"))


def of_kind(objects, kind):
    return next(each for each in objects if each["kind"] == kind)


def annotated(obj, *marks):
    """A copy with these annotations, each written as `key: value`."""
    obj = copy.deepcopy(obj)
    obj["metadata"].setdefault("annotations", {}).update(each.split(": ") for each in marks)
    return obj


def marked(cloud, objects):
    operator = operator_of(cloud)
    return [annotated(it, operator.keep_mark) if operator.manages(it) else it for it in objects]


class NativeSovereign:
    """Adds EAST to a FleetRepository, on the native plane, and commits these objects."""

    def __init__(self, repo, cloud, objects):
        self.repo = repo
        add_cluster(Workspace(repo.root), EAST, "native", cloud)
        self.runs(*objects)
        repo.commit()

    def runs(self, *objects):
        self.repo.native(*objects, on=EAST)
        if not objects:
            self.repo.write(
                self.repo.infrastructure(EAST) / "resource-plane/native/objects.yaml", ""
            )

    def adopt(self):
        adoption = plan_native_adoption(Fleet(Workspace(self.repo.root)), own_blueprint(), EAST)
        write_files(adoption.files)
        return adoption

    def switch(self):
        self.repo.switch("crossplane", on=EAST)
        self.repo.replace("bootstrap.toml", '= "native"', '= "crossplane"')
