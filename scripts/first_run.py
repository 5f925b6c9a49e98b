"""Sets up .venv for ./bp, then runs the task. Only the standard library is at hand here."""

import compileall
import fcntl
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
REQUIREMENTS = ROOT / "requirements.txt"
VENV = ROOT / ".venv"
PREVIOUS = ROOT / ".venv.previous"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / "bp-stamp"


class SetupError(Exception):
    """A step failed; the message says how to go on."""


def say(message: str) -> None:
    sys.stderr.write(message + "\n")
    sys.stderr.flush()


def run_step(command: list[str | Path], advice: str) -> None:
    step = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if step.returncode != 0:
        last_lines = step.stdout.decode(errors="backslashreplace").strip().splitlines()[-8:]
        raise SetupError("\n  ".join([advice, *last_lines]))


def create(stamp: bytes) -> None:
    run_step(
        [sys.executable, "-I", "-m", "venv", VENV],
        "Python could not create it; on Debian and Ubuntu, install the package python3-venv",
    )
    install: list[str | Path] = [PYTHON, "-I", "-m", "pip", "install", "--quiet", "--no-input"]
    run_step(
        [*install, "--no-deps", "--require-hashes", "-r", REQUIREMENTS],
        "pip could not install the libraries; check the network and the disk, then run it again",
    )
    site_packages = next(VENV.glob("lib/python*/site-packages"))
    (site_packages / "bp-crossplane.pth").write_text(
        os.path.relpath(ROOT / "src", site_packages) + "\n", encoding="utf-8"
    )
    # pip does this for the libraries. It keeps start-up quick under PYTHONDONTWRITEBYTECODE too.
    compileall.compile_dir(ROOT / "src", quiet=2)
    STAMP.write_bytes(stamp)


def remove(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)


def replace(stamp: bytes) -> None:
    """Makes a new environment, or leaves the old one as it was.

    An environment knows its own path, so the new one is made in place and the old one steps aside.
    """
    remove(PREVIOUS)
    if os.path.lexists(VENV):
        VENV.rename(PREVIOUS)
    try:
        create(stamp)
    except BaseException:
        remove(VENV)
        if os.path.lexists(PREVIOUS):
            PREVIOUS.rename(VENV)
        raise
    remove(PREVIOUS)


def set_up() -> None:
    stamp = os.fsencode(ROOT) + b"\n" + REQUIREMENTS.read_bytes() + Path(__file__).read_bytes()
    lock = os.open(ROOT / "scripts", os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another ./bp to finish setting up .venv")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not (PYTHON.exists() and STAMP.exists() and STAMP.read_bytes() == stamp):
            say("Setting up .venv from requirements.txt; this takes about a minute, once")
            replace(stamp)
    finally:
        os.close(lock)


def main() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        set_up()
    except KeyboardInterrupt:
        say("Interrupted.")
        sys.exit(130)
    except (SetupError, OSError) as error:
        say(f"error: cannot set up .venv: {error}")
        sys.exit(2)
    os.execv(PYTHON, [str(PYTHON), "-P", "-m", "bp_crossplane", *sys.argv[1:]])


if __name__ == "__main__":
    main()
