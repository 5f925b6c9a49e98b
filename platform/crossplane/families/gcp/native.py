"""Config Connector's objects as cloud facts, and those as claims."""

import dataclasses
from collections.abc import Iterator
from urllib.parse import quote

from bp_crossplane.manifests import Json, text_at
from bp_crossplane.parity import (
    Cloud,
    Fields,
    NativeObject,
    Resource,
    Translation,
)

BUCKET = "Bucket.storage.gcp.upbound.io"
ADDRESS = "GlobalAddress.compute.gcp.upbound.io"
CONNECTION = "Connection.servicenetworking.gcp.upbound.io"
INSTANCE = "DatabaseInstance.sql.gcp.upbound.io"
DATABASE = "Database.sql.gcp.upbound.io"
USER = "User.sql.gcp.upbound.io"
ACCOUNT = "ServiceAccount.cloudplatform.gcp.upbound.io"
ON_BUCKET = "BucketIAMMember.storage.gcp.upbound.io"
ON_PROJECT = "ProjectIAMMember.cloudplatform.gcp.upbound.io"
ON_ACCOUNT = "ServiceAccountIAMMember.cloudplatform.gcp.upbound.io"

KCC_BUCKET = "StorageBucket.storage.cnrm.cloud.google.com"
KCC_NETWORK = "ComputeNetwork.compute.cnrm.cloud.google.com"
KCC_ADDRESS = "ComputeAddress.compute.cnrm.cloud.google.com"
KCC_INSTANCE = "SQLInstance.sql.cnrm.cloud.google.com"
KCC_ACCOUNT = "IAMServiceAccount.iam.cnrm.cloud.google.com"

PROJECT = "cnrm.cloud.google.com/project-id"
# These steer the provider, and Google never sees them.
OPTIONS = ("forceDestroy", "deletionProtection")
DATABASE_ROLES = {"roles/cloudsql.viewer", "roles/cloudsql.instanceUser"}
SECONDS_A_DAY = 86400


def name_of(native: NativeObject) -> str:
    return str(native.get("resourceID", native.name))


def project_of(native: NativeObject) -> str:
    if project := native.annotation(PROJECT) or native.annotation_of_namespace(PROJECT):
        return project
    return native.refuse(f"Git does not show the project of {native.name}; annotate it {PROJECT}")


def labels_of(native: NativeObject) -> dict[str, str]:
    """The operator hands on the object's labels that have no slash."""
    return {key: value for key, value in native.labels.items() if "/" not in key}


def follow(native: NativeObject, ref: Fields, kind: str) -> NativeObject:
    return native.find(kind, ref.text("name"), ref.get("namespace"))


def name_at(native: NativeObject, ref: Fields, kind: str) -> str:
    """Return the name of the resource that a reference leads to."""
    external: str = ref.get("external", "")
    return external.rpartition("/")[2] or name_of(follow(native, ref, kind))


def network_at(native: NativeObject, ref: Fields) -> str:
    _, is_link, rest = str(ref.get("external", "")).partition("projects/")
    if is_link:
        return f"projects/{rest}"
    holder = native if ref.has("external") else follow(native, ref, KCC_NETWORK)
    return f"projects/{project_of(holder)}/global/networks/{name_at(native, ref, KCC_NETWORK)}"


def email_of(project: str, account: str) -> str:
    return f"{account}@{project}.iam.gserviceaccount.com"


def bucket(native: NativeObject) -> Iterator[Resource]:
    retention = native.get("softDeletePolicy.retentionDurationSeconds", 7 * SECONDS_A_DAY)
    fields = {
        "project": project_of(native),
        "location": native.get("location", "US"),
        "storageClass": native.get("storageClass", "STANDARD"),
        "uniformBucketLevelAccess": native.get("uniformBucketLevelAccess", False),
        "publicAccessPrevention": native.get("publicAccessPrevention", "inherited").lower(),
        "versioning": {"enabled": native.get("versioning.enabled", False)},
        "softDeletePolicy": {"retentionDurationSeconds": retention},
        "labels": labels_of(native),
    }
    yield Resource(BUCKET, name_of(native), fields)


def address(native: NativeObject) -> Iterator[Resource]:
    native.expect("location", "global")
    fields = {
        "project": project_of(native),
        "network": network_at(native, native.within("networkRef")),
        "purpose": native.text("purpose"),
        "addressType": native.text("addressType"),
        "prefixLength": native.get("prefixLength"),
        "labels": labels_of(native),
    }
    yield Resource(ADDRESS, name_of(native), fields)


def connection(native: NativeObject) -> Iterator[Resource]:
    network, service = network_at(native, native.within("networkRef")), native.text("service")
    ranges = [name_at(native, each, KCC_ADDRESS) for each in native.each("reservedPeeringRanges")]
    fields = {"network": network, "service": service, "reservedPeeringRanges": ranges}
    yield Resource(CONNECTION, f"{quote(network, safe='')}:{service}", fields)


def instance(native: NativeObject) -> Iterator[Resource]:
    given, ip = native.within("settings"), native.within("settings.ipConfiguration")
    flags = [
        {it: each.text(it) for it in ("name", "value")} for each in given.each("databaseFlags")
    ]
    settings = {
        "edition": given.text("edition"),
        "tier": given.text("tier"),
        "availabilityType": given.get("availabilityType", "ZONAL"),
        "diskSize": given.get("diskSize", 10),
        "diskType": given.get("diskType", "PD_SSD"),
        "deletionProtectionEnabled": given.get("deletionProtectionEnabled", False),
        "backupConfiguration": {"enabled": given.get("backupConfiguration.enabled", False)},
        "databaseFlags": flags,
        "ipConfiguration": {
            "ipv4Enabled": ip.get("ipv4Enabled", True),
            "sslMode": ip.get("sslMode"),
            "privateNetwork": network_at(native, ip.within("privateNetworkRef")),
        },
        "userLabels": labels_of(native),
    }
    fields = {name: native.text(name) for name in ("region", "databaseVersion")}
    fields |= {"project": project_of(native)}
    yield Resource(INSTANCE, name_of(native), {**fields, "settings": settings})


def within_instance(native: NativeObject) -> Json:
    ref = native.within("instanceRef")
    holder = native if ref.has("external") else follow(native, ref, KCC_INSTANCE)
    return {"project": project_of(holder), "instance": name_at(native, ref, KCC_INSTANCE)}


def database(native: NativeObject) -> Iterator[Resource]:
    native.expect("collation", "", "en_US.UTF8")
    charset = {"charset": native.get("charset", "UTF8")}
    yield Resource(DATABASE, name_of(native), within_instance(native) | charset)


def user(native: NativeObject) -> Iterator[Resource]:
    native.expect("type", "CLOUD_IAM_SERVICE_ACCOUNT")
    yield Resource(USER, name_of(native), within_instance(native) | {"type": native.text("type")})


def account(native: NativeObject) -> Iterator[Resource]:
    fields = {"project": project_of(native), "displayName": native.get("displayName")}
    yield Resource(ACCOUNT, name_of(native), fields)


def account_id_at(native: NativeObject, ref: Fields) -> str:
    if external := ref.get("external", ""):
        return str(external)
    found = follow(native, ref, KCC_ACCOUNT)
    project = project_of(found)
    return f"projects/{project}/serviceAccounts/{email_of(project, name_of(found))}"


def policy_member(native: NativeObject) -> Iterator[Resource]:
    if native.has("memberFrom.serviceAccountRef"):
        account_id = account_id_at(native, native.within("memberFrom.serviceAccountRef"))
        member = f"serviceAccount:{account_id.rpartition('/')[2]}"
    else:
        member = native.text("member")
    ref, role = native.within("resourceRef"), native.text("role")
    ref.get("apiVersion")
    ref.expect("kind", "StorageBucket", "Project", "IAMServiceAccount")
    match ref.text("kind"):
        case "StorageBucket":
            kind, field, target = ON_BUCKET, "bucket", name_at(native, ref, KCC_BUCKET)
        case "Project":
            kind, field, target = ON_PROJECT, "project", ref.text("external").rpartition("/")[2]
        case _:
            kind, field, target = ON_ACCOUNT, "serviceAccountId", account_id_at(native, ref)
    name = f"{'b/' if kind == ON_BUCKET else ''}{target}/{role}/{member}"
    yield Resource(kind, name, {field: target, "role": role, "member": member})


