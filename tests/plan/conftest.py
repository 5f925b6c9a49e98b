import pytest

from bp_crossplane.blueprint import load_blueprint
from bp_crossplane.plan import releases
from support.blueprint.shipped import own_blueprint


@pytest.fixture
def repo(fleet_repository):
    return fleet_repository


@pytest.fixture(autouse=True, scope="module")
def _load_the_installed_blueprint_once():
    """Loading it would be most of each test's time. A fleet with sources of its own loads them."""

    def load(workspace, version):
        is_own = version or any((workspace.root / each).exists() for each in releases.SOURCES)
        return load_blueprint(workspace, version=version) if is_own else own_blueprint()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(releases, "load_blueprint", load)
        yield
