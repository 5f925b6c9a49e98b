"""Hand-written files for `bp render --observed`."""

import pytest

from bp_crossplane.blueprint import Report, admit_objects
from bp_crossplane.manifests import FindingsError, dump_all, parse_documents
from bp_crossplane.simulate import Preview
from support.blueprint.shipped import hetzner_claim, own_blueprint

CLAIM = hetzner_claim("Server", userDataFrom={"secretKeyRef": {"name": "join", "key": "script"}})
SERVER = {
    "apiVersion": "server.hetzner.crossplane.io/v1alpha1",
    "kind": "Server",
    "metadata": {"name": "a", "annotations": {"crossplane.io/composition-resource-name": "server"}},
    "status": {"atProvider": {"id": "42"}},
}
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "join"}}


def preview(*observed):
    documents = parse_documents(dump_all([CLAIM]), "claims.yaml")
    claims = admit_objects(own_blueprint(), documents, Report()).claims
    return Preview(own_blueprint(), claims, parse_documents(dump_all(observed), "observed.yaml"))


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (SERVER | {"metadata": None}, "has no metadata"),
        (SERVER | {"metadata": {"labels": ["a"]}}, "metadata.labels is a list"),
        (SERVER | {"spec": "text"}, "spec"),
        (SERVER | {"status": {"atProvider": {"id": 42}}}, "id (42) is an integer"),
        (SERVER | {"status": {"conditions": [{"status": True}]}}, "status (true) is a boolean"),
        (SECRET | {"data": {"script": "hunter2"}}, "data.script"),
    ],
)
def test_what_a_script_would_misread_is_refused(obj, words):
    with pytest.raises(FindingsError) as refusal:
        preview(obj).stream()
    (finding,) = refusal.value.findings
    assert (finding.file, words in finding.message) == ("observed.yaml", True)
    assert "hunter2" not in finding.message


def test_a_secret_may_have_string_data():
    assert "userData: hello" in preview(SECRET | {"stringData": {"script": "hello"}}).stream()


def test_a_resource_that_lacks_its_key_is_noticed():
    assert preview(SERVER | {"metadata": {"name": "a"}}).ignores_all_resources
    assert not preview(SERVER).ignores_all_resources
    assert not preview(SECRET).ignores_all_resources
