"""Runs `bp` in forks of one process that has imported it, which saves a second on each call.

A fork has its own arguments, folder, environment, umask, streams and exit code. It shares the
installed blueprint, and what Python settles at start-up: a call that changes that needs a new
interpreter.
"""

import atexit
import contextlib
import gc
import json
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "LD_")
_USERS_CACHE = {
    name: os.environ[name]
    for name in ("HOME", "XDG_CACHE_HOME", "BP_CACHE_DIR", "BP_NO_CACHE")
    if name in os.environ
}
_IMPORTED_LATE = ("crossplane.function.response", "pathspec", "tomlkit")
_LARGEST_CALL = 1 << 20


class ForkServer:
    """Forks of the bp that `python` imports. Starts on first use, and ends with this process."""

    def __init__(self, python=sys.executable, **variables):
        self.python, self.variables = python, {name: str(it) for name, it in variables.items()}
        self._started_with = _start_up_settings(os.environ | self.variables)
        self._socket = None
        self._in_use = threading.Lock()

    def suits(self, env):
        return _start_up_settings(env) == self._started_with and not self._in_use.locked()

    def run(self, args, *, cwd, stdin, env, timeout):
        """As subprocess.run, with the output captured as bytes."""
        umask = os.umask(0o022)
        os.umask(umask)
        call = {"args": args, "cwd": str(Path(cwd).absolute()), "env": env, "umask": umask}
        with self._in_use, contextlib.ExitStack() as stack:
            self._socket = self._socket or _start(self.python, self._started_with)
            streams = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(2)]
            reader, writer = os.pipe()
            threading.Thread(target=_feed, args=(writer, stdin), daemon=True).start()
            try:
                descriptors = [reader, *(stream.fileno() for stream in streams)]
                socket.send_fds(self._socket, [json.dumps(call).encode()], descriptors)
                self._socket.settimeout(timeout)
                returncode = int(self._socket.recv(100))
            except BaseException:
                self._socket.close()  # which ends the server and its fork
                self._socket = None
                raise
            finally:
                os.close(reader)
            for stream in streams:
                stream.seek(0)
            return subprocess.CompletedProcess(args, returncode, *(it.read() for it in streams))


def _start_up_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


def _start(python, settings):
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        server = subprocess.Popen(
            [python, "-P", __file__, str(theirs.fileno())],
            env=settings | _USERS_CACHE,  # nothing that one test has set
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
    atexit.register(server.wait)
    atexit.register(ours.close)
    return ours


def _feed(descriptor, content):
    with contextlib.suppress(BrokenPipeError), open(descriptor, "wb") as pipe:  # noqa: PTH123
        pipe.write(content)


def _warm_up():
    """Import all of bp. A fault shows again in each call that meets it, as it would for a user."""
    import bp_crossplane

    repository = Path(__file__).parents[3]
    if Path(bp_crossplane.__file__).is_relative_to(repository / "src"):
        with (
            contextlib.suppress(Exception),
            tempfile.TemporaryDirectory() as empty,
            contextlib.chdir(empty),
        ):
            _use_the_blueprint(repository)
    for module in pkgutil.walk_packages(bp_crossplane.__path__, "bp_crossplane.", lambda _: None):
        if module.name.split(".")[1] not in ("broker", "cluster", "testing"):
            with contextlib.suppress(Exception):
                __import__(module.name)
    for library in _IMPORTED_LATE:
        with contextlib.suppress(Exception):
            __import__(library)
    gc.collect()
    gc.freeze()


def _use_the_blueprint(repository):
    """Load it, its scripts and its rules, as nearly every call would."""
    sys.path.append(str(repository / "tests"))
    from support.harness.shared_blueprint import share_the_installed_blueprint

    sys.path.pop()
    share_the_installed_blueprint()
    from bp_crossplane.blueprint import Report, load_blueprint
    from bp_crossplane.fleet import check_claim_files
    from bp_crossplane.workspace import Workspace

    workspace = Workspace(Path.cwd())
    for example in repository.glob("examples/*.yaml"):
        check_claim_files(workspace, load_blueprint(workspace), [example], Report())


def _serve(caller):
    """Returns in each fork, with the call's surroundings in place."""
    while True:
        message, streams, *_ = socket.recv_fds(caller, _LARGEST_CALL, 3)
        if not message:
            os._exit(0)
        has_ended, is_running = os.pipe()
        if not (fork := os.fork()):
            caller.close()
            os.close(has_ended)
            return _take_place(json.loads(message), streams)
        for descriptor in (*streams, is_running):
            os.close(descriptor)
        if caller in select.select([caller, has_ended], [], [])[0]:  # it has given up
            os.kill(fork, signal.SIGKILL)
            os._exit(0)
        os.close(has_ended)
        caller.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))


def _take_place(call, streams):
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = sys.__stdin__ = open(0, closefd=False)  # noqa: SIM115
    os.chdir(call["cwd"])
    os.umask(call["umask"])
    os.environ.clear()
    os.environ.update(call["env"])
    tempfile.tempdir = None
    sys.argv[1:] = call["args"]


def _run_bp():
    """Ends as Python would, but leaves it to the system to free the memory."""
    from bp_crossplane.__main__ import main

    code = 0
    try:
        main()
    except SystemExit as stop:
        code = stop.code or 0
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


if __name__ == "__main__":
    _warm_up()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    _run_bp()
