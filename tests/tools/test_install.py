"""Finding and installing programs, with real rattler and Go reading from local folders."""

import hashlib
import io
import json
import os
import sys
import tarfile
import zipfile

import pytest
from rattler import Subdir

from bp_crossplane import tools
from support.harness.cli import BP, bp, press_ctrl_c, run, start
from support.harness.programs import need

FIND = "import sys; from bp_crossplane import tools; print(tools.find(sys.argv[1]))"


class Machine:
    """A machine with nothing on PATH, an empty cache, and registries that are local folders."""

    def __init__(self, folder):
        self.folder = folder
        self.bin, self.cache = folder / "bin", folder / "the cache"
        self.bin.mkdir()
        self.env = {
            "PATH": self.bin,
            "BP_CACHE_DIR": self.cache,
            "BP_NO_INSTALL": None,
            "BP_CONDA_CHANNEL": (folder / "channel").as_uri(),
            "GOPROXY": (folder / "modules").as_uri(),
            "GOMODCACHE": folder / "module-cache",
            "GOFLAGS": "-modcacherw",
            "GOSUMDB": "off",
        }

    def tools(self, *args, **env):
        return bp("tools", *args, cwd=self.folder, env=self.env | env)

    def find(self, name):
        return run(sys.executable, "-c", FIND, name, cwd=self.folder, env=self.env)

    def cached_programs(self):
        return list(self.cache.glob("programs/*/files/bin/*"))

    def put_on_path(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def publish_oras(self):
        record = {"name": "oras", "version": "1.2.3", "build": "0", "build_number": 0}
        files = {
            "bin/oras": "#!/bin/sh\necho from the channel\n",
            "info/files": "bin/oras\n",
            "info/index.json": json.dumps(record),
        }
        archive = self.folder / "channel" / str(Subdir.current()) / "oras-1.2.3-0.tar.bz2"
        archive.parent.mkdir(parents=True)
        with tarfile.open(archive, "w:bz2") as package:
            for name, text in files.items():
                entry = tarfile.TarInfo(name)
                entry.size, entry.mode = len(text), 0o755
                package.addfile(entry, io.BytesIO(text.encode()))
        record["sha256"] = hashlib.sha256(archive.read_bytes()).hexdigest()
        index = {"packages": {archive.name: record}}
        archive.with_name("repodata.json").write_text(json.dumps(index))
        (self.folder / "channel/noarch").mkdir()
        (self.folder / "channel/noarch/repodata.json").write_text('{"packages": {}}')

    def publish_gojq(self):
        module = "github.com/itchyny/gojq"
        go_mod = f"module {module}\ngo 1.21\nreplace example.org/unused => ./unused\n"
        versions = self.folder / "modules" / module / "@v"
        versions.mkdir(parents=True)
        (versions / "v0.12.17.mod").write_text(go_mod)
        (versions / "v0.12.17.info").write_text('{"Version": "v0.12.17"}')
        with zipfile.ZipFile(versions / "v0.12.17.zip", "w") as archive:
            archive.writestr(f"{module}@v0.12.17/go.mod", go_mod)
            main = 'package main\nfunc main() { println("compiled") }\n'
            archive.writestr(f"{module}@v0.12.17/cmd/gojq/main.go", main)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("name", "file", "answer"),
    [
        ("helm", "helm", 'version.BuildInfo{Version:"v4.2.9", GoVersion:"go1.26.0"}'),
        ("helm3", "helm", "v3.19.0"),
        ("git", "git", "git version 2.100.1"),
    ],
)
def test_a_fitting_program_on_path_is_used(machine, name, file, answer):
    machine.put_on_path(file, f"echo '{answer}'")

    result = machine.tools("--path", name)

    assert (result.stdout, result.stderr) == (f"{machine.bin / file}\n", "")


def test_a_wrong_version_is_named_and_the_pinned_one_installed_once(machine):
    machine.put_on_path("oras", "echo 'Version: 1.1.0'")
    machine.publish_oras()

    first = machine.tools("--path", "oras")
    second = machine.tools("--path", "oras", BP_NO_INSTALL="1")

    assert f"oras 1.2.3 is not on PATH ({machine.bin}/oras is 1.1.0); installing" in first.stderr
    assert run(first.stdout.strip(), cwd=machine.folder).stdout == "from the channel\n"
    assert (second.stdout, second.stderr) == (first.stdout, "")


