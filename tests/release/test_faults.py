"""Runs that are killed, and registries that refuse or want a password."""

import base64
import signal

import pytest

from support.harness.ports import free_port
from support.release.publishing import BOTH_PROOFS, BUNDLE, CHART, PROGRAMS, steps_of
from support.release.registry import Registry

LOGIN = {"BP_REGISTRY_USERNAME": "releaser", "BP_REGISTRY_PASSWORD": 's3cr3t "%s" $HOME\\n:\''}
KILL_AFTER_A_WRITE = 'case "$1" in cp | tag | sign | attest) kill -9 $PPID ;; esac'


@pytest.fixture(scope="module")
def locked():
    with Registry(login=tuple(LOGIN.values())) as registry:
        yield registry


def test_after_a_kill_between_any_two_steps_the_next_run_takes_the_next_step(publisher):
    for program in ("oras", "cosign"):
        publisher.wrap(program, after=KILL_AFTER_A_WRITE)
    steps = [(action, name) for name in (CHART, BUNDLE) for action in ("push", "sign", "attest")]
    for step in [*steps, ("tag", CHART), ("tag", BUNDLE)]:
        result = publisher.publish()
        assert (result.returncode, steps_of(result)) == (-signal.SIGKILL, [step]), result.stderr
        if step in steps:
            assert publisher.tags() == [[], []]
        else:
            assert publisher.proofs(step[1]) == BOTH_PROOFS

    result = publisher.publish()
    assert (result.returncode, steps_of(result)) == (0, [])
    assert publisher.tags() == [["1.0.0"], ["1.0.0"]]


def test_a_registry_that_cannot_be_reached_is_not_an_empty_one(publisher):
    result = publisher.publish("--dry-run", "--registry", f"oci://127.0.0.1:{free_port()}/fleet")
    assert (result.returncode, result.stdout) == (2, "")
    assert "connection refused" in result.stderr

    result = publisher.bp("publish", "--dry-run")
    assert (result.returncode, result.stdout) == (2, "")
    assert "add --plain-http" in result.stderr


class TestWithAPassword:
    @pytest.mark.parametrize("login", [{}, LOGIN | {"BP_REGISTRY_PASSWORD": "hunter2"}])
    def test_a_failing_login_is_not_read_as_unpublished(self, new_publisher, locked, login):
        publisher = new_publisher(locked)
        result = publisher.publish("--dry-run", "--debug", env=login)
        assert (result.returncode, result.stdout) == (2, "")
        assert "log in with `oras login`" in result.stderr and "hunter2" not in result.stderr

    def test_it_is_in_no_argument_no_output_and_no_file(self, new_publisher, locked):
        publisher = new_publisher(locked)
        for program in PROGRAMS:
            publisher.wrap(program, after=KILL_AFTER_A_WRITE if program == "cosign" else "")
        killed = publisher.publish(env=LOGIN | {"BP_CACHE_DIR": publisher.bin.parent / "cache"})
        publisher.wrap("cosign")
        finished = publisher.publish(env=LOGIN)
        assert (killed.returncode, finished.returncode) == (-signal.SIGKILL, 0), finished.stderr
        assert publisher.tags() == [["1.0.0"], ["1.0.0"]]

        files = list(publisher.bin.parent.rglob("*"))  # with the cache and all temporary files
        assert publisher.calls in files
        assert all(f"\n{program} " in publisher.calls.read_text() for program in PROGRAMS)
        seen = b"".join(path.read_bytes() for path in files if path.is_file())
        seen += "".join(run.stdout + run.stderr for run in (killed, finished)).encode()
        assert b"s3cr3t" not in seen
        assert base64.b64encode(":".join(LOGIN.values()).encode()) not in seen

        # A login that is stored serves all four programs too.
        user, password = LOGIN.values()
        login = ("login", locked.host, "--plain-http", "--username", user, "--password-stdin")
        publisher.run("oras", *login, stdin=password)
        assert publisher.publish().stdout == finished.stdout
