"""What PDM answers in a simulation: the name is free, and every call succeeds."""

import json

from shared.core import Json
from shared.http_request import json_object


def answer(resource: Json, previous: Json) -> Json | None:
    """Return the status that provider-http stores for a Request."""
    payload = resource["spec"]["forProvider"].get("payload", {})
    wanted = json_object(payload.get("body"))
    if not wanted.keys() >= {"sub", "owner", "fqdn", "ip"}:
        return None
    [row] = json_object(previous.get("response", {}).get("body")).get("allocations", [{}])
    # PDM cannot change a name once it is committed.
    if row.get("state") != "active":
        row = {"subdomain": wanted["sub"], "createdBy": wanted["owner"], "state": "reserved"}
        committed = {"sovereignFQDN": wanted["fqdn"], "loadBalancerIP": wanted["ip"]}
        row |= committed | {"state": "active"} if wanted["ip"] else {}
    return {
        "requestDetails": {"method": "GET", "url": f"{payload['baseUrl']}/list"},
        "response": {"statusCode": 200, "body": json.dumps({"allocations": [row]})},
    }
