"""Real OpenTofu in a folder of its own."""

from bp_crossplane import tools
from support.harness.programs import need


class Tofu:
    """Runs a command and returns its output. With `plugins`, hcloud comes from that folder."""

    def __init__(self, folder, plugins=None):
        need("tofu")
        self.folder = folder
        folder.mkdir()
        overrides = f'dev_overrides {{ "hetznercloud/hcloud" = "{plugins}" }}' if plugins else ""
        (folder / "rc").write_text(f"provider_installation {{\n{overrides}\n}}\n")

    def __call__(self, *words):
        env = {"TF_CLI_CONFIG_FILE": str(self.folder / "rc")}
        result = tools.run("tofu", *words, cwd=self.folder, env=env, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout
