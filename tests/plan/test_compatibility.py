"""Which changes to an XRD break stored claims, and which version each calls for."""

import copy

import pytest

from bp_crossplane.blueprint import chart_files
from bp_crossplane.manifests import Document, dump, parse_documents
from bp_crossplane.plan import check_release
from bp_crossplane.plan.versioning import compare_charts
from bp_crossplane.workspace import Workspace
from support.blueprint.shipped import own_blueprint

FIELDS = {
    "size": {"type": "integer", "minimum": 10, "maximum": 100},
    "tier": {"type": "string", "enum": ["gold", "iron"], "default": "iron"},
    "name": {"type": "string"},
    "ports": {"type": "array", "items": {"type": "integer"}},
    "labels": {"type": "object", "additionalProperties": {"type": "string"}},
}
SAMPLE = {
    "apiVersion": "example.net/v1",
    "kind": "Disk",
    "metadata": {"name": "a"},
    "spec": {"name": "Data"},
}


def chart(version="1.2.3", required=(), claim="Disk", served="v1", top=None, **changes):
    """A chart of one XRD. Each change is laid over a field's schema, and None removes the field."""
    fields = {
        name: FIELDS.get(name, {}) | changes.get(name, {})
        for name in FIELDS | changes
        if changes.get(name, {}) is not None
    }
    spec = {"type": "object", "required": list(required), "properties": copy.deepcopy(fields)}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    xrd = {
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "CompositeResourceDefinition",
        "metadata": {"name": "xdisks.example.net"},
        "spec": {
            "group": "example.net",
            "names": {"kind": "XDisk", "plural": "xdisks"},
            "claimNames": {"kind": claim, "plural": "disks"},
            "versions": [{"name": served, "served": True, "referenceable": True, "schema": schema}],
        }
        | (top or {}),
    }
    return {"Chart.yaml": dump({"version": version}), "apis/disks/xrd-disk.yaml": dump(xrd)}


def compare(old, new):
    return compare_charts(old, new, lambda: [Document("a.yaml", SAMPLE)])


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"Chart.yaml": "version: 1.2.3"}, "Disk: the kind is removed"),
        (chart(claim="Drive"), "Disk: the kind is removed, since claimNames changes"),
        (
            chart(top={"names": {"kind": "XDisk", "plural": "xdisks", "shortNames": ["xd"]}}),
            "Disk: names changes, which Crossplane refuses",
        ),
        (chart(top={"scope": "Cluster"}), "Disk: scope changes"),
        (chart(top={"enforcedCompositionRef": {"name": "a"}}), "Disk: enforcedCompositionRef"),
        (chart(served="v2"), "Disk: version v1 is removed"),
        (chart(size=None), "Disk spec.size: the field is removed"),
        (
            chart(name={"type": "integer"}),
            "Disk spec.name: the type changes from string to integer",
        ),
        (chart(required=["size"]), "Disk spec.size: the field is newly required"),
        (chart(size={"minimum": 20}), "Disk spec.size: minimum is tightened from 10 to 20"),
        (chart(name={"maxLength": 9}), "Disk spec.name: maxLength is tightened from none to 9"),
        (chart(tier={"enum": ["iron"]}), 'Disk spec.tier: the enum is tightened, and loses "gold"'),
        (chart(name={"enum": ["a"]}), 'Disk spec.name: enum is tightened from none to ["a"]'),
        (chart(tier={"default": "gold"}), 'Disk spec.tier: the default changes from "iron" to'),
        (chart(ports={"items": {"type": "string"}}), "Disk spec.ports[]: the type changes"),
        (chart(ports={"x-kubernetes-list-type": "set"}), "Disk spec.ports: x-kubernetes-list-type"),
        (
            chart(labels={"additionalProperties": {"type": "string", "minLength": 1}}),
            "Disk spec.labels.*: minLength is tightened",
        ),
        (
            chart(name={"pattern": "^[a-z]+$"}),
            "Disk spec.name: a new rule refuses Disk a (a.yaml:1)",
        ),
        (
            chart(name={"x-kubernetes-validations": [{"rule": "self != oldSelf"}]}),
            "Disk spec.name: a new rule refuses Disk a",
        ),
    ],
)
def test_each_break_is_named(new, expected):
    (found,) = compare(chart(), new).compatibility.breaks
    assert str(found).startswith(expected)


@pytest.mark.parametrize(
    "new",
    [
        chart(colour={"type": "string", "default": "red"}),
        chart(
            mount={"type": "object", "required": ["at"], "properties": {"at": {"type": "string"}}}
        ),
        chart(size={"minimum": 1, "maximum": 1000, "description": "In GB."}),
        chart(tier={"enum": ["iron", "gold", "tin"]}),
        chart(required=["tier"]),
        chart(name={"pattern": "^[A-Za-z]+$", "minLength": 0}),
    ],
)
def test_what_every_stored_claim_survives_is_no_break(new):
    change = compare(chart(), new)
    assert change.files and not change.compatibility.breaks


@pytest.mark.parametrize(
    ("old", "new", "change", "fitting"),
    [
        ("1.2.3", "1.2.3", "none", None),
        ("1.2.3", "1.2.2", "none", "1.2.4"),
        ("1.2.3", "1.2.3", "compatible", "1.2.4"),
        ("1.2.3", "1.2.3+2", "compatible", "1.2.4"),
        ("1.2.3", "1.2.4-rc.1", "compatible", None),
        ("1.9.0", "1.10.0", "compatible", None),
        ("1.2.3", "1.3.0", "breaking", "2.0.0"),
        ("1.2.3", "0.9.0", "breaking", "2.0.0"),
        ("1.2.3", "2.0.0", "breaking", None),
        ("0.1.0", "0.1.1", "breaking", "0.2.0"),
        ("0.1.0", "0.2.0-rc.1", "breaking", None),
        ("0.2.0-rc.1", "0.2.0", "breaking", None),
        ("0.2.1-rc.1", "0.2.1", "breaking", "0.3.0"),
    ],
)
def test_a_version_must_fit_its_change(old, new, change, fitting):
    edit = {"none": {}, "compatible": {"size": {"maximum": 200}}, "breaking": {"size": None}}
    hazard = compare(chart(old), chart(new, **edit[change])).hazard
    assert (hazard and hazard.safe_way[0].split()[4].rstrip(":")) == fitting


def test_a_release_is_held_against_the_published_chart(tmp_path):
    def findings(version):
        published = chart_files(own_blueprint())
        metadata = parse_documents(published["Chart.yaml"], "Chart.yaml")[0].data
        published["Chart.yaml"] = dump(dict(sorted(metadata.items())) | {"version": version})
        path = next(each for each in published if "xrd-hetzner-volume" in each)
        published[path] = published[path].replace("maximum: 10240", "maximum: 20000")
        found = check_release(Workspace(tmp_path), own_blueprint(), published)
        return [(each.severity, each.rule, each.file.rpartition("/")[2]) for each in found]

    assert findings(own_blueprint().version) == [
        ("error", "api-break", "xrd-hetzner-volume.yaml"),
        ("error", "version", "Chart.yaml"),
    ]
    assert findings("0.0.1") == [("warning", "api-break", "xrd-hetzner-volume.yaml")]
