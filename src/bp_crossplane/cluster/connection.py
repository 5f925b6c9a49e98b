"""Finds the API server and the login: in a kubeconfig, or in the pod's service account."""

import functools
import os
import threading
from pathlib import Path
from typing import Any

from kubernetes.client import ApiClient, Configuration
from kubernetes.config import ConfigException, load_incluster_config
from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger
from urllib3 import Retry

from bp_crossplane.cluster.client import Cluster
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
    files = [Path(path).expanduser() for path in paths.split(os.pathsep)]
    if not any(file.is_file() for file in files):
        raise InputError(f"there is no kubeconfig at {paths}; give --kubeconfig, or set KUBECONFIG")
    try:
        with _PARSING:
            merged = _parsed(paths, *(file.read_bytes() for file in files if file.is_file()))
        loader = KubeConfigLoader(merged, active_context=context, config_base_path=None)
        loader.load_and_set(configuration)
        name = loader.current_context["context"].get("user")
        entry = merged.safe_get("users") and merged["users"].get_with_name(name, safe=True)
        user = (entry and entry.value.get("user")) or {}
    except Exception as error:  # a YAML error would quote the file, with its tokens
        reason = error if isinstance(error, ConfigException) else type(error).__name__
        raise InputError(f"cannot use the kubeconfig {paths} ({reason}); check it") from None
    headers = [("Impersonate-User", user["as"])] if user.get("as") else []
    return headers + [("Impersonate-Group", group) for group in user.get("as-groups") or []]


@functools.lru_cache(maxsize=1)
def _parsed(paths: str, *_contents: bytes) -> Any:
    """A fleet's kubeconfig takes seconds to parse, so all its sovereigns share the result."""
    return KubeConfigMerger(paths).config
