"""A service account that reads buckets and logs in to databases, and who may act as it."""

from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from shared.cloud import CloudClaim
from shared.cloud_resource import GRANT, Resource, live_fields
from shared.core import Composite, Json, run

ACCOUNT = ("cloudplatform.gcp.upbound.io/v1beta1", "ServiceAccount")
ON_BUCKET = ("storage.gcp.upbound.io/v1beta2", "BucketIAMMember")
ON_PROJECT = ("cloudplatform.gcp.upbound.io/v1beta2", "ProjectIAMMember")
ON_ACCOUNT = ("cloudplatform.gcp.upbound.io/v1beta2", "ServiceAccountIAMMember")

DATABASE_ROLES = ("cloudsql.viewer", "cloudsql.instanceUser")


def grant(
    key: str, kind: tuple[str, str], on: Json, role: str, member: str, prefix: str = ""
) -> Resource:
    """Give one member one role on the resource that the single field of `on` names."""
    [target] = on.values()
    fields = on | {"role": f"roles/{role}", "member": member}
    name = f"{prefix}{target}/roles/{role}/{member}"
    return Resource(key, kind, name, fields, GRANT, after=("account",))


def compose_reader(xr: Composite) -> None:
    """Ask for the account, then for its grants."""
    claim, parameters = CloudClaim(xr, "account"), xr.parameters
    project = parameters["project"]
    email = f"{claim.name}@{project}.iam.gserviceaccount.com"
    reader = f"serviceAccount:{email}"
    account = {"project": project, "displayName": parameters.get("displayName")}
    resources = [Resource("account", ACCOUNT, claim.name, account)]
    for ref in parameters.get("bucketRefs", []):
        if bucket := claim.references.resolve("GCPBucket", ref["name"], "cloudName"):
            on, role = {"bucket": bucket}, "storage.objectViewer"
            resources.append(grant(f"bucket-{bucket}", ON_BUCKET, on, role, reader, "b/"))
    for role in DATABASE_ROLES if parameters["databaseAccess"] else ():
        resources.append(grant(f"project-{role}", ON_PROJECT, {"project": project}, role, reader))
    on = {"serviceAccountId": f"projects/{project}/serviceAccounts/{email}"}
    resources += [
        grant(f"impersonator-{member}", ON_ACCOUNT, on, "iam.serviceAccountTokenCreator", member)
        for member in parameters.get("impersonators", [])
    ]
    claim.compose(resources)
    if live_fields(xr, "account").get("disabled"):
        xr.not_ready("NotServing", "The service account is disabled.")
    claim.publish(email=email)


def compose(req: fnv1.RunFunctionRequest, rsp: fnv1.RunFunctionResponse) -> None:
    """Answer function-python."""
    run(req, rsp, compose_reader)
