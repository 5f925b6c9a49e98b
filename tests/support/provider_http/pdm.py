"""A stand-in for the pool-domain-manager, and claims for it.

Known differences: it has one pool; DNS is a dictionary; nothing sweeps expired rows; labels are
not checked; and times always have a fraction of a second, which PDM's may lack.
"""

import time
import uuid
from datetime import UTC, datetime, timedelta

from support.harness.web_service import WebService

POOL = "example.net"


def pool_claim(called="north", /, **parameters):
    """A claim for the name that it is called by. A parameter of None is left out."""
    merged = {"poolDomain": POOL, "subdomain": called} | parameters
    return {
        "apiVersion": "compose.openova.io/v1alpha1",
        "kind": "DynadotPoolAllocation",
        "metadata": {"name": called, "namespace": "default"},
        "spec": {"parameters": {name: it for name, it in merged.items() if it is not None}},
    }


def _in(minutes):
    return f"{datetime.now(UTC) + timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%S.%fZ}"


def _error(status, error):
    return status, {"error": error, "detail": f"the stand-in says {error}"}


class Pdm(WebService):
    def __init__(self):
        super().__init__()
        self.rows, self.dns, self.tokens = {}, {}, []
        self.dns_fails = False

    @property
    def values(self):
        return {"poolAllocation": {"url": self.url}}

    @property
    def calls(self):
        """The writes, as in `reserve 201`."""
        return [f"{path.rpartition('/')[2]} {status}" for _, path, status in self.writes]

    def give(self, subdomain, owner, address=None):
        """Make a row, whatever was there."""
        row = {"poolDomain": POOL, "subdomain": subdomain, "reservedAt": _in(0), "createdBy": owner}
        if address:
            names = {"sovereignFQDN": f"{subdomain}.{POOL}", "loadBalancerIP": address}
            self.rows[subdomain] = row | {"state": "active"} | names
        else:
            self.tokens.append(str(uuid.uuid4()))
            hold = {"expiresAt": _in(10), "reservationToken": self.tokens[-1]}
            self.rows[subdomain] = row | {"state": "reserved"} | hold
        return self.rows[subdomain]

    def expire(self, subdomain):
        self.rows[subdomain]["expiresAt"] = _in(-1)

    def answer(self, method, path, body, headers):
        pool, _, verb = path.removeprefix("/api/v1/pool/").partition("/")
        if pool.lower() != POOL:
            return _error(422, "unsupported-pool")
        if (method, verb) == ("GET", "list"):
            return 200, {"poolDomain": POOL, "allocations": list(self.rows.values())}
        handlers = {
            ("POST", "reserve"): self._reserve,
            ("POST", "commit"): self._commit,
            ("DELETE", "release"): self._release,
        }
        subdomain = body["subdomain"].lower()
        return handlers[method, verb](subdomain, self.rows.get(subdomain), body)

    def _reserve(self, subdomain, row, body):
        if row and not _has_expired(row):
            return _error(409, "conflict")
        return 201, self.give(subdomain, body.get("createdBy", "catalyst-api"))

    def _commit(self, subdomain, row, body):
        if not body.get("loadBalancerIP"):
            return _error(422, "missing-address")
        if row is None:
            return _error(404, "not-found")
        if row["state"] == "active":
            return _error(409, "already-active")
        if _has_expired(row):
            return _error(410, "reservation-expired")
        if body.get("reservationToken") != row["reservationToken"]:
            return _error(403, "token-mismatch")
        row = self.give(subdomain, row["createdBy"], body["loadBalancerIP"])
        row["sovereignFQDN"] = body["sovereignFQDN"]
        if self.dns_fails:
            # The provider loses an answer that comes before it has read its own last write back.
            time.sleep(2)
            return 202, {"warning": "the DNS write failed"}
        self.dns[subdomain] = body["loadBalancerIP"]
        return 200, row

    def _release(self, subdomain, row, body):
        if row is None:
            return _error(404, "not-found")
        self.dns.pop(subdomain, None)
        return 200, {"freed": self.rows.pop(subdomain)}


def _has_expired(row):
    return row["state"] == "reserved" and row["expiresAt"] <= _in(0)
