"""Every outside program that bp or its tests use, with its version and where it comes from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CondaPackage:
    """A package on conda-forge."""

    name: str
    # A pattern for its program, if that is not in bin/.
    file: str = ""
    # Takes a gigabyte, so it is never installed as an optional extra.
    large: bool = False


@dataclass(frozen=True)
class GoPackage:
    """A main package in a Go module."""

    module: str
    folder: str
    # Modules that its go.mod replaces with a local folder; they are taken at the same version.
    siblings: tuple[str, ...] = ()
    # Takes minutes to compile, so it is never installed as an optional extra.
    large: bool = False
    # Set by the linker, each as NAME=VALUE.
    variables: tuple[str, ...] = ()

    @property
    def import_path(self) -> str:
        return f"{self.module}/{self.folder}".rstrip("/")


@dataclass(frozen=True)
class SystemPackage:
    """A program that bp never installs."""

    advice: str


@dataclass(frozen=True)
class Program:
    """A pinned program. One on PATH fits if it has the same major and minor version."""

    name: str
    version: str
    source: CondaPackage | GoPackage | SystemPackage
    # What makes it print its version. Empty where only Go's build information tells.
    version_args: tuple[str, ...] = ("version",)
    newer_fits: bool = False
    called: str = ""

    @property
    def executable(self) -> str:
        """The name of its file."""
        return self.called or self.name

    @property
    def installable(self) -> bool:
        """Whether bp can install it."""
        return not isinstance(self.source, SystemPackage)

    @property
    def large(self) -> bool:
        """Whether installing it takes minutes."""
        return not isinstance(self.source, SystemPackage) and self.source.large

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


_FLAG = ("--version",)
_HELM = CondaPackage("kubernetes-helm")
_CROSSPLANE = "github.com/crossplane/crossplane"
# For a provider that has no flag for its metrics, which would listen on every interface.
_NO_METRICS = "sigs.k8s.io/controller-runtime/pkg/metrics/server.DefaultBindAddress=0"

PROGRAMS = {
    program.name: program
    for program in (
        Program("git", "2.25", SystemPackage("install Git"), newer_fits=True),
        Program("helm", "4.2.0", _HELM),
        Program("helm3", "3.19.0", _HELM, called="helm"),
        Program("kustomize", "5.8.1", CondaPackage("kustomize")),
        Program("flux", "2.8.8", CondaPackage("flux"), _FLAG),
        Program("oras", "1.2.3", CondaPackage("oras")),
        Program("cosign", "3.0.4", CondaPackage("cosign")),
        Program("tofu", "1.11.5", CondaPackage("opentofu")),
        # The version that Upjet providers run, and the last under an open licence.
        Program("terraform", "1.5.7", CondaPackage("terraform"), ("version", "-json")),
        Program("actionlint", "1.7.12", CondaPackage("actionlint"), _FLAG),
        Program("zizmor", "1.23.1", CondaPackage("zizmor"), _FLAG),
        Program("kube-apiserver", "1.34.3", CondaPackage("kubernetes-server"), _FLAG),
        Program("kube-controller-manager", "1.34.3", CondaPackage("kubernetes-server"), _FLAG),
        Program("kubectl", "1.34.3", CondaPackage("kubernetes-client"), ("version", "--client")),
        Program("etcd", "3.4.16", CondaPackage("etcd"), _FLAG),
        Program("go", "1.26.3", CondaPackage("go-nocgo"), newer_fits=True),
        Program(
            "kubeconform",
            "0.7.0",
            GoPackage("github.com/yannh/kubeconform", "cmd/kubeconform"),
            ("-v",),
        ),
        Program("gojq", "0.12.17", GoPackage("github.com/itchyny/gojq", "cmd/gojq"), _FLAG),
        Program(
            "crane", "0.22.1", GoPackage("github.com/google/go-containerregistry", "cmd/crane")
        ),
        Program(
            "provider-http",
            "1.0.14",
            GoPackage(
                "github.com/crossplane-contrib/provider-http",
                "cmd/provider",
                large=True,
                variables=(_NO_METRICS,),
            ),
            version_args=(),
        ),
        # Nothing keeps its webhook off any interface, so only the live suite may start it.
        Program(
            "provider-kubernetes",
            "1.2.1",
            GoPackage(
                "github.com/crossplane-contrib/provider-kubernetes",
                "cmd/provider",
                large=True,
                variables=(_NO_METRICS,),
            ),
            version_args=(),
        ),
        Program(
            "terraform-provider-hcloud",
            "1.59.0",
            GoPackage("github.com/hetznercloud/terraform-provider-hcloud", "", large=True),
            version_args=(),
        ),
        Program(
            "terraform-provider-aws",
            "6.34.0",
            CondaPackage("terraform-provider-aws", "plugins/*/*/*/*/*/terraform-*", large=True),
            version_args=(),
        ),
        Program(
            "flux-operator",
            "0.58.1",
            GoPackage("github.com/controlplaneio-fluxcd/flux-operator", "cmd/cli", large=True),
            _FLAG,
        ),
        # Crossplane's core. The `crossplane` on most PATHs is its CLI, which is another program.
        Program(
            "crossplane",
            "2.3.4",
            GoPackage(
                f"{_CROSSPLANE}/v2", "cmd/crossplane", (f"{_CROSSPLANE}/apis/v2",), large=True
            ),
            version_args=(),
        ),
        Program(
            "docker-registry",
            "2.8",
            SystemPackage("unpack Debian's docker-registry package onto PATH, as .ci/run does"),
            _FLAG,
            newer_fits=True,
        ),
    )
}
