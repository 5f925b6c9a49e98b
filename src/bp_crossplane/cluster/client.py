"""Reads and writes objects of any kind, as plain data. Threads may share a client."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from typing import Any, Self
from urllib.parse import quote, urlencode

from kubernetes.client import ApiClient, ApiException
from urllib3 import HTTPHeaderDict
from urllib3.exceptions import HTTPError

from bp_crossplane.cluster.failures import ClusterError, ConflictError, failure

Json = dict[str, Any]

_JSON = "application/json"
_ONLY_METADATA = f"{_JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
_PAGE_SIZE = 500
_SECONDS_TO_CONNECT_AND_READ = (5, 15)


@dataclasses.dataclass(frozen=True)
class Resource:
    """Where the objects of a kind are: cluster-wide, or in one namespace."""

    api_version: str
    kind: str
    plural: str
    namespace: str | None = None

    def within(self, namespace: str) -> Self:
        return dataclasses.replace(self, namespace=namespace)

    def path(self, name: str | None = None) -> str:
        root = "/apis/" if "/" in self.api_version else "/api/"
        steps = ["namespaces", self.namespace] if self.namespace else []
        steps += [self.plural] if name is None else [self.plural, name]
        if {"", ".", ".."} & {*steps}:
            raise ValueError(f"no object can be at {steps}")
        return "/".join([root + self.api_version, *(quote(step, safe="") for step in steps)])


SECRETS = Resource("v1", "Secret", "secrets")


class Cluster:
    """An API server. Every write is strict, and a change counts only on the version it was made to.

    Each method raises ClusterError, or one of its kinds.
    """

    def __init__(self, client: ApiClient, headers: Sequence[tuple[str, str]] = ()) -> None:
        self._client, self._headers = client, headers
        self.address: str = client.configuration.host

    def get(self, resource: Resource, name: str) -> Json | None:
        """Return the object, or None if it or its kind does not exist."""
        try:
            return self._request("GET", resource.path(name))
        except ClusterError as error:
            if error.status == 404:
                return None
            raise

    def api_versions(self) -> list[str]:
        """Return the preferred version of each named API group, as `group/version`."""
        groups = self._request("GET", "/apis").get("groups") or []
        return [group["preferredVersion"]["groupVersion"] for group in groups]

    def resources(self, api_version: str) -> list[Resource]:
        """Return the kinds that a version of a named group serves."""
        try:
            served = self._request("GET", f"/apis/{quote(api_version)}")["resources"]
        except ClusterError as error:
            if error.status == 404:
                return []
            raise
        whole = (each for each in served if "/" not in each["name"])
        return [Resource(api_version, each["kind"], each["name"]) for each in whole]

    def list(
        self, resource: Resource, selector: str = "", *, only_metadata: bool = False
    ) -> Iterator[Json]:
        """Yield the objects that fit a label selector. A kind that does not exist has none."""
        query = {"labelSelector": selector, "limit": str(_PAGE_SIZE)}
        accept = _ONLY_METADATA if only_metadata else _JSON
        while True:
            try:
                page = self._request("GET", resource.path(), query, accept=accept)
            except ClusterError as error:
                if error.status == 404:
                    return
                raise
            yield from page["items"] or []
            if not (token := page["metadata"].get("continue")):
                return
            query["continue"] = token

    def create(self, resource: Resource, obj: Json, *, dry_run: bool = False) -> Json:
        """Return the object as it is stored, with its defaults."""
        typed = {"apiVersion": resource.api_version, "kind": resource.kind} | obj
        return self._request("POST", resource.path(), _writing(dry_run), typed)

    def replace(self, resource: Resource, obj: Json, *, dry_run: bool = False) -> Json:
        """Store an edited object, unless it has changed or gone since it was read."""
        path = resource.path(obj["metadata"]["name"])
        try:
            return self._request("PUT", path, _writing(dry_run), obj)
        except ClusterError as error:
            if error.status == 404:
                raise ConflictError(f"{path} is gone", 404) from None
            raise

    def delete(self, resource: Resource, obj: Json, *, foreground: bool = False) -> None:
        """Delete an object as it was read. In the foreground, it outlasts what it owns."""
        metadata = obj["metadata"]
        options = {
            "propagationPolicy": "Foreground" if foreground else "Background",
            "preconditions": {key: metadata[key] for key in ("uid", "resourceVersion")},
        }
        try:
            self._request("DELETE", resource.path(metadata["name"]), body=options)
        except ClusterError as error:
            if error.status != 404:
                raise

    def _request(
        self,
        method: str,
        path: str,
        query: dict[str, str] | None = None,
        body: Json | None = None,
        accept: str = _JSON,
    ) -> Json:
        headers = HTTPHeaderDict([("Accept", accept), ("Content-Type", _JSON), *self._headers])
        headers["User-Agent"] = "bp-crossplane"
        # Asked each time, since the library then renews a token that has expired.
        if token := self._client.configuration.get_api_key_with_prefix("BearerToken"):
            token = headers["Authorization"] = token.strip()
            if not (token.isascii() and token.isprintable()):  # Python's refusal would quote it
                raise ClusterError("the kubeconfig's token must be one line of ASCII; mend it")
        url = f"{self.address.rstrip('/')}{path}?{urlencode(query or {})}"
        try:
            response = self._client.call_api(
                method, url, headers, body, _request_timeout=_SECONDS_TO_CONNECT_AND_READ
            )
            content = response.read()
        except (HTTPError, ApiException) as error:
            cause = getattr(error, "reason", None) or error
            raise ClusterError(f"cannot reach the API server at {self.address} ({cause})") from None
        if response.status >= 300:
            raise failure(f"{method} {path}", response.status, content)
        try:
            return dict(json.loads(content))
        except (ValueError, TypeError):
            raise ClusterError(f"{self.address} does not answer as an API server") from None


def _writing(dry_run: bool) -> dict[str, str]:
    return {"fieldValidation": "Strict"} | ({"dryRun": "All"} if dry_run else {})
