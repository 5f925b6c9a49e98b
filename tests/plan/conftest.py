import pytest


@pytest.fixture
def repo(fleet_repository):
    return fleet_repository