@pytest.mark.parametrize(
    ("name", "body", "message"),
    [
        ("oras", None, "oras 1.2.3 is not on PATH, and BP_NO_INSTALL forbids installing it"),
        ("oras", "exit 1", "oras is of no known version), and BP_NO_INSTALL forbids"),
        ("crossplane", "echo v2.3.4", "crossplane is of no known version)"),
        ("git", None, "git 2.25 or newer is not on PATH; install Git"),
        ("git", "echo git version 2.9.5", "git is 2.9.5); install Git"),
    ],
)
def test_a_program_that_cannot_be_had_is_an_error(machine, name, body, message):
    if body:
        machine.put_on_path(name, body)

    result = machine.tools("--path", name, BP_NO_INSTALL="1")

    assert result.returncode == 2
    assert message in result.stderr
    assert not machine.cache.exists()


def test_an_unreachable_channel_leaves_nothing_and_the_next_run_succeeds(machine):
    failed = machine.tools("--install", "oras")

    assert failed.returncode == 2
    assert "error: cannot install oras 1.2.3; check the network" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert machine.cached_programs() == []

    machine.publish_oras()
    assert machine.tools("--install", "oras").returncode == 0


def test_an_optional_program_that_failed_is_only_tried_again_on_request(machine):
    first = machine.find("oras")
    machine.publish_oras()
    second = machine.find("oras")
    machine.tools("--install", "oras")

    assert first.stdout == second.stdout == "None\n"
    assert "warning: cannot install oras" in first.stderr
    assert "failed to install earlier; `bp tools --install oras` tries again" in second.stderr
    assert machine.find("oras").stdout == f"{machine.cached_programs()[0]}\n"


def test_a_large_program_is_never_compiled_unasked(machine):
    result = machine.find("crossplane")

    assert (result.stdout, result.stderr) == ("None\n", "")
    assert not machine.cache.exists()


def test_two_runs_at_once_install_once(machine):
    machine.publish_oras()

    runs = [
        start(*BP, "tools", "--path", "oras", cwd=machine.folder, env=machine.env) for _ in "ab"
    ]
    paths, notes = zip(*(process.communicate(timeout=120) for process in runs), strict=True)

    assert set(paths) == {f"{machine.cached_programs()[0]}\n"}
    assert "".join(notes).count("installing it") == 1


def test_ctrl_c_leaves_no_half_installed_program(machine):
    machine.put_on_path(
        "go",
        f"""PATH={os.defpath}
        case $1 in
        version) echo go1.26.0 ;;
        build) while [ "$1" != -o ]; do shift; done
            mkdir -p "$(dirname "$2")" && echo half > "$2" && exec sleep 100 ;;
        esac""",
    )
    process = start(*BP, "tools", "--install", "gojq", cwd=machine.folder, env=machine.env)

    stderr = press_ctrl_c(process, once=machine.cached_programs)

    assert (process.returncode, stderr.splitlines()[-1]) == (130, "Interrupted.")
    assert list(machine.cache.glob("programs/*/*")) == []


def test_what_a_killed_install_left_does_not_count(machine):
    half = machine.cache / "programs/oras-1.2.3/files/bin/oras"
    half.parent.mkdir(parents=True)
    half.write_text("half")
    machine.publish_oras()

    assert machine.tools("--path", "oras").stdout == f"{half}\n"
    assert "from the channel" in half.read_text()


def test_a_cache_that_cannot_be_written_is_an_error(machine):
    machine.cache.write_text("a file in its place")

    result = machine.tools("--path", "oras")

    assert result.returncode == 2
    assert "cannot install oras 1.2.3" in result.stderr and "Not a directory" in result.stderr


def test_a_go_program_is_compiled_even_if_its_module_has_a_replace_line(machine):
    (machine.bin / "go").symlink_to(need("go"))
    machine.publish_gojq()

    result = machine.tools("--path", "gojq", GOOS="windows")

    assert result.returncode == 0, result.stderr
    assert run(result.stdout.strip(), cwd=machine.folder).stderr == "compiled\n"


# conda-forge's build of the AWS plugin tells no version, so only the one in the cache counts.
@pytest.mark.parametrize("name", [it for it in tools.PROGRAMS if it != "terraform-provider-aws"])
def test_each_real_program_is_recognised_on_path(name, tmp_path, monkeypatch):
    real = need(name)
    monkeypatch.setenv("PATH", f"{real.parent}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("BP_CACHE_DIR", str(tmp_path))

    assert tools.installed(name) == real


def test_a_binary_on_path_is_asked_for_its_version_only_once(machine):
    real = need("oras")
    machine.tools("--path", "oras", PATH=real.parent)
    (remembered,) = machine.cache.glob("versions/*")
    remembered.write_text("0.1.0")

    result = machine.tools("--path", "oras", PATH=real.parent, BP_NO_INSTALL="1")

    assert f"({real} is 0.1.0)" in result.stderr
