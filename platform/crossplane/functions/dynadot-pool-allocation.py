"""A name in a pool domain, held through one Request to the pool-domain-manager (PDM).

The name exists for us only while PDM lists a live row with our owner string. So create reserves,
update commits with the token from that list, remove releases, and none touches another's row.
"""

from datetime import UTC, datetime

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import GROUP, Composite, Json, run
from shared.http_request import Exchange, custom_check, jq, unless_answered, utc_time
from shared.managed import policies
from shared.references import References

PARTIAL_DNS_WRITE = f"{GROUP}/partial-dns-write"
START_AGAIN = "delete the claim and add it again, which takes the name's DNS down meanwhile"


def call(action: str, method: str, path: str, body: str = "") -> Json:
    """Build a mapping. `null` is escaped, since the provider discards any output that has it."""
    url = f'.payload.baseUrl + "/{path}" | gsub("null"; "NULL")'
    mapping = {"action": action, "method": method, "url": url}
    if body:
        mapping["body"] = jq(body) + r' | tojson | gsub("null"; "nul\\u006c")'
    return mapping


# A 202 means a partial DNS write, and the next response overwrites it within a second. But the
# provider caches the last response from which every mapping renders. This mapping renders only
# from a reservation or a 202, so the 202 stays in that cache.
COMMIT = """
    .payload.body as $w
    | if .response.statusCode == 202 then {subdomain: $w.sub} else
        .response.body | (.allocations // [.])[]
        | select(.subdomain == $w.sub and .createdBy == $w.owner and .reservationToken)
        | {subdomain, reservationToken, sovereignFQDN: $w.fqdn, loadBalancerIP: $w.ip}
      end"""
# fromdate cannot read a fraction of a second.
IS_NOT_OURS = """
    | .payload.body as $w
    | any(.response.body.allocations[]; .subdomain == $w.sub and .createdBy == $w.owner
        and (.state == "active" or (.expiresAt | sub("[.][0-9]+"; "") | fromdate) > now))
    | not"""
NEEDS_NO_COMMIT = """
    .payload.body as $w
    | $w.ip == ""
    or any(.response.body.allocations[]; .subdomain == $w.sub and .state == "active")"""
CALLS = {
    "headers": {"Content-Type": ["application/json"]},
    "mappings": [
        call("OBSERVE", "GET", "list"),
        call("CREATE", "POST", "reserve", ".payload.body | {subdomain: .sub, createdBy: .owner}"),
        call("UPDATE", "POST", "commit", COMMIT),
        call("REMOVE", "DELETE", "release", "{subdomain: .payload.body.sub}"),
    ],
    "isRemovedCheck": custom_check(unless_answered(200) + IS_NOT_OURS),
    "expectedResponseCheck": custom_check(NEEDS_NO_COMMIT),
}


