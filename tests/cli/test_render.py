import pytest

from bp_crossplane.blueprint import EXTERNAL_NAME, is_placeholder_id
from bp_crossplane.manifests import dump_all, parse_documents
from support import REPO
from support.blueprint.shipped import hetzner_claim
from support.harness.cli import bp
from support.hetzner.provider import Hetzner

NETWORK = hetzner_claim("Network", networkZone="eu-central", subnetIpRange="10.0.1.0/24")
SERVER = hetzner_claim("Server", networkRef={"name": "a"})


@pytest.fixture
def render(tmp_path):
    def run(claims, *flags, observed=None):
        (tmp_path / "claims.yaml").write_text(dump_all(claims))
        if observed is not None:
            (tmp_path / "observed.yaml").write_text(dump_all(observed))
            flags += ("--observed", "observed.yaml")
        result = bp("render", "claims.yaml", *flags, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return [document.data for document in parse_documents(result.stdout, "stdout")]

    return run


def kinds(objects):
    return [obj["kind"] for obj in objects]


def test_a_referenced_claim_gets_a_marked_placeholder(render):
    composite, server = render([SERVER])
    assert composite["metadata"]["annotations"] == {
        "compose.openova.io/placeholders": "HetznerNetwork default/a"
    }
    assert is_placeholder_id(server["spec"]["forProvider"]["network"][0]["networkId"])


def test_an_adopted_referent_lends_its_real_id(render):
    composite, server, *_ = render([SERVER, hetzner_claim("Network", adopts="5")])
    assert "annotations" not in composite["metadata"]
    assert server["spec"]["forProvider"]["network"] == [{"networkId": 5}]


def test_the_output_with_its_status_can_be_fed_back_until_all_is_ready(render):
    hetzner, observed, seen = Hetzner(), [], []
    for _ in range(7):
        marks = {it["metadata"]["name"]: it["metadata"].get("annotations", {}) for it in observed}
        provided = {
            name: {EXTERNAL_NAME: it[EXTERNAL_NAME]}
            for name, it in marks.items()
            if EXTERNAL_NAME in it
        }
        observed = render([SERVER, NETWORK], observed=observed)
        seen.append(list(dict.fromkeys(k for k in kinds(observed) if k != "ClusterUsage")))
        for obj in (it for it in observed if "forProvider" in it["spec"]):
            metadata = obj["metadata"]
            metadata |= {
                "generation": 1,
                "annotations": provided.get(metadata["name"], {}) | metadata["annotations"],
            }
            hetzner.reconcile(obj)

    assert seen[:3] == [
        ["XHetznerServer", "XHetznerNetwork", "Network"],
        ["XHetznerServer", "XHetznerNetwork", "Network", "Subnet"],
        ["XHetznerServer", "Server", "XHetznerNetwork", "Network", "Subnet"],
    ]
    server = next(it for it in observed if it["kind"] == "Server")
    assert observed[0]["status"]["serverId"] == server["metadata"]["annotations"][EXTERNAL_NAME]
    assert {it["status"] for it in observed[0]["status"]["conditions"]} == {"True"}


def test_the_example_settles_into_its_golden_file():
    result = bp("render", "examples/sovereign.yaml", "--settled", cwd=REPO)
    golden = REPO / "tests/golden/sovereign.yaml"
    rewrite = f"./bp render examples/sovereign.yaml --settled > {golden.relative_to(REPO)}"
    assert result.stdout == golden.read_text(), f"if the change is meant, run {rewrite}"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (dump_all([hetzner_claim("Volume", size=1)]), "claims.yaml:9: error: "),
        ("", "holds no claim"),
    ],
    ids=["refused", "empty"],
)
def test_bad_input_prints_no_stream(tmp_path, content, words):
    (tmp_path / "claims.yaml").write_text(content)
    result = bp("render", "claims.yaml", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr
