"""The programs in the user's cache, and how each kind gets there."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bp_crossplane.errors import ToolError
from bp_crossplane.tools.pins import CondaPackage, GoPackage, Program
from bp_crossplane.tools.process import execute
from bp_crossplane.workspace import cache_dir, lock_folder, write_file

_INSTALL_TIMEOUT = 3600.0

# Only tests run the large programs, and briefly: compiling them matters more than their speed.
_QUICK_COMPILE = "-gcflags=all=-N -l -dwarf=false"


@dataclass(frozen=True)
class Slot:
    """The folder of one version of one program.

    Conda packages cannot be moved once unpacked, so an install happens in place and counts only
    once its marker file is there.
    """

    program: Program

    @property
    def path(self) -> Path:
        return self._prefix / "bin" / self.program.executable

    def is_filled(self) -> bool:
        return self._marker.is_file() and self.path.is_file()

    def last_failure(self) -> str | None:
        try:
            return self._failure.read_text(encoding="utf-8", errors="backslashreplace")
        except OSError:
            return None

    def fill(self, announcement: str, find_go: Callable[[], Path]) -> None:
        """Installs the program, unless another run does so first."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with lock_folder(self._folder):
            if self.is_filled():
                return
            sys.stderr.write(announcement + "\n")
            self._empty()
            try:
                self._fetch(find_go)
                self._marker.touch()
            except ToolError as error:
                self._empty()
                write_file(self._failure, str(error))
                raise
            except BaseException:
                self._empty()
                raise
            self._failure.unlink(missing_ok=True)

    def _fetch(self, find_go: Callable[[], Path]) -> None:
        source = self.program.source
        if isinstance(source, CondaPackage):
            _install_conda_package(f"{source.name}=={self.program.version}", self._prefix)
            if source.file and (found := next(self._prefix.glob(source.file), None)):
                self.path.parent.mkdir(exist_ok=True)
                self.path.symlink_to(found)
        elif isinstance(source, GoPackage):
            _compile(find_go(), source, self.program.version, self.path)
        if not self.path.is_file():
            raise ToolError(f"its package holds no bin/{self.program.executable}")

    def _empty(self) -> None:
        self._marker.unlink(missing_ok=True)
        shutil.rmtree(self._prefix, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        return cache_dir() / "programs" / f"{self.program.name}-{self.program.version}"

    @property
    def _prefix(self) -> Path:
        return self._folder / "files"

    @property
    def _marker(self) -> Path:
        return self._folder / "installed"

    @property
    def _failure(self) -> Path:
        return self._folder / "failed"


def _install_conda_package(spec: str, prefix: Path) -> None:
    installer = (sys.executable, "-P", "-m", "bp_crossplane.tools.conda")
    result = execute(
        [*installer, spec, prefix, cache_dir() / "conda"], check=False, timeout=_INSTALL_TIMEOUT
    )
    if result.returncode != 0:
        raise ToolError(result.stderr.strip() or f"the installer ended with {result.returncode}")


def _compile(go: Path, package: GoPackage, version: str, target: Path) -> None:
    """Like `go install PACKAGE@VERSION`, which refuses a module that has a `replace` line."""
    # Without a `go` line, Go would fetch the go.mod of every dependency's every dependency.
    go_mod = ["module scratch", "go 1.21"]
    go_mod += [f"require {module} v{version}" for module in (package.module, *package.siblings)]
    with tempfile.TemporaryDirectory(prefix="bp-go-") as scratch:
        folder = Path(scratch)
        write_file(folder / "go.mod", "\n".join(go_mod) + "\n")
        compile_go(
            go, folder, package.import_path, target, package.variables, quickly=package.large
        )


def compile_go(
    go: Path,
    module: Path,
    package: str,
    target: Path,
    variables: Sequence[str] = (),
    *,
    quickly: bool,
) -> None:
    """Builds a main package from a scratch module, whose go.mod Go completes."""
    linker = " ".join(["-ldflags=-s -w", *(f"-X {each}" for each in variables)])
    flags = [linker, *([_QUICK_COMPILE] if quickly else [])]
    # Go downloads one module for each core at a time, and most of that is waiting.
    _run_go([go, "list", "-mod=mod", "-deps", package], module, GOMAXPROCS="8")
    # The compiler is a Go program too, and is quicker when it collects less garbage.
    build: list[str | Path] = [go, "build", "-mod=mod", *flags, "-o", target, package]
    _run_go(build, module, GOGC="400", GOMEMLIMIT="2GiB")


def _run_go(command: list[str | Path], folder: Path, **settings: str) -> None:
    # Empty values undo a user's settings for cross-compiling or for another Go.
    env = {"CGO_ENABLED": "0", "GOWORK": "off", "GOOS": "", "GOARCH": "", "GOROOT": ""}
    env |= {"GOMAXPROCS": "", **settings}
    # An interrupted Go leaves its work behind; in the scratch folder it is removed.
    env["GOTMPDIR"] = str(folder)
    result = execute(command, cwd=folder, env=env, check=False, timeout=_INSTALL_TIMEOUT)
    if result.returncode != 0:
        lines = [line for line in result.stderr.splitlines() if "go: downloading" not in line]
        raise ToolError("\n".join(lines[-8:]) or f"go ended with {result.returncode}")
