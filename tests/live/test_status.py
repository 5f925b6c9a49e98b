"""One sovereign is broken and mended in turn, and `bp status` names the cause first each time.

Crossplane, the scripts and the provider are real. Flux and the package manager cannot run here, so
their conditions are set, echoes included. All is read with the manual's ClusterRole.
"""

import pytest
import yaml

from bp_crossplane.cli.status_report import as_text
from bp_crossplane.cluster import Cluster
from bp_crossplane.status import Survey
from support import REPO
from support.blueprint.shipped import hetzner_claim
from support.fleet.folders import NORTH
from support.harness.manual import blocks
from support.live.claims import FIREWALL, KEY, LONE_SERVER, LONE_VOLUME, edited, server_by_hand
from support.live.control_plane import NAMESPACE, PACKAGES
from support.status import flux

READER = "status-reader"
IN_USE = "crossplane.io/in-use"
FILE = "infrastructure/claims.yaml"
POOL = hetzner_claim("ServerPool", "workers", count=1, firewallRefs=[{"name": "wall"}])


class Watched:
    """A sovereign on the control plane, with its fleet repository and its Flux."""

    def __init__(self, sovereign, folder):
        self.sovereign, self.folder, self.api = sovereign, folder, sovereign.api
        self.claims, self._set = {}, {}
        self.flux_objects = list(flux.flux_objects(folder.load()).values())
        crds = {each["kind"]: flux.open_crd(each) for each in self.flux_objects}
        self.api.load_crds(crds.values())
        self.api.ensure_namespace("flux-system")
        for obj in self.flux_objects:
            self.api.apply({key: value for key, value in obj.items() if key != "status"})
        self.flux_says({})
        for kind in ("Provider", "Function"):
            self.packages_are(kind, healthy=True)
        self.survey = Survey(
            folder.workspace, context="test", kubeconfig=self._reader(), seconds=300
        )

    def commit(self, *claims, without=(), applied=True):
        for claim in map(edited, claims):
            claim["metadata"]["namespace"] = self.sovereign.namespace
            self.claims[claim["metadata"]["name"]] = claim
        for claim in without:
            del self.claims[claim["metadata"]["name"]]
        self.folder.write(FILE, list(self.claims.values()))
        if applied:
            self.sovereign.apply(*claims)
            self.sovereign.delete(*without)

    def flux_says(self, faults):
        for key, obj in flux.flux_objects(self.folder.load(), faults).items():
            if self._set.get(key) != obj["status"]:
                self.api.patch_status(obj, obj["status"])
                self._set[key] = obj["status"]

    def health_check_fails(self, *names):
        self.flux_says(flux.claims_fail(*(self.claims[name] for name in names)))

    def packages_are(self, kind, *, healthy):
        for package in self.api.list(PACKAGES, kind):
            # Earlier scenarios may have installed other providers, which stay healthy.
            is_well = healthy or package["metadata"]["name"] != "provider-hetzner"
            self.api.patch_status(package, flux.package_status(kind, healthy=is_well))

    def names(self, kind, name, reason):
        """Wait until this is the one cause, with all else as its echoes."""

        def is_named(status):
            causes = [(it.subject.identity[1::2], it.reason) for it in status.causes]
            return causes == [((kind, name), reason)]

        return self._until(is_named).causes[0]

    def recovers(self):
        self.flux_says({})
        return self._until(lambda status: status.state == "healthy")

    def line_at(self, subject):
        file, line = subject.place.split(":")
        assert file.endswith(f"{NORTH}/{FILE}")
        return self.folder.path(FILE).read_text().splitlines()[int(line) - 1].strip()

    def _until(self, holds):
        def look():
            (self.last,) = self.survey.take()
            assert not self.last.error
            return holds(self.last) and self.last

        try:
            return self.sovereign.until(look, every=2)
        except AssertionError as error:
            raise AssertionError(as_text([self.last], in_full=True)) from error

    def _reader(self):
        (role,) = (
            it for it in blocks(REPO / "docs/reference/bp/status.md", "yaml") if "ClusterRole" in it
        )
        role = self.api.apply(yaml.safe_load(role))
        group = {"apiGroup": "rbac.authorization.k8s.io"}
        self.api.apply(
            {"apiVersion": role["apiVersion"], "kind": "ClusterRoleBinding"}
            | {"metadata": {"name": READER}, "subjects": [group | {"kind": "User", "name": READER}]}
            | {"roleRef": group | {"kind": "ClusterRole", "name": role["metadata"]["name"]}}
        )
        config = yaml.safe_load(self.api.kubeconfig.read_text())
        config["users"][0]["user"]["as"] = READER
        path = self.api.folder / READER
        path.write_text(yaml.safe_dump(config))
        return str(path)


