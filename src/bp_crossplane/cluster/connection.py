"""Finds the API server and the login: in a kubeconfig, or in the pod's service account."""

import functools
import os
import threading
from pathlib import Path

import yaml
from kubernetes.client import ApiClient, Configuration
from kubernetes.config import ConfigException, load_incluster_config
from kubernetes.config.kube_config import ConfigNode, KubeConfigLoader
from urllib3 import Retry

from bp_crossplane.cluster.client import Cluster, Json
from bp_crossplane.errors import InputError

MOST_CONNECTIONS = 32

_PARSING = threading.Lock()


def connect(kubeconfig: str | None = None, context: str | None = None) -> Cluster:
    """Take `kubeconfig`, else $KUBECONFIG, else the pod's service account, else ~/.kube/config."""
    configuration = Configuration()
    paths = kubeconfig or os.environ.get("KUBECONFIG")
    headers: list[tuple[str, str]] = []
    if paths or context or "KUBERNETES_SERVICE_HOST" not in os.environ:
        headers = _load(paths or str(Path.home() / ".kube/config"), context, configuration)
    else:
        try:
            load_incluster_config(configuration)
        except ConfigException as error:
            raise InputError(f"cannot use the pod's service account: {error}") from None
    configuration.connection_pool_maxsize = MOST_CONNECTIONS
    # Once more, for a connection that the server has just closed. A POST is never repeated.
    configuration.retries = Retry(total=1, redirect=False, raise_on_status=False)
    return Cluster(ApiClient(configuration), headers)


def _load(paths: str, context: str | None, configuration: Configuration) -> list[tuple[str, str]]:
    """Fill the configuration. Returns the headers of impersonation, which the library ignores."""
    named = (Path(path).expanduser() for path in paths.split(os.pathsep))
    if not (files := [file for file in named if file.is_file()]):
        raise InputError(f"there is no kubeconfig at {paths}; give --kubeconfig, or set KUBECONFIG")
    try:
        with _PARSING:
            merged = _merged(*((str(file), file.read_bytes()) for file in files))
        loader = KubeConfigLoader(merged, active_context=context, config_base_path=None)
        loader.load_and_set(configuration)
        name = loader.current_context["context"].get("user")
        entry = merged["users"].get_with_name(name, safe=True)
        user = (entry and entry.value.get("user")) or {}
    except Exception as error:
        raise InputError(f"cannot use the kubeconfig {paths}: {_problem(error)}") from None
    headers = [("Impersonate-User", user["as"])] if user.get("as") else []
    return headers + [("Impersonate-Group", group) for group in user.get("as-groups") or []]


def _problem(error: Exception) -> str:
    """Only the library's own errors are quoted. Any other may quote the file, with its tokens."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1} is not valid YAML; mend it"
    if isinstance(error, yaml.reader.ReaderError):
        return "it is not UTF-8 text, or has a control character; save it as UTF-8"
    if isinstance(error, AttributeError | KeyError | TypeError):
        return "it is not laid out as a kubeconfig; see what `kubectl config view` says of it"
    if "Expected key current-context" in str(error):
        return "it has no current context; give --context"
    return f"{error if isinstance(error, ConfigException) else type(error).__name__}; check it"


# A fleet's kubeconfig takes seconds to parse, so all its sovereigns share the result.
@functools.lru_cache(maxsize=1)
def _merged(*files: tuple[str, bytes]) -> ConfigNode:
    """Merge as kubectl does: the first file to give a name, or a current context, decides.

    The library's own merger takes the last current context, reads no UTF-16, and has its errors
    quote a user's whole entry.
    """
    configs = [(file, yaml.safe_load(content) or {}) for file, content in files]
    current = (config.get("current-context") for _, config in configs)
    merged: Json = {"current-context": next(filter(None, current), None)}
    for section in ("clusters", "contexts", "users"):
        entries: dict[str, ConfigNode] = {}
        for file, config in configs:
            for entry in config.get(section) or []:
                node = ConfigNode(f"{section}[{entry['name']}]", entry, file)
                entries.setdefault(entry["name"], node)
        merged[section] = [*entries.values()]
    return ConfigNode("kubeconfig", merged)
