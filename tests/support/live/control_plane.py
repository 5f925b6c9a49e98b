"""A cluster with no pods: the API server, the garbage collector, Crossplane and its providers."""

import base64
import contextlib
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import grpc

from bp_crossplane import tools
from bp_crossplane.kube import load_crds
from bp_crossplane.manifests import dump
from support import REPO
from support.blueprint.function_server import function_server
from support.blueprint.shipped import objects_in
from support.harness.ports import free_port
from support.harness.programs import need
from support.hetzner.crds import missing_crds
from support.kube.apiserver import ApiServer
from support.live.programs import crossplane_manifests, hetzner_provider
from support.provider_http.real import usages_crd

NAMESPACE = "crossplane-system"
PACKAGES = "pkg.crossplane.io/v1"
PAUSED = {"annotations": {"crossplane.io/paused": "true"}}
HCLOUD = tools.PROGRAMS["terraform-provider-hcloud"]
# Crossplane asks again when a function's answer expires. Here that takes a third of the time.
PACE = 3
PLUGIN_LOGS = ("", "_PROTO", "_FRAMEWORK", "_MUX", "_HELPER_SCHEMA")


class ControlPlane(contextlib.ExitStack):
    """`with ControlPlane() as plane: plane.start(...)`. `plane.api` is its ApiServer."""

    def start(self, crds_dir, chart):
        self.api = self.enter_context(ApiServer(watch_cache=True))
        self.provider = hetzner_provider()
        self._chart = chart
        self._load_crds(crds_dir)
        self._certificates = self._share_certificate()
        self._function_address = f"127.0.0.1:{free_port()}"
        self._function = self.enter_context(contextlib.ExitStack())
        self.start_function()
        self._helm("apis", chart, {})
        self._stand_in_for_package_manager()
        self._start_core()
        self.start_provider()
        self.install(chart, stages=["configs"])
        # It looks for new kinds only every 30 seconds, so it starts last.
        self.api.spawn(
            need("kube-controller-manager"),
            f"--kubeconfig={self.api.kubeconfig_of('system:kube-controller-manager')}",
            "--controllers=garbage-collector-controller",
            "--leader-elect=false",
            "--secure-port=0",
        )

    def install(self, chart, values=None, stages=("apis", "configs")):
        """Install or upgrade both releases, as the bundle does."""
        for stage in stages:
            self._helm(stage, chart, values or {})
        self.api.wait("each XRD to be offered", self._is_offered)
        self._stand_in_for_package_manager()
        self._installed = chart, values or {}

    def start_function(self):
        key, chain = ((self._certificates / name).read_bytes() for name in ("tls.key", "tls.crt"))
        credentials = grpc.ssl_server_credentials([(key, chain)])
        self._function.enter_context(function_server(credentials, self._function_address, PACE))
        self._is_function_up = True

    def stop_function(self):
        self._function.close()
        self._is_function_up = False

    def start_provider(self):
        """Start it as a new pod would start, with no Terraform workspace."""
        self.api.spawn(
            self.provider,
            f"--terraform-version={tools.PROGRAMS['terraform'].version}",
            "--terraform-provider-source=hetznercloud/hcloud",
            f"--terraform-provider-version={HCLOUD.version}",
            "--metrics-bind-address=0",
            "--certs-dir=",
            PATH=f"{Path(__file__).with_name('bin')}:{os.defpath}",
            TERRAFORM=need("terraform"),
            PLUGIN=need(HCLOUD.name),
            TMPDIR=tempfile.mkdtemp(dir=self.api.folder),
            TF_CLI_CONFIG_FILE=self._terraform_settings(),
            TF_DISABLE_PLUGIN_TLS="1",
            CHECKPOINT_DISABLE="1",
            # The plugin would otherwise log 500 lines for each run.
            **{f"TF_LOG_SDK{part}": "off" for part in PLUGIN_LOGS},
            # Terraform lives for under a second.
            GOGC="800",
        )

    def stop_provider(self):
        self.api.kill(self.provider)

    @property
    def is_provider_up(self):
        return self.api.is_running(self.provider)

    def restart_provider(self):
        self.stop_provider()
        self.start_provider()

    def recover(self):
        """Undo what a test did to the plane, even one that failed."""
        if not self.is_provider_up:
            self.start_provider()
        if not self._is_function_up:
            self.start_function()
        if self._installed != (self._chart, {}):
            self.install(self._chart)

    def _load_crds(self, crds_dir):
        own = list(load_crds(crossplane_manifests() / "crds"))
        groups = ("hetzner.crossplane.io", "http.crossplane.io", "busbar.crossplane.io")
        providers = [
            crd
            for crd in load_crds(crds_dir)
            if crd["spec"]["group"].endswith(groups)
            and crd["spec"]["names"]["kind"] != "ProviderConfigUsage"
        ]
        usages = [usages_crd(groups[0], "v1beta1"), usages_crd(groups[1], "v1alpha1")]
        self.api.load_crds([*own, *providers, *missing_crds(providers), *usages])
        self.api.ensure_namespace(NAMESPACE)

    def _share_certificate(self):
        """The API server's own certificate is for 127.0.0.1, and so serves everyone."""
        folder = self.api.folder / "certs"
        for name in ("ca.crt", "tls.crt", "tls.key"):
            shutil.copy(folder / f"apiserver.{name[-3:]}", folder / name)
        return folder

    def _helm(self, stage, chart, values):
        tools.run(
            "helm",
            *("upgrade", "--install", f"bp-crossplane-{stage}", chart, f"--namespace={NAMESPACE}"),
            *(f"--kubeconfig={self.api.kubeconfig}", f"--set=stage={stage}", "--values=-"),
            stdin=dump(values),
        )

    def _stand_in_for_package_manager(self):
        """Keep it from pulling packages, and tell Crossplane where the function listens."""
        for provider in self.api.list(PACKAGES, "Provider"):
            self.api.patch(provider, {"metadata": PAUSED})
        for function in self.api.list(PACKAGES, "Function"):
            self.api.patch(function, {"metadata": PAUSED})
            name = function["metadata"]["name"]
            metadata = {"name": name, "labels": {"pkg.crossplane.io/package": name}} | PAUSED
            spec = {"desiredState": "Active", "image": function["spec"]["package"], "revision": 1}
            revision = self.api.apply(
                {"apiVersion": PACKAGES, "kind": "FunctionRevision"}
                | {"metadata": metadata, "spec": spec}
            )
            status = {"endpoint": self._function_address, "capabilities": ["composition"]}
            self.api.patch_status(revision, status)

    def _start_core(self):
        port = free_port()
        self.api.spawn(
            need("crossplane"),
            *("core", "start", "--xpkg-cache-dir=packages", f"--webhook-port={port}"),
            *(f"--{name}-port={free_port()}" for name in ("metrics", "health-probe")),
            *_bundles_arguments(),
            KUBECONFIG=self.api.kubeconfig_of(f"system:serviceaccount:{NAMESPACE}:crossplane"),
            TLS_CLIENT_CERTS_DIR=self._certificates,
            TLS_SERVER_CERTS_DIR=self._certificates,
        )
        (webhooks,) = objects_in(crossplane_manifests() / "webhookconfigurations/usage.yaml")
        for webhook in webhooks["webhooks"]:
            url = f"https://127.0.0.1:{port}{webhook['clientConfig']['service']['path']}"
            authority = base64.b64encode((self._certificates / "ca.crt").read_bytes()).decode()
            webhook["clientConfig"] = {"url": url, "caBundle": authority}
        self.api.apply(webhooks)

    def _is_offered(self):
        xrds = self.api.list("apiextensions.crossplane.io/v1", "CompositeResourceDefinition")
        with_claims = [xrd for xrd in xrds if "claimNames" in xrd["spec"]]
        return all(condition(xrd, "Offered").get("status") == "True" for xrd in with_claims)

    def _terraform_settings(self):
        """Terraform finds the plugin in a folder, as it does in the provider's image."""
        settings, mirror = self.api.folder / "terraformrc", self.api.folder / "plugins"
        if not settings.exists():
            machine = {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine]
            folder = mirror / f"registry.terraform.io/hetznercloud/hcloud/{HCLOUD.version}"
            (folder / f"linux_{machine}").mkdir(parents=True)
            # `init` hashes this file, so a small one saves much.
            launcher = folder / f"linux_{machine}" / f"{HCLOUD.name}_v{HCLOUD.version}"
            launcher.write_text(f"#!/bin/sh\nexec {shlex.quote(str(need(HCLOUD.name)))}\n")
            launcher.chmod(0o755)
            settings.write_text(
                f'provider_installation {{\nfilesystem_mirror {{\npath = "{mirror}"\n}}\n}}\n'
            )
        return settings


def _bundles_arguments():
    """What the bundle gives Crossplane."""
    bundle = (REPO / "clusters/_bundle/resourceset.yaml").read_text()
    return re.findall(r"--circuit-breaker-[\w=-]+", bundle)


def condition(obj, name):
    conditions = (obj or {}).get("status", {}).get("conditions", [])
    return next((each for each in conditions if each["type"] == name), {})
