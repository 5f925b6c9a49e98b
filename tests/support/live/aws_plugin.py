"""The Terraform plugin that AWS's providers run inside, with moto for AWS, and us for Upjet."""

import contextlib
import json
import logging
import re
import subprocess

import botocore.session
import pytest
from moto.server import ThreadedMotoServer

from bp_crossplane.simulate import external_name
from support.harness.programs import need
from support.live import programs

REGION = "eu-north-1"
# The resource type of each kind, and the attribute that the external name goes to.
TYPES = {
    "Bucket": ("aws_s3_bucket", "bucket"),
    "Instance": ("aws_db_instance", "identifier"),
    "Role": ("aws_iam_role", "name"),
}
# No cloud knows these, so an import lacks them. Upjet starts its state from the spec instead.
OPTIONS = {
    *("force_destroy", "apply_immediately", "allow_major_version_upgrade"),
    *("manage_master_user_password", "skip_final_snapshot", "final_snapshot_identifier"),
}


def snake(name):
    return re.sub("(?<=[a-z0-9])([A-Z])", r"_\1", name).lower()


def as_arguments(value):
    if isinstance(value, dict):
        return {
            snake(name): it if name == "tags" else as_arguments(it) for name, it in value.items()
        }
    return list(map(as_arguments, value)) if isinstance(value, list) else value


def as_reported(value, schema):
    """Give a state the form of a CRD's atProvider, where a block of one is an object."""
    if schema["type"] == "array":
        return [as_reported(item, schema["items"]) for item in value]
    if "properties" not in schema:
        return value
    block = (value or [{}])[0] if isinstance(value, list) else value
    return {
        name: as_reported(block[snake(name)], inner)
        for name, inner in schema["properties"].items()
        if block.get(snake(name)) is not None
    }


def type_of(obj):
    return TYPES.get(obj["kind"], (f"aws_s3_{snake(obj['kind'])}", "bucket"))


def address_of(obj, label="it"):
    return f"{type_of(obj)[0]}.{label}"


class Aws:
    """OpenTofu and one running plugin, whose every request goes to moto."""

    def __init__(self, folder, env, endpoint):
        self.folder, self.env, self.endpoint = folder, env, endpoint

    def client(self, service):
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        session = botocore.session.Session()
        return session.create_client(service, REGION, endpoint_url=self.endpoint, **keys)

    def tofu(self, command, *words):
        done = subprocess.run(
            [need("tofu"), command, "-no-color", *words],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def configure(self, objects, *, imports):
        """Write the configuration of managed resources, given by their addresses."""
        provider = {
            "region": REGION,
            "s3_use_path_style": True,
            "skip_metadata_api_check": "true",
            "max_retries": 2,
        }
        config = {"provider": {"aws": provider}, "resource": {}}
        for address, obj in objects.items():
            resource_type, label = address.split(".")
            arguments = {type_of(obj)[1]: external_name(obj)}
            arguments |= as_arguments(obj["spec"]["forProvider"])
            if imports:
                config.setdefault("import", []).append({"to": address, "id": external_name(obj)})
            elif obj["kind"] not in TYPES:
                arguments["depends_on"] = ["aws_s3_bucket.it"]
            config["resource"].setdefault(resource_type, {})[label] = arguments
        (self.folder / "main.tf.json").write_text(json.dumps(config))

    def plan(self, state):
        self.tofu("plan", f"-state={state}", "-out=plan")
        changes = json.loads(self.tofu("show", "-json", "plan"))["resource_changes"]
        return {each["address"]: each["change"] for each in changes}

    def refresh(self, state):
        """Read each resource anew, as a provider's Observe does."""
        self.tofu("refresh", f"-state={state}")
        resources = json.loads((self.folder / state).read_text())["resources"]
        return {f"{it['type']}.{it['name']}": it["instances"][0]["attributes"] for it in resources}

    def plan_import(self, objects):
        self.configure(objects, imports=True)
        return self.plan("empty.tfstate")


def changed(change):
    """The attributes that a plan would write to AWS."""
    before, after = change["before"], change["after"]
    return {name for name in after if before.get(name) != after[name]} - OPTIONS - {"tags_all"}


@contextlib.contextmanager
def running_aws(folder):
    plugin = need("terraform-provider-aws")
    if not programs.is_isolated():
        pytest.skip("needs the privilege to make a network namespace: run it as root on Linux")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with contextlib.ExitStack() as stack:
        moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        moto.start()
        stack.callback(moto.stop)
        endpoint = "http://{}:{}".format(*moto.get_host_and_port())
        # Nothing is inherited, so no SDK finds a profile, a proxy or a container's credentials.
        env = {
            "HOME": str(folder),
            "CHECKPOINT_DISABLE": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": endpoint,
            # S3 Control puts the account before the host. By way of a proxy, no name is looked up.
            "HTTP_PROXY": endpoint,
            "HTTPS_PROXY": endpoint,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "GOGC": "400",
        }
        stack.enter_context(pytest.MonkeyPatch.context()).setenv(
            "AWS_EC2_METADATA_DISABLED", "true"
        )
        # Starting the plugin takes seconds, and OpenTofu would do so several times a command.
        log = stack.enter_context((folder / "plugin.log").open("w"))
        process = stack.enter_context(
            subprocess.Popen(
                [plugin, "-debug"],
                env=env | dict.fromkeys(("TF_LOG", "TF_LOG_SDK", "TF_LOG_PROVIDER_AWS"), "ERROR"),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        )
        stack.callback(process.kill)
        line = next(line for line in process.stdout if "TF_REATTACH_PROVIDERS=" in line)
        [attach] = json.loads(line.split("'")[1]).values()
        reattach = json.dumps({"registry.opentofu.org/hashicorp/aws": attach})
        yield Aws(folder, env | {"TF_REATTACH_PROVIDERS": reattach}, endpoint)
