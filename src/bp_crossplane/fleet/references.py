"""Names of things in an OCI registry: the one grammar for settings, inputs, flags and pins."""

import dataclasses
import re
from typing import Self

from bp_crossplane.errors import InputError

# Without a dot or a port, most clients would take the host for a user of Docker Hub.
_HOST = (
    r"(?:localhost|[a-zA-Z0-9][-a-zA-Z0-9]*(?:\.[-a-zA-Z0-9]+)+)(?::[0-9]+)?"
    r"|[a-zA-Z0-9][-a-zA-Z0-9]*:[0-9]+"
)
_PART = r"/[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"
# How bootstrap.toml and a sovereign's inputs name a registry. CEL reads this pattern too.
REGISTRY = rf"^oci://(?:{_HOST})(?:{_PART})*$"
REGISTRY_FORM = "oci://HOST/PATH, with a dot or a port in the host, a lower-case path, and no tag"
_LOCATION = re.compile(rf"(?:oci://)?((?:{_HOST})(?:{_PART})*)/?", re.ASCII)
_REFERENCE = re.compile(
    rf"((?:{_HOST})(?:{_PART})+)(?::(\w[\w.-]{{0,127}}))?(?:@(sha256:[0-9a-f]{{64}}))?", re.ASCII
)


@dataclasses.dataclass(frozen=True)
class Reference:
    """A repository, with its host, and a tag or a digest in it. The digest outranks the tag."""

    repository: str
    tag: str = ""
    digest: str = ""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Read HOST/PATH with a tag, a digest or both."""
        match = _REFERENCE.fullmatch(text)
        return cls(*match.groups("")) if match and (match[2] or match[3]) else None

    @property
    def host(self) -> str:
        return host_of(self.repository)

    def at(self, digest: str) -> Self:
        """Name a manifest or a blob of the same repository."""
        return dataclasses.replace(self, tag="", digest=digest)

    def mirrored(self, mirror: str | None) -> Self:
        """Put a mirror in the place of the host, as the chart's packages.mirror does."""
        path = self.repository.removeprefix(self.host)
        return dataclasses.replace(self, repository=mirror + path) if mirror else self

    def __str__(self) -> str:
        tag, digest = self.tag and f":{self.tag}", self.digest and f"@{self.digest}"
        return self.repository + tag + digest


def parse_location(text: str, origin: str) -> str:
    """Return HOST[/PATH] from a registry's address, with or without oci://."""
    if match := _LOCATION.fullmatch(text):
        return match[1]
    if "@" in text:  # not repeated, since it may hold a password
        raise InputError(
            f"{origin} takes no credentials and no digest; give oci://HOST/PATH, and set "
            "BP_REGISTRY_USERNAME and BP_REGISTRY_PASSWORD"
        )
    advice = f"write {REGISTRY_FORM}"
    if text.startswith("http://"):
        advice = "write oci://HOST/PATH, and add --plain-http"
    elif _LOCATION.fullmatch(text.lower()):
        advice = f"registries take lower case only, so write {text.lower()}"
    raise InputError(f"{origin} cannot be {text!r}; {advice}")


def host_of(location: str) -> str:
    return location.partition("/")[0]
