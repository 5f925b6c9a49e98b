"""What the gateway answers in a simulation: a group's name is free, and every call succeeds."""

import json

from shared.core import Json
from shared.http_request import json_object


def answer(resource: Json, previous: Json) -> Json | None:
    """Return the status that provider-http stores for a Request about a group."""
    payload = resource["spec"]["forProvider"].get("payload", {})
    if not payload.get("baseUrl", "").endswith("/groups"):
        return None
    sent = json_object(payload["body"])
    if "Update" in resource["spec"]["managementPolicies"]:
        response = {"statusCode": 200, "body": json.dumps(sent["view"])}
    else:
        response = previous.get("response", {"statusCode": 404})
    call = {"method": "GET", "url": f"{payload['baseUrl']}/{sent['name']}"}
    return {"requestDetails": call, "response": response}