@pytest.fixture
def watched(sovereign, north, monkeypatch):
    watched = Watched(sovereign, north)
    # Earlier scenarios leave their claims on the plane, and are no part of this sovereign.
    list_all, earlier, is_recording = Cluster.list, set(), True

    def list_ours(cluster, resource, **options):
        for obj in list_all(cluster, resource, **options):
            is_shared = "fluxcd" in resource.api_version or resource.kind in (
                *("Provider", "Function", "CompositeResourceDefinition", "ProviderConfig"),
            )
            if is_recording and not is_shared:
                earlier.add(obj["metadata"]["uid"])
            if obj["metadata"]["uid"] not in earlier:
                yield obj

    monkeypatch.setattr(Cluster, "list", list_ours)
    sovereign.until(lambda: not watched.survey.take()[0].error)
    is_recording = False
    yield watched
    for obj in watched.flux_objects:
        sovereign.api.delete(obj)


def test_each_way_of_breaking_a_sovereign_is_named_first(watched, sovereign, hetzner):
    web = edited(LONE_SERVER, adopts=server_by_hand(hetzner))
    watched.commit(web)
    status = watched.recovers()
    assert (status.chart_version, status.applied_commit) == ("0.1.0", flux.COMMIT)
    assert (status.ready_claims, status.claims) == (1, 1)

    break_the_delivery(watched)
    break_the_credentials(watched, sovereign, hetzner, web)
    break_the_provider(watched, sovereign)
    change_the_server_by_hand(watched, sovereign, hetzner, web)
    break_a_pool(watched, sovereign, hetzner)


def break_the_delivery(watched):
    watched.commit(KEY, applied=False)
    watched.flux_says(flux.GIT_REFUSES)
    cause = watched.names(*flux.GIT, "GitOperationFailed")
    assert "key" in [each.identity.name for each in cause.affected]

    watched.flux_says({})
    cause = watched.names("HetznerSSHKey", "key", "NotInCluster")
    assert watched.line_at(cause.subject) == "name: key"

    invalid = edited(watched.claims["key"], publicKey=None)
    refusal = watched.api.dry_run_apply(invalid).message
    watched.flux_says(flux.claims_refused(f"HetznerSSHKey/default/key dry-run failed: {refusal}"))
    assert "publicKey" in watched.names(*flux.CLAIMS, "ReconciliationFailed").message
    watched.commit(without=[KEY], applied=False)

    watched.flux_says(flux.BAD_SIGNATURE)
    assert "no matching signatures" in watched.names(*flux.CHART, "VerificationError").message
    watched.recovers()


def break_the_credentials(watched, sovereign, hetzner, web):
    def look_again():
        sovereign.nudge(list(sovereign.composed(web).values()))

    config = sovereign.namespace
    sovereign.use_credentials(hetzner.credentials | {"token": "x" * 64})
    look_again()
    watched.health_check_fails("web")
    cause = watched.names("ProviderConfig", config, "CredentialsRefused")
    assert "unable to authenticate (unauthorized)" in cause.message
    assert f"{NAMESPACE}/{config}" in cause.advice
    assert watched.line_at(cause.claim) == "name: web"

    sovereign.api.delete(sovereign.api.get("v1", "Secret", config, NAMESPACE))
    look_again()
    cause = watched.names("ProviderConfig", config, "SecretMissing")
    assert cause.advice == f"Create the Secret {NAMESPACE}/{config}, with the key credentials."

    stored = sovereign.api.get("hetzner.crossplane.io/v1beta1", "ProviderConfig", config)
    sovereign.api.delete(stored)
    sovereign.api.patch(stored, {"metadata": {"finalizers": None}})
    look_again()
    watched.names("ProviderConfig", config, "ProviderConfigMissing")
    sovereign.use_credentials(hetzner.credentials)
    sovereign.api.apply(stored | {"metadata": {"name": config}})
    sovereign.nudge()
    watched.recovers()


