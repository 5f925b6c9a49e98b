"""Signatures and attestations, through cosign: with a key file, or keyless in GitHub Actions."""

import base64
import dataclasses
import json
import os
import re
from pathlib import Path
from typing import Any, Self

from bp_crossplane import tools
from bp_crossplane.errors import InputError, ToolError
from bp_crossplane.fleet.references import Reference
from bp_crossplane.manifests import Json
from bp_crossplane.release.registry import Client

_SIGNATURE = "https://sigstore.dev/cosign/sign/v1"
_GITHUB_ISSUER = "https://token.actions.githubusercontent.com"
# How cosign says that it looked and found nothing of this signer's, and not that it failed to look.
_NONE_FOUND = re.compile(
    r"^Error: (no signatures found|no matching (signatures|attestations)|none of the attestations)",
    re.MULTILINE,
)


def in_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@dataclasses.dataclass(frozen=True)
class Signer:
    """Signs as one identity, and counts only what that identity signed."""

    client: Client
    signing_flags: tuple[str | Path, ...]
    verifying_flags: tuple[str | Path, ...]

    @classmethod
    def with_key(cls, client: Client, key: Path) -> Self:
        """Use a key file, and contact nothing but the registry."""
        if not key.is_file():
            raise InputError(
                f"--key names {key}, which is not a file; see `cosign generate-key-pair`"
            )
        key = key.absolute()  # so that cosign cannot take it for the address of a key service
        public, services, root = (client.scratch / name for name in ("pub", "services", "root"))
        result = tools.run("cosign", "public-key", "--key", key, "--outfile", public, check=False)
        if result.returncode:
            reason = result.stderr.strip().partition("\n")[0].removeprefix("Error: ")
            raise InputError(
                f"cannot use the key {key} ({reason}); give cosign's private key, "
                "with its password in COSIGN_PASSWORD"
            )
        # Without both of these empty lists, cosign turns to the public Sigstore even with a key.
        tools.run("cosign", "signing-config", "create", "--out", services)
        tools.run("cosign", "trusted-root", "create", "--out", root)
        return cls(
            client,
            ("--key", key, "--signing-config", services, "--trusted-root", root),
            ("--key", public, "--insecure-ignore-tlog"),
        )

    @classmethod
    def keyless(cls, client: Client, issuer: str, subject: str) -> Self:
        """Sign as the running workflow, if it is the one that these two patterns trust."""
        if not os.environ.get("ACTIONS_ID_TOKEN_REQUEST_URL"):
            raise InputError(
                "this job cannot prove who it is; give it the permission `id-token: write`, "
                "or sign with --key FILE"
            )
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
        workflow = f"{server}/{os.environ.get('GITHUB_WORKFLOW_REF', '')}"
        try:
            is_trusted = re.search(issuer, _GITHUB_ISSUER) and re.search(subject, workflow)
        except re.error as error:
            raise InputError(
                f"the signer {subject} is not a regular expression ({error}); "
                "correct it in bootstrap.toml"
            ) from None
        if not is_trusted:
            raise InputError(
                f"this run would sign as {workflow}, but sovereigns trust only {subject} from "
                f"{issuer}; run that workflow on that branch, or in a fork change the signer in "
                "bootstrap.toml"
            )
        return cls(
            client,
            ("--oidc-provider", "github-actions"),
            ("--certificate-oidc-issuer-regexp", issuer, "--certificate-identity-regexp", subject),
        )

    def sign(self, reference: Reference) -> None:
        self._cosign("sign", "--yes", *self.signing_flags, str(reference))

    def attest(self, reference: Reference, sbom: Json) -> None:
        predicate = self.client.scratch / "sbom.json"
        predicate.write_text(json.dumps(sbom), encoding="utf-8")
        self._cosign(
            *("attest", "--yes", *self.signing_flags),
            *("--type", "spdxjson", "--predicate", predicate, str(reference)),
        )

    def has_signed(self, reference: Reference) -> bool:
        """Look for a signature proper: `cosign verify` also passes on an attestation alone."""
        lists = self._verified(reference, "verify")
        return any(each["critical"]["type"] == _SIGNATURE for found in lists for each in found)

    def attested(self, reference: Reference) -> list[Json]:
        """Return the SBOMs that this signer has attested."""
        envelopes = self._verified(reference, "verify-attestation", "--type", "spdxjson")
        return [json.loads(base64.b64decode(each["payload"]))["predicate"] for each in envelopes]

    def _verified(self, reference: Reference, *command: str) -> list[Any]:
        result = self._cosign(*command, *self.verifying_flags, str(reference), check=False)
        if result.returncode == 0:
            return [json.loads(line) for line in result.stdout.splitlines() if line.strip()]
        if _NONE_FOUND.search(result.stderr):
            return []
        raise ToolError("\n  ".join([f"cannot verify {reference}", *result.stderr.splitlines()]))

    def _cosign(self, *args: str | Path, check: bool = True) -> tools.Result:
        flags = ["--allow-http-registry"] if self.client.plain_http else []
        # Flux looks for signatures beside the artifact, and nowhere else.
        environment = {**self.client.environment, "COSIGN_REPOSITORY": ""}
        return tools.run("cosign", *args, *flags, env=environment, check=check)