def normalise(resource: Resource) -> Resource:
    fields = {name: value for name, value in resource.fields.items() if name not in OPTIONS}
    if "location" in fields:
        fields["location"] = fields["location"].lower()
    return dataclasses.replace(resource, fields=fields)


def bucket_claim(resource: Resource, _: Cloud) -> tuple[str, Json]:
    days = resource.fields["softDeletePolicy"]["retentionDurationSeconds"] // SECONDS_A_DAY
    names = ("project", "location", "storageClass", "labels")
    stated = resource.pick(*names, versioning="versioning.enabled")
    return "GCPBucket", stated | {"softDeleteDays": days}


def database_claim(resource: Resource, cloud: Cloud) -> tuple[str, Json]:
    def network_of(each: Resource) -> str:
        return text_at(each.fields, "settings", "ipConfiguration", "privateNetwork")

    network, own = network_of(resource), {"instance": resource.name} | resource.pick("project")
    parameters = resource.pick(
        "project",
        "region",
        "settings.tier",
        "settings.edition",
        "settings.diskType",
        "settings.availabilityType",
        storageGB="settings.diskSize",
        deletionProtection="settings.deletionProtectionEnabled",
        labels="settings.userLabels",
    )
    parameters |= {
        "version": resource.fields["databaseVersion"].removeprefix("POSTGRES_"),
        "network": network.rpartition("/")[2],
        "databases": [each.name for each in cloud.all(DATABASE, **own)],
    }
    if users := [each.name for each in cloud.all(USER, **own)]:
        parameters["iamUsers"] = users
    # A network has one peering, which goes to the claim of its first instance.
    is_first = resource is next(it for it in cloud.all(INSTANCE) if network_of(it) == network)
    for each in cloud.all(ADDRESS, network=network, purpose="VPC_PEERING")[:1] if is_first else ():
        parameters["privateRange"] = {"name": each.name} | each.pick("prefixLength")
    return "GCPDatabase", parameters


def reader_claim(resource: Resource, cloud: Cloud) -> tuple[str, Json]:
    project = resource.fields["project"]
    email = email_of(project, resource.name)
    member, own_id = f"serviceAccount:{email}", f"projects/{project}/serviceAccounts/{email}"
    viewer = cloud.all(ON_BUCKET, member=member, role="roles/storage.objectViewer")
    read = {each.fields["bucket"] for each in viewer}
    roles = {each.fields["role"] for each in cloud.all(ON_PROJECT, member=member, project=project)}
    tokens = "roles/iam.serviceAccountTokenCreator"
    return "GCPReader", resource.pick("project", "displayName") | {
        "bucketRefs": [
            {"name": cloud.claim_name(it)} for it in cloud.all(BUCKET) if it.name in read
        ],
        "databaseAccess": roles >= DATABASE_ROLES,
        "impersonators": [
            it.fields["member"]
            for it in cloud.all(ON_ACCOUNT, serviceAccountId=own_id, role=tokens)
        ],
    }


TRANSLATION = Translation(
    rules={
        KCC_BUCKET: bucket,
        KCC_ADDRESS: address,
        "ServiceNetworkingConnection.servicenetworking.cnrm.cloud.google.com": connection,
        KCC_INSTANCE: instance,
        "SQLDatabase.sql.cnrm.cloud.google.com": database,
        "SQLUser.sql.cnrm.cloud.google.com": user,
        KCC_ACCOUNT: account,
        "IAMPolicyMember.iam.cnrm.cloud.google.com": policy_member,
    },
    claims={BUCKET: bucket_claim, INSTANCE: database_claim, ACCOUNT: reader_claim},
    place=("project", "instance"),
    normalise=normalise,
    bookkeeping=(
        PROJECT,
        "cnrm.cloud.google.com/force-destroy",
        "cnrm.cloud.google.com/state-into-spec",
        "cnrm.cloud.google.com/management-conflict-prevention-policy",
        "cnrm.cloud.google.com/reconcile-interval-in-seconds",
    ),
)