def break_the_provider(watched, sovereign):
    plane = sovereign.plane
    plane.stop_provider()
    watched.commit(FIREWALL)
    sovereign.says(FIREWALL, "Waiting")
    watched.packages_are("Provider", healthy=False)
    watched.flux_says(flux.package_fails("Provider/provider-hetzner"))
    cause = watched.names("Provider", "provider-hetzner", "UnhealthyPackageRevision")
    assert "wall" in [each.identity.name for each in cause.affected]
    plane.start_provider()
    watched.packages_are("Provider", healthy=True)
    watched.recovers()


def change_the_server_by_hand(watched, sovereign, hetzner, web):
    hetzner.by_hand("server", "web", "enable_backup")
    watched.commit(edited(web, backups=False))
    cause = watched.names("HetznerServer", "web", "Drift")
    assert watched.line_at(cause.subject) == "backups: false"
    assert [(it.field, it.claimed, it.live) for it in watched.last.drift] == [
        ("backups", "false", "true")
    ]

    hetzner.by_hand("server", "web", "delete")
    sovereign.nudge(list(sovereign.composed(web).values()))
    # The volume only waits for the server.
    volume = edited(LONE_VOLUME, serverRef={"name": "web"})
    sovereign.says(web, "NotFound")
    watched.commit(volume)
    sovereign.says(volume, "WaitingForReference")
    watched.health_check_fails("data", "web")
    cause = watched.names("HetznerServer", "web", "NotFound")
    assert "data" in [each.identity.name for each in cause.affected]

    watched.commit(without=[web])
    watched.health_check_fails("data")
    cause = watched.names("HetznerServer", "web", "ReferentMissing")
    assert (cause.claim.identity.name, watched.line_at(cause.claim)) == ("data", "name: web")
    watched.commit(without=[volume])
    sovereign.gone(volume)
    watched.recovers()


def break_a_pool(watched, sovereign, hetzner):
    source = {"secretKeyRef": {"name": "cloud-init", "key": "worker"}}
    watched.commit(edited(POOL, userDataFrom=source))
    watched.health_check_fails("workers")
    cause = watched.names("HetznerServerPool", "workers", "WaitingForSecret")
    assert "Secret cloud-init" in cause.message
    sovereign.secret("cloud-init", worker="join")
    assert watched.recovers().claims == 2

    hetzner.by_hand("server", "workers-1", "poweroff")
    sovereign.nudge([it for it in sovereign.managed() if it["kind"] == "Server"])
    watched.health_check_fails("workers")
    cause = watched.names("HetznerServerPool", "workers", "ServerOff")
    assert [each.kind for each in cause.through] == ["XHetznerServerPool", "XHetznerServer"]
    hetzner.by_hand("server", "workers-1", "poweron")
    sovereign.nudge([it for it in sovereign.managed() if it["kind"] == "Server"])
    watched.recovers()

    watched.commit(without=[FIREWALL], applied=False)
    watched.names("HetznerFirewall", "wall", "NotInGit")

    sovereign.until(
        lambda: IN_USE in sovereign.composed(FIREWALL)["firewall"]["metadata"]["labels"]
    )
    sovereign.delete(FIREWALL)
    cause = watched.names("HetznerFirewall", "wall", "DeletionStuck")
    assert cause.message == f"HetznerServerPool {sovereign.namespace}/workers uses it."
    assert watched.last.stuck_deletions == (cause.subject,)
