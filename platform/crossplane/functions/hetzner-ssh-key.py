"""An SSH public key."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.core import Composite, run
from shared.hetzner import SERVER_API, Parent, hetzner_kind

SSH_KEY = hetzner_kind(SERVER_API, "SSHKey")


def key_material(public_key: str | None) -> list[str]:
    """Return the algorithm and the key: the comment after them does not make another key."""
    return (public_key or "").split()[:2]


def compose_ssh_key(xr: Composite) -> None:
    """Ask for the key."""
    key = Parent(xr, "ssh-key", SSH_KEY)
    key.compose(
        {"publicKey": xr.parameters["publicKey"].strip()}, canonical={"publicKey": key_material}
    )
    xr.status["sshKeyId"] = key.published_id
    xr.status["fingerprint"] = key.live.get("fingerprint")
    key.finish()


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_ssh_key)
