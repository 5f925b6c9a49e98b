"""Which cause is named, in states that the live suite does not reach."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bp_crossplane.cli.status_report import as_json, as_text
from bp_crossplane.manifests import Identity
from bp_crossplane.status import Problem, Subject
from bp_crossplane.status.causes import find_causes
from bp_crossplane.status.model import Severity
from support.blueprint.shipped import hetzner_claim
from support.fleet.folders import flux_kustomization
from support.status import flux
from support.status.running import SERVER_API, fails, made, ready, ref

WEB, DB = (hetzner_claim("Server", name) for name in ("web", "db"))
REFUSED = "The provider reports for server: unable to authenticate (unauthorized)."
LONG_AGO = "2020-01-01T00:00:00Z"


def in_flux(*names):
    metadata = ({"namespace": "infrastructure", "name": name} for name in names)
    return flux.claims_fail(*({"kind": "HetznerServer", "metadata": each} for each in metadata))


def test_500_claims_with_a_wrong_token_are_one_cause_and_cost_no_more_requests(running):
    running.add(WEB)
    assert running.status().state == "healthy"
    running.paths.clear()
    running.status()
    for_one = sorted(running.paths)

    names = ["web", *(f"web-{number}" for number in range(499))]
    running.add(*(hetzner_claim("Server", name) for name in names[1:]))
    for name in names:
        running.script_says(name, "ProviderError", REFUSED)
        running.provider_says(name, "unauthorized")
    running.flux_says(in_flux(*names))
    running.paths.clear()
    status = running.status()

    assert sorted(running.paths) == for_one
    assert (status.ready_claims, status.claims) == (0, 500)
    (cause,) = status.causes
    assert (cause.reason, len(cause.affected)) == ("CredentialsRefused", 502)


def test_causes_that_do_not_explain_each_other_are_all_kept_in_the_order_of_the_walk(running):
    running.add(WEB, DB)
    running.add(hetzner_claim("Server", "new"), in_cluster=False)
    running.script_says("db", "Waiting", "Creating server.")
    running.script_says("web", "ServerOff", "The server is off.")
    running.flux_says(flux.BAD_SIGNATURE | {flux.CLAIMS: in_flux("db", "web")[flux.CLAIMS]})

    assert running.causes() == [
        (*flux.CHART, "VerificationError"),
        ("HetznerServer", "web", "ServerOff"),
        ("HetznerServer", "new", "NotInCluster"),
        ("HetznerServer", "db", "Waiting"),
    ]


def test_an_empty_cluster_lacks_its_flux_instance_and_nothing_else_counts(running):
    running.add(WEB)
    running.objects.clear()
    assert running.causes() == [("FluxInstance", "flux", "NotInstalled")]


def test_a_first_install_stops_at_the_step_that_fails(running):
    running.add(WEB, in_cluster=False)
    failure = f"Helm install failed: {flux.timeout_of('Deployment/crossplane-system/crossplane')}"
    step = flux.step_fails("crossplane", "HelmRelease/flux-system/crossplane")
    running.flux_says({flux.CORE: ("InstallFailed", failure)} | step)
    for key in (flux.CHART, flux.APIS, flux.CONFIGS, flux.CLAIMS):
        del running.objects[key]

    assert running.causes() == [(*flux.CORE, "InstallFailed")]
    assert running.status().chart_version is None


def test_a_health_check_of_what_has_recovered_does_not_come_before_a_fault(running):
    running.add(WEB, DB)
    running.flux_says(in_flux("web"))
    running.script_says("db", "ServerOff", "The server is off.")

    assert running.causes() == [
        ("HetznerServer", "db", "ServerOff"),
        (*flux.CLAIMS, "HealthCheckFailed"),
    ]


@pytest.mark.parametrize(
    ("attempted", "last", "counts"),
    [
        (flux.COMMIT, "ReconciliationSucceeded", False),
        (flux.COMMIT, "HealthCheckFailed", True),
        (flux.NEXT_COMMIT, "ReconciliationSucceeded", True),
    ],
)
def test_a_reconcile_in_progress_counts_unless_it_is_routine(running, attempted, last, counts):
    running.objects[flux.CLAIMS]["status"] |= {
        "conditions": [flux.said("Ready", "Unknown", "Progressing", "Reconciliation in progress")],
        "lastAttemptedRevision": f"refs/heads/main@sha1:{attempted}",
        "history": [{"lastReconciledStatus": last}],
    }
    assert running.causes() == [(*flux.CLAIMS, "Progressing")] * counts


def test_a_health_check_of_the_users_own_release_is_a_cause(running):
    release = {"kind": "HelmRelease", "metadata": {"namespace": "apps", "name": "shop"}}
    running.flux_says(flux.claims_fail(release))
    (cause,) = running.status().causes
    assert (cause.reason, cause.severity) == ("HealthCheckFailed", Severity.FAILING)


def test_a_suspended_step_explains_a_claim_that_has_not_arrived(running):
    running.add(WEB, in_cluster=False)
    running.objects[flux.CLAIMS]["spec"]["suspend"] = True

    assert running.causes() == [(*flux.CLAIMS, "Suspended")]
    assert [each.identity.name for each in running.status().not_in_cluster] == ["web"]


def test_claims_are_followed_through_a_kustomization_of_the_users(running, north):
    north.write("teams.yaml", [flux_kustomization("teams", "./teams")])
    (north.root / "teams").mkdir()
    north.write("../../teams/web.yaml", [WEB], listed=False)
    running.flux_says({("Kustomization", "teams"): ("BuildFailed", "kustomize build failed")})

    assert running.causes() == [("Kustomization", "teams", "BuildFailed")]
    assert running.status().not_in_cluster[0].document.file.endswith("teams/web.yaml")


def test_git_is_not_expected_to_have_what_the_broker_or_another_repository_made(running, north):
    source = {"kind": "GitRepository", "name": "tenant"}
    north.write("tenant.yaml", [flux_kustomization("tenant", "./", sourceRef=source)])
    running.add(WEB, DB, in_git=False)
    running.objects["HetznerServer", "db"]["metadata"]["labels"] = {
        "kustomize.toolkit.fluxcd.io/name": "tenant",
        "kustomize.toolkit.fluxcd.io/namespace": "flux-system",
    }
    running.put(made("syn.tools/v1", "CompositeValkeyInstance", "sold", spec={}, status=ready()))

    assert running.causes() == [("HetznerServer", "web", "NotInGit")]
    assert running.status().ready_claims == 3


def test_files_that_do_not_build_are_named_and_make_no_claim_look_foreign(running, north):
    running.add(WEB)
    north.write("infrastructure/claims.yaml", "a: [\n", listed=False)
    assert [reason for *_, reason in running.causes()] == ["InvalidFiles"]


def test_a_verdict_on_an_earlier_generation_is_not_ready(running):
    running.add(WEB)
    claim = running.objects["HetznerServer", "web"]
    claim["status"]["conditions"][2]["message"] = "All exists. [claim generation 1]"
    assert running.causes() == []
    claim["metadata"]["generation"] = 2
    assert running.causes() == [("HetznerServer", "web", "Waiting")]


@pytest.mark.parametrize("kind", ["HetznerServer", "XHetznerServer", "Server"])
def test_a_pause_is_found_at_each_level(running, kind):
    running.add(WEB)
    running.objects[kind, "web"]["metadata"]["annotations"] = {"crossplane.io/paused": "true"}
    assert running.causes() == [("HetznerServer", "web", "ReconcilePaused")]


def test_a_script_that_fails_is_named_though_its_claim_stays_ready(running):
    running.add(WEB)
    fails(running.objects["XHetznerServer", "web"], "Synced", "ReconcileError", "raised KeyError")
    (cause,) = running.status().causes
    assert (cause.reason, cause.message) == ("CannotCompose", "raised KeyError")

    function = "Function", "function-python"
    running.objects[function]["status"] = flux.package_status("Function", healthy=False)
    assert running.causes() == [(*function, "UnhealthyPackageRevision")]


def test_drift_that_is_being_corrected_is_listed_but_is_no_cause(running):
    running.add(WEB)
    running.script_says("web", "WaitingForUpdate", "Changing backups of server.")
    drift = [{"field": name, "claimed": "a", "live": "b"} for name in ("backups", "db.password")]
    running.objects["HetznerServer", "web"]["status"]["drift"] = drift

    assert running.causes() == [("HetznerServer", "web", "WaitingForUpdate")]
    assert [each.live for each in running.status().drift] == ["b", "(hidden)"]


def test_a_referent_that_git_has_is_not_called_missing(running):
    running.add(WEB)
    running.add(hetzner_claim("Network", "net"), in_cluster=False)
    running.script_says("web", "WaitingForReference", "HetznerNetwork net does not exist; add it.")
    assert running.causes() == [("HetznerNetwork", "net", "NotInCluster")]


def test_a_providers_own_error_is_quoted_without_secrets_or_control_characters(running):
    running.add(WEB)
    running.objects["Server", "web"]["spec"]["forProvider"]["userData"] = "join\nhunter2"
    running.script_says("web", "Waiting", "Waiting for server.")
    running.provider_says(
        "web",
        'Importing...\n\x1b[31m╷\x1b[0m\n│ Error: bad "join\\nhunter2" \x1b]0;x\x07 at '
        "https://me:pw@example.net with a1b2c3d4e5f6g7h8i9j0k1",
    )
    (cause,) = running.status().causes
    assert cause.message == 'Error: bad "***\\n***" ]0;x at https://***@example.net with ***'
    assert [each.kind for each in cause.through] == ["XHetznerServer", "Server"]


@pytest.mark.parametrize("speaker", ["provider", "script", "crossplane", "deletion", "drift"])
def test_no_report_repeats_user_data_whoever_quotes_it(running, speaker):
    user_data = "#cloud-config\nchpasswd: Zq$x7&Jk\ntoken: swordfish\n"
    message = "cannot use " + json.dumps(user_data).replace("&", "\\u0026")
    running.add(WEB)
    claim, server = running.objects["HetznerServer", "web"], running.objects["Server", "web"]
    server["spec"]["forProvider"]["userData"] = user_data
    if speaker == "script":
        running.script_says("web", "ProviderError", message)
    elif speaker == "crossplane":
        fails(running.objects["XHetznerServer", "web"], "Synced", "ReconcileError", message)
    elif speaker == "drift":
        claim["status"]["drift"] = [{"field": "userData", "claimed": user_data, "live": "a"}]
    else:
        running.script_says("web", "Waiting", "Waiting for server.")
        running.provider_says("web", message)
    for each in (claim, server) if speaker == "deletion" else ():
        each["metadata"]["deletionTimestamp"] = LONG_AGO

    found = [running.status()]
    for report in (as_json(found), as_text(found, in_full=True)):
        assert "cannot use" in report or "(hidden)" in report
        assert not [it for it in ("Zq", "x7", "Jk", "swordfish", "chpasswd") if it in report]


def test_of_an_object_that_may_hold_a_secrets_values_only_the_metadata_is_asked_for(running):
    running.add(WEB)
    manifest = {"kind": "Secret", "data": {"password": "aHVudGVyMg=="}}
    spec = {"forProvider": {"manifest": manifest}}
    copy = running.put(made("kubernetes.crossplane.io/v1alpha2", "Object", "copy", spec=spec))
    copy["metadata"]["deletionTimestamp"] = LONG_AGO

    assert running.causes() == [("Object", "copy", "DeletionStuck")]
    assert "Server" in running.listed_whole and "Object" not in running.listed_whole


def test_a_composed_secret_is_never_asked_for(running):
    running.add(WEB)
    secret = {"apiVersion": "v1", "kind": "Secret", "name": "a", "namespace": "default"}
    running.objects["XHetznerServer", "web"]["spec"]["resourceRefs"].append(secret)

    assert running.causes() == []
    assert not running.writes
    assert [path for path in running.paths if not path.startswith("/apis")] == []


@pytest.mark.parametrize(
    ("since", "error", "reason", "words"),
    [
        (None, None, "Deleting", "began at"),
        (LONG_AGO, None, "DeletionStuck", "waits for finalizer.managedresource.crossplane.io"),
        (None, "delete failed: server is locked", "DeletionStuck", "server is locked"),
    ],
)
def test_a_deletion_is_stuck_once_it_fails_or_is_old(running, since, error, reason, words):
    running.add(WEB, in_git=False)
    for kind in ("HetznerServer", "XHetznerServer", "Server"):
        running.objects[kind, "web"]["metadata"] |= {
            "deletionTimestamp": since or datetime.now(UTC).isoformat(),
            "finalizers": ["finalizer.managedresource.crossplane.io"],
        }
    if error:
        running.provider_says("web", error)

    status = running.status()

    (cause,) = status.causes
    assert cause.reason == reason and words in cause.message
    assert len(status.stuck_deletions) == (reason == "DeletionStuck")


def test_a_resource_that_outlived_its_claim_is_a_stuck_deletion(running):
    left = running.put(made(SERVER_API, "Volume", "old", spec={"forProvider": {}}))
    left["metadata"]["deletionTimestamp"] = LONG_AGO
    assert running.causes() == [("Volume", "old", "DeletionStuck")]


def test_a_pools_member_is_followed_to_its_credentials(running):
    running.add(hetzner_claim("ServerPool", "workers"), WEB)
    running.in_git.pop()
    running.add()
    del running.objects["HetznerServer", "web"]
    member, pool = (
        running.objects[it] for it in [("XHetznerServer", "web"), ("XHetznerServerPool", "workers")]
    )
    del member["spec"]["claimRef"]
    member["metadata"]["ownerReferences"] = [ref(pool) | {"controller": True}]
    pool["spec"]["resourceRefs"] = [ref(member)]
    fails(member, "Fulfilled", "ProviderError", REFUSED)
    running.provider_says("web", "unauthorized")
    running.script_says("workers", "ProviderError", f"web: {REFUSED}", "HetznerServerPool")

    (cause,) = running.status().causes

    assert (cause.reason, cause.claim.identity.name) == ("CredentialsRefused", "workers")
    assert [it.kind for it in cause.through] == ["XHetznerServerPool", "XHetznerServer", "Server"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(Severity), st.sets(st.integers(0, 7))), max_size=6))
def test_each_problem_is_reported_once_whatever_waits_for_what(drawn):
    names = [Identity("", "Thing", "", str(number)) for number in range(8)]
    problems = [
        Problem(
            "claim", Subject(name), "Bad", name.name, "", severity, (*(names[it] for it in to),)
        )
        for name, (severity, to) in zip(names, drawn, strict=False)
    ]

    causes = find_causes(problems)

    reported = [each.identity for cause in causes for each in (cause.subject, *cause.affected)]
    assert sorted(reported) == names[: len(problems)]
    assert [it.severity for it in causes] == sorted(it.severity for it in causes)
