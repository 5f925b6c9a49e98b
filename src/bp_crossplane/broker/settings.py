"""The broker's settings: the environment variables of VSHN's broker, and a few of our own."""

import dataclasses
import re
from collections.abc import Mapping

from bp_crossplane.broker.plan_rules import PlanRules, parse_rules
from bp_crossplane.catalog import parse_boolean
from bp_crossplane.errors import InputError

LOOPBACK = "127.0.0.1:8080"
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DURATION = rf"([0-9]+(?:\.[0-9]+)?)({'|'.join(_SECONDS)})"


@dataclasses.dataclass(frozen=True)
class Login:
    """Who may call: one user with a password, bearers of a signed token, or both."""

    username: str
    password: str = dataclasses.field(repr=False)
    jwk_url: str = dataclasses.field(repr=False)
    pem_url: str = dataclasses.field(repr=False)
    username_claim: str
    issuer: str
    audience: str


@dataclasses.dataclass(frozen=True)
class Settings:
    login: Login
    namespace: str
    # If empty, every service of the cluster.
    service_ids: frozenset[str]
    # An empty host is every interface.
    host: str
    port: int
    read_timeout: float
    write_timeout: float
    update_timeout: float
    max_header_bytes: int
    plan_rules: PlanRules
    metrics_domain: str | None


def read_settings(environment: Mapping[str, str]) -> Settings:
    """An empty variable counts as unset. A file's byte order mark and line end are dropped."""
    cleaned = ((name, it.removeprefix("\ufeff").rstrip("\r\n")) for name, it in environment.items())
    env = {name: value for name, value in cleaned if value}
    login = _login(env)
    namespace = env.get("OSB_NAMESPACE", "")
    if not re.fullmatch(r"(?!-)[-a-z0-9]{1,63}(?<!-)", namespace):
        raise InputError("set OSB_NAMESPACE to the name of the namespace for the broker's Secrets")
    header_bytes = env.get("OSB_HTTP_MAX_HEADER_BYTES", str(2**20))
    if not re.fullmatch(r"[1-9][0-9]{0,9}", header_bytes):
        raise InputError(f"OSB_HTTP_MAX_HEADER_BYTES cannot be {header_bytes!r}; write a number")
    host, port = _address(env.get("OSB_HTTP_LISTEN_ADDR", LOOPBACK))
    return Settings(
        login=login,
        namespace=namespace,
        service_ids=frozenset(env.get("OSB_SERVICE_IDS", "").replace(",", " ").split()),
        host=host,
        port=port,
        read_timeout=_duration(env, "OSB_HTTP_READ_TIMEOUT", "3m"),
        write_timeout=_duration(env, "OSB_HTTP_WRITE_TIMEOUT", "3m"),
        update_timeout=_duration(env, "OSB_UPDATE_TIMEOUT", "2h"),
        max_header_bytes=int(header_bytes),
        plan_rules=PlanRules(
            sizes=parse_rules(env, "OSB_PLAN_UPDATE_SIZE_RULES", ""),
            slas=parse_rules(env, "OSB_PLAN_UPDATE_SLA_RULES", "standard>premium|premium>standard"),
        ),
        metrics_domain=_metrics_domain(env),
    )


def _login(env: Mapping[str, str]) -> Login:
    login = Login(
        username=env.get("OSB_USERNAME", ""),
        password=env.get("OSB_PASSWORD", ""),
        jwk_url=env.get("OSB_JWT_KEYS_JWK_URL", ""),
        pem_url=env.get("OSB_JWT_KEYS_PEM_URL", ""),
        username_claim=env.get("OSB_USERNAME_CLAIM", "sub"),
        issuer=env.get("OSB_JWT_ISSUER", ""),
        audience=env.get("OSB_JWT_AUDIENCE", ""),
    )
    is_half = bool(login.username) != bool(login.password)
    if is_half or not (login.username or login.jwk_url or login.pem_url):
        raise InputError(
            "the broker does not start without a login; set both OSB_USERNAME and OSB_PASSWORD, "
            "or neither and OSB_JWT_KEYS_JWK_URL or OSB_JWT_KEYS_PEM_URL"
        )
    if ":" in login.username:
        raise InputError("OSB_USERNAME has a colon, which Basic authentication cannot carry")
    return login


def _address(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[([^]]+)\]|([^:]*)):([0-9]{1,5})", text)
    if not found or int(found[3]) > 65535:
        raise InputError(f"the broker cannot listen on {text!r}; write HOST:PORT, as in {LOOPBACK}")
    return found[1] or found[2], int(found[3])


def _duration(env: Mapping[str, str], name: str, default: str) -> float:
    text = env.get(name, default)
    seconds = sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_DURATION, text))
    if not (re.fullmatch(f"(?:{_DURATION})+", text) and seconds):
        raise InputError(f"{name} cannot be {text!r}; write a duration, such as 90s or 1h30m")
    return seconds


def _metrics_domain(env: Mapping[str, str]) -> str | None:
    is_enabled = parse_boolean(env.get("ENABLE_METRICS", "false"))
    if is_enabled is None:
        raise InputError(f"ENABLE_METRICS cannot be {env['ENABLE_METRICS']!r}; write true or false")
    if is_enabled and "METRICS_DOMAIN" not in env:
        raise InputError("ENABLE_METRICS is on, so set METRICS_DOMAIN too")
    return env["METRICS_DOMAIN"] if is_enabled else None
