"""Tells who sent a request, from its Authorization header."""

import base64
import codecs
import hmac
import json
import logging
import re
import threading
import time
from typing import Any
from urllib.request import urlopen

import jwt
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from bp_crossplane.broker.settings import Login
from bp_crossplane.errors import BpError, InputError, ToolError

# By the type of the key, so that a token cannot choose to have a public key taken for a secret.
_ALGORITHMS: dict[Any, list[str]] = {
    rsa.RSAPublicKey: ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"],
    ec.EllipticCurvePublicKey: ["ES256", "ES384", "ES512"],
    ed25519.Ed25519PublicKey: ["EdDSA"],
    bytes: ["HS256", "HS384", "HS512"],
}
_PEM_BLOCK = re.compile(rb"-----BEGIN ([A-Z ]+)-----.*?-----END \1-----", re.DOTALL)
_MOST_KEY_BYTES = 2**20
_log = logging.getLogger(__name__)


class Logins:
    """Reads the keys at once, and again when a token comes and they are older than `key_life`."""

    def __init__(self, login: Login, key_life: float = 300) -> None:
        self._login, self._key_life = login, key_life
        self._keys, self._read_at = _read_keys(login), time.monotonic()
        self._reading = threading.Lock()

    def principal(self, header: str) -> str | None:
        """Return the caller's name, or None if the header proves nothing."""
        scheme, _, proof = header.partition(" ")
        if scheme.lower() == "basic" and self._login.username:
            return self._basic(proof.strip())
        return self._bearer(proof.strip()) if scheme.lower() == "bearer" else None

    def _basic(self, proof: str) -> str | None:
        expected = f"{self._login.username}:{self._login.password}".encode(errors="surrogateescape")
        try:
            # A platform may read the password from the same file, with its mark and line end.
            given = base64.b64decode(proof, validate=True).rstrip(b"\r\n")
            given = given.replace(b":" + codecs.BOM_UTF8, b":", 1).removeprefix(codecs.BOM_UTF8)
        except ValueError:
            return None
        return self._login.username if hmac.compare_digest(given, expected) else None

    def _bearer(self, token: str) -> str | None:
        self._follow_rotation()
        login = self._login
        for key in self._keys:
            try:
                claims = jwt.decode(
                    token,
                    key,
                    _algorithms(key),
                    issuer=login.issuer or None,
                    audience=login.audience or None,
                    options={"verify_aud": bool(login.audience), "verify_iat": False},
                )
            except (jwt.PyJWTError, ValueError, RecursionError):
                continue
            name = claims.get(login.username_claim)
            return name if name and isinstance(name, str) else None
        return None

    def _follow_rotation(self) -> None:
        with self._reading:
            if time.monotonic() - self._read_at < self._key_life:
                return
            self._read_at = time.monotonic()
        try:
            self._keys = _read_keys(self._login)
        except BpError as error:
            _log.warning("%s; the keys that were read before stay in use", error)


def _algorithms(key: object) -> list[str]:
    return next((names for kind, names in _ALGORITHMS.items() if isinstance(key, kind)), [])


def _read_keys(login: Login) -> list[Any]:
    keys = []
    for name, url, parse in (
        ("OSB_JWT_KEYS_JWK_URL", login.jwk_url, _jwk_keys),
        ("OSB_JWT_KEYS_PEM_URL", login.pem_url, _pem_keys),
    ):
        if not url:
            continue
        content = _download(name, url)
        try:
            found = [key for key in parse(content) if _algorithms(key)]
        except json.JSONDecodeError as error:
            raise InputError(f"{name} gives no valid JSON; mend line {error.lineno}") from None
        except (jwt.PyJWTError, UnsupportedAlgorithm, ValueError, TypeError, AttributeError):
            found = []
        if not found:
            raise InputError(f"{name} gives no usable public key; check what is at that address")
        keys += found
    return keys


def _download(name: str, url: str) -> bytes:
    """The address is never quoted, since it may hold a login."""
    if not url.startswith(("https://", "file://")):
        raise InputError(f"{name} must start with https:// or file://")
    try:
        with urlopen(url, timeout=10) as response:
            if not response.url.startswith(("https://", "file:")):
                raise InputError(f"{name} redirects to an address without TLS")
            return bytes(response.read(_MOST_KEY_BYTES))
    except BpError:
        raise
    except Exception as error:
        reason = getattr(error, "reason", type(error).__name__)
        raise ToolError(f"cannot read {name} ({reason})") from None


def _jwk_keys(content: bytes) -> list[Any]:
    """Read a set of keys, or a single one."""
    document = json.loads(content)
    keys = jwt.PyJWKSet(document.get("keys", [document])).keys
    return [each.key for each in keys if each.public_key_use != "enc"]


def _pem_keys(content: bytes) -> list[Any]:
    return [
        x509.load_pem_x509_certificate(block[0]).public_key()
        if block[1] == b"CERTIFICATE"
        else load_pem_public_key(block[0])
        for block in _PEM_BLOCK.finditer(content)
    ]