class Allocation:
    """What the claim wants of PDM, and what PDM last said of that name."""

    def __init__(self, xr: Composite) -> None:
        self.xr = xr
        pool, subdomain = xr.parameters["poolDomain"], xr.parameters["subdomain"]
        self.name = f"{subdomain}.{pool}"
        url = xr.settings["poolAllocation"]["url"].rstrip("/")
        self.pdm = Exchange(xr, "allocation", "PDM", f"{url}/api/v1/pool/{pool}")
        self.references = References(xr, self.pdm.observed)
        self.wanted = {
            "sub": subdomain,
            "owner": self._owner(),
            "fqdn": xr.parameters.get("sovereignFQDN", self.name),
            "ip": self._address(),
        }
        listed = self.pdm.body.get("allocations")
        rows = listed if isinstance(listed, list) else [self.pdm.body]
        self.row: Json = next(
            (row for row in rows if isinstance(row, dict) and row.get("subdomain") == subdomain), {}
        )
        self.is_ours = self.row.get("createdBy") == self.wanted["owner"]
        self.expiry = utc_time(self.row.get("expiresAt"))
        self.is_active = self.is_ours and self.row.get("state") == "active"
        self.is_reserved = (
            self.is_ours
            and self.row.get("state") == "reserved"
            and not (self.expiry and self.expiry <= datetime.now(UTC))
        )

    def _owner(self) -> str:
        """Keep the first owner string: with a new one, the claim would not recognise its row."""
        xr = self.xr
        claim = f"{xr.namespace}/{xr.name}" if xr.namespace else xr.name
        fresh = f"{xr.parameters['createdBy']}:{xr.settings['cluster']['name']}:{claim}"
        return self.pdm.sent.get("owner") or fresh

    def _address(self) -> str:
        """Return the address to commit. An empty one only reserves the name."""
        if ref := self.xr.parameters.get("loadBalancerRef"):
            return self.references.resolve("HetznerLoadBalancer", ref["name"], "ipv4") or ""
        return str(self.xr.parameters.get("loadBalancerIP", ""))

    @property
    def has_partial_dns(self) -> bool:
        """Whether the last commit got a 202, which no row shows. A new reservation clears it."""
        pdm = self.pdm
        if 202 in (pdm.code, pdm.cached_code):
            return True
        if self.is_reserved or pdm.cached_code:
            return False
        marked = pdm.observed and PARTIAL_DNS_WRITE in pdm.observed.annotations
        return bool(marked or self.xr.itself.status.get("partialDNSWrite"))

    @property
    def is_contested(self) -> bool:
        """Whether someone else has the name. A commit's 409 can mean that our own got through."""
        was_refused = self.pdm.code == 409 and not self.pdm.url.endswith("/commit")
        return was_refused or bool(self.row and not self.is_ours)

    def publish(self) -> None:
        """Copy our row, without its token, to the status."""
        status = self.xr.status
        status["owner"] = self.wanted["owner"]
        status["partialDNSWrite"] = self.has_partial_dns or None
        if self.is_active:
            status["state"] = "active"
            status |= {field: self.row.get(field) for field in ("sovereignFQDN", "loadBalancerIP")}
        elif self.is_reserved:
            status["state"] = "reserved"
            status["expiresAt"] = self.expiry and f"{self.expiry:%Y-%m-%dT%H:%M:%SZ}"

    def judge(self) -> bool:
        """Say on the claim how the name stands, and tell whether that is as asked."""
        xr, wanted, row = self.xr, self.wanted, self.row
        committed = (row.get("loadBalancerIP"), row.get("sovereignFQDN"))
        if self.has_partial_dns:
            xr.not_ready(
                "PartialDNSWrite",
                f"PDM committed {self.name} but could not write all of its DNS records, and a "
                f"second commit writes none. Mend PDM's DNS server, then {START_AGAIN}.",
            )
        elif self.pdm.is_synced and self.is_contested:
            xr.not_ready(
                "Conflict",
                f"Someone else holds {self.name}, and it is left alone. The claim takes the name "
                "once it is released; for another name, add a new claim.",
            )
        elif self.pdm.report_trouble():
            return False
        elif self.is_active and wanted["ip"] and committed != (wanted["ip"], wanted["fqdn"]):
            xr.not_ready(
                "Drift",
                f"PDM has {self.name} at {committed[0]} for {committed[1]}, but the claim asks for "
                f"{wanted['ip']} and {wanted['fqdn']}. PDM cannot change a committed name; "
                f"{START_AGAIN}.",
            )
        elif self.pdm.is_synced and self.is_active:
            xr.summary = f"{self.name} points at {committed[0]}."
            return True
        elif self.pdm.is_synced and self.is_reserved and not wanted["ip"]:
            xr.summary = f"{self.name} is reserved, and has no address yet."
            return True
        else:
            step = "commit" if self.is_reserved and wanted["ip"] else "reserve"
            xr.not_ready("Waiting", f"Waiting for PDM to {step} {self.name}.")
        return False


def compose_allocation(xr: Composite) -> None:
    """Ask for the Request in every state, since dropping it would release the name."""
    allocation = Allocation(xr)
    if allocation.is_active:
        allocation.pdm.mark_found()
    allocation.publish()
    # Kept on the Request as well, because a restore loses the status.
    partial = {PARTIAL_DNS_WRITE: "true"} if allocation.has_partial_dns else {}
    allocation.pdm.add(
        CALLS,
        allocation.wanted,
        policies(create=True, update=True, delete=True),
        provider_config="pool-domain-manager",
        ready=allocation.judge(),
        annotations=allocation.references.annotations() | partial,
    )


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_allocation)
