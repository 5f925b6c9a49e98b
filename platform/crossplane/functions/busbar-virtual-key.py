"""A key for the gateway, and the Secret that delivers it."""

import re
import time
from datetime import UTC, datetime

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.busbar import at_provider, busbar_resource, report_provider
from shared.core import EXTERNAL_NAME, Composite, Json, present, run
from shared.managed import is_absent, is_healthy, last_sent, may, policies
from shared.references import References

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
DEFAULT_LIFETIME = "90d"
SECRETS_NAMESPACE = "crossplane-system"
ROTATE = "add a new claim, move its users over, and delete this one"


def unix_time(text: str | None) -> int | None:
    """Convert a claim's time to the gateway's."""
    return int(datetime.fromisoformat(text).timestamp()) if text else None


class VirtualKey:
    """The claim's key. Whether it is minted or adopted is decided once, with its first object."""

    def __init__(self, xr: Composite) -> None:
        self.xr = xr
        self.observed = observed = xr.observed.get("key")
        self.live = at_provider(observed)
        self.references = References(xr, observed)
        self.claimed_id = xr.itself.annotations.get(EXTERNAL_NAME)
        self.id = observed.annotations.get(EXTERNAL_NAME) if observed else self.claimed_id
        if observed and "managementPolicies" in observed.spec:
            self.is_adopted = not may(observed, "Create")
        else:
            self.is_adopted = self.claimed_id is not None
        self.id = self.id or (self.claimed_id if self.is_adopted else None)

        parameters = xr.parameters
        self.group = parameters.get("group")
        self.lacks_group = False
        if ref := parameters.get("groupRef"):
            resolved = self.references.resolve("BusbarGroup", ref["name"], "groupId")
            self.group = resolved or last_sent(observed).get("group")
            self.lacks_group = resolved is None
        claim = f"{xr.namespace}/{xr.name}" if xr.namespace else xr.name
        pools = parameters.get("allowedPools")
        self.stated = present(
            {
                "name": parameters.get("name", claim),
                # The claim's list is a set, but Terraform would replace the key on a new order.
                "allowedPools": None if pools is None else sorted(pools),
                "labels": parameters.get("labels"),
                "group": self.group,
                "enabled": parameters["enabled"],
            }
        )

    def can_be_asked_for(self) -> bool:
        """Tell whether the key can be created now, with all the limits that the claim states."""
        if self.stated.get("allowedPools") == []:
            message = "An empty allowedPools would mint a key for all pools; name at least one."
            self.xr.not_ready("InvalidPools", message)
            return False
        if self.is_adopted and not re.fullmatch(r"vk_[a-zA-Z0-9]+", self.id or ""):
            message = "The external name must be the key's ID, which starts with vk_."
            self.xr.not_ready("InvalidExternalName", message)
            return False
        return not self.lacks_group

    @property
    def is_pending(self) -> bool:
        """Whether the gateway has yet to take the claim's group, or its pause."""
        live = (self.live.get("group") or None, self.live.get("enabled", True))
        return live != (self.group, self.stated["enabled"])

    def mismatches(self) -> list[str]:
        """Name the fixed fields in which an adopted key is not the one that the claim describes."""
        pools = self.live.get("allowedPools")
        live = self.live | {"allowedPools": pools and sorted(pools)}
        fields = ["name", "allowedPools", *(["labels"] if "labels" in self.stated else [])]
        return [field for field in fields if live.get(field) != self.stated.get(field)]

    def expiry(self) -> int | None:
        """Return when the token stops working. The gateway tells only whoever mints it."""
        parameters = self.xr.parameters
        if known := self.live.get("expiresAt") or unix_time(parameters.get("expiresAt")):
            return int(known)
        lifetime = parameters.get("expiresIn", None if self.is_adopted else DEFAULT_LIFETIME)
        if lifetime and self.live.get("createdAt"):
            return int(self.live["createdAt"]) + int(lifetime[:-1]) * SECONDS[lifetime[-1]]
        return None

    def minted_resource(self) -> Json:
        """Build the object of a key that the provider mints and revokes."""
        parameters = self.xr.parameters
        once = {
            "parent": parameters.get("parent"),
            "expiresIn": parameters.get("expiresIn"),
            "expiresAt": unix_time(parameters.get("expiresAt")),
            "issueAwsCredential": parameters["issueAwsCredential"] or None,
        }
        resource = self._resource(
            self.stated | present(once), policies(create=True, update=True, delete=True)
        )
        # The token's only copy, from which the provider also restores its state after a restart.
        secret = {"namespace": SECRETS_NAMESPACE, "name": resource["metadata"]["name"]}
        resource["spec"]["writeConnectionSecretToRef"] = secret
        return resource

    def adopted_resource(self) -> Json:
        """Build the object of an adopted key. An update would mint one that has vanished."""
        is_verified = self.live.get("id") == self.id and not self.mismatches()
        fields = self.stated
        if is_verified:
            fields = fields | present({f: self.live.get(f) for f in ("allowedPools", "labels")})
        update = (
            is_verified
            and self.is_pending
            and not self.lacks_group
            and not is_absent(self.observed)
        )
        return self._resource(fields, policies(update=update), self.id)

    def _resource(self, fields: Json, allowed: list[str], key_id: str | None = None) -> Json:
        memory = self.references.annotations()
        return busbar_resource(
            self.xr, "key", "VirtualKey", fields, allowed, external_name=key_id, annotations=memory
        )

    def deliver(self) -> list[str]:
        """Fill the connection Secret, and name the keys that it still lacks."""
        details = self.observed.connection_details if self.observed else {}
        values = {"endpoint": self.xr.settings["busbar"]["endpoint"].encode()}
        if not self.is_adopted:
            values["token"] = details.get("attribute.token", b"")
            if self.xr.parameters["issueAwsCredential"]:
                values["awsAccessKeyId"] = (self.live.get("awsAccessKeyId") or "").encode()
                values["awsSecretAccessKey"] = details.get("attribute.aws_secret_access_key", b"")
        self.xr.connection_details = {name: value for name, value in values.items() if value}
        return [name for name, value in values.items() if not value]

    def publish(self) -> None:
        """Write the status."""
        status, state = self.xr.status, self.live.get("state")
        status["keyId"], status["group"] = self.live.get("id"), self.live.get("group") or None
        if self.live and (expiry := self.expiry()):
            status["expiresAt"] = f"{datetime.fromtimestamp(expiry, UTC):%Y-%m-%dT%H:%M:%SZ}"
            # Only a gateway reports a state, so a preview never depends on the clock.
            if state in ("active", "disabled") and expiry <= time.time():
                state = "expired"
        status["state"] = "revoked" if state and is_absent(self.observed) else state

    def judge(self, undelivered: list[str]) -> bool:
        """Say on the claim how the key stands, and tell whether that is as asked."""
        xr, state = self.xr, self.xr.status["state"]
        if self.claimed_id not in (None, self.id):
            xr.not_ready(
                "ExternalNameIgnored",
                "This claim already has a key, so its external name is ignored; adopt with a new "
                "claim.",
            )
        elif is_absent(self.observed) or state in ("revoked", "tombstoned"):
            xr.not_ready("NotFound", f"The gateway has no live key {self.id}; {ROTATE}.")
        elif state == "expired":
            xr.not_ready("Expired", f"The key expired at {xr.status['expiresAt']}; {ROTATE}.")
        elif not is_healthy(self.observed) or not self.live:
            report_provider(xr, "key")
        elif self.is_adopted and (fields := self.mismatches()):
            live = "; ".join(f"{field} is {self.live.get(field, 'not set')}" for field in fields)
            xr.not_ready(
                "Mismatch",
                f"The key {self.id} is not the one that the claim describes: {live}. Nothing is "
                "written; delete the claim, which leaves the key, and add a corrected one.",
            )
        elif self.is_pending:
            report_provider(xr, "key")
        elif undelivered:
            xr.not_ready(
                "WaitingForSecret",
                f"The Secret still lacks {', '.join(undelivered)}. The gateway shows a key's "
                f"secrets only once, so if this lasts, {ROTATE}.",
            )
        else:
            xr.summary = "The key is active." if self.stated["enabled"] else "The key is paused."
            if self.is_adopted:
                xr.summary += " It is adopted, so its token cannot be delivered."
            return True
        return False


def compose_key(xr: Composite) -> None:
    """Ask for the key. A new one waits until its group and pools are known."""
    key = VirtualKey(xr)
    if key.observed is None and not key.can_be_asked_for():
        return
    key.publish()
    resource = key.adopted_resource() if key.is_adopted else key.minted_resource()
    xr.add("key", resource, ready=key.judge(key.deliver()))


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_key)
