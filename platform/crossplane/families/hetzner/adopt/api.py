"""Reads lists from Hetzner's API, and never anything else. The library waits out rate limits."""

import os
import re
from urllib.parse import urlsplit

from bp_crossplane.errors import BpError, InputError, ToolError
from bp_crossplane.manifests import Json, field

DEFAULT_ENDPOINT = "https://api.hetzner.cloud/v1"
LARGEST_PAGE = 50
SECONDS_TO_ANSWER = 30

_FIXES = {
    "unauthorized": "check HCLOUD_TOKEN",
    "rate_limit_exceeded": "something else is using up the project's requests; try again later",
}


class ProjectReader:
    """The project that HCLOUD_TOKEN belongs to."""

    def __init__(self) -> None:
        # Every adoption loads this module, and only --label needs the library.
        import hcloud

        self._token = os.environ.get("HCLOUD_TOKEN", "").strip()
        if not re.fullmatch("[!-~]+", self._token):
            raise InputError(
                "--label needs the project's API token in HCLOUD_TOKEN; a read-only one will do"
            )
        endpoint = os.environ.get("HCLOUD_ENDPOINT", "").strip() or DEFAULT_ENDPOINT
        if not re.fullmatch(r"https?://(\[[0-9a-fA-F:]+\]|[\w.-]+)(:\d+)?(/[\w./-]*)?", endpoint):
            raise InputError(f"HCLOUD_ENDPOINT must be a plain URL, such as {DEFAULT_ENDPOINT}")
        self.host = urlsplit(endpoint).netloc
        self._client = hcloud.Client(
            self._token, endpoint.rstrip("/"), "bp-crossplane", timeout=SECONDS_TO_ANSWER
        )

    def all_of(self, plural: str, selector: str | None = None, **filters: str) -> list[Json]:
        """Return every page of a kind. What moves between pages meanwhile is returned once."""
        found: dict[int, Json] = {}
        query, page = filters | {"label_selector": selector, "per_page": LARGEST_PAGE}, 1
        while True:
            answer = self._get(plural, page=page, **query)
            found |= {each["id"]: each for each in answer[plural]}
            following = field(answer, "meta", "pagination", "next_page")
            if not following:
                return list(found.values())
            if following <= page:
                raise ToolError(f"{self.host} gives the same page of {plural} again and again")
            page = following

    def _get(self, plural: str, **query: str | int | None) -> Json:
        import hcloud

        try:
            return self._client.request("GET", f"/{plural}", params=query)
        except hcloud.APIException as error:
            raise self._refusal(plural, str(error.code), error.message) from None
        except OSError as error:
            raise ToolError(
                f"cannot reach Hetzner's API at {self.host} ({type(error).__name__}); check the "
                "network and HCLOUD_ENDPOINT"
            ) from None

    def _refusal(self, plural: str, code: str, message: str) -> BpError:
        said = repr(f"{message} ({code})".replace(self._token, "***")[:300])
        if code == "invalid_input":
            return InputError(f"Hetzner refuses the selector: {said}; write one such as env=prod")
        fix = _FIXES.get(code, "check HCLOUD_ENDPOINT, or try again later")
        return ToolError(f"{self.host} would not list the {plural}: {said}; {fix}")
