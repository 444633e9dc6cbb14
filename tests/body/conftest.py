import pytest
from mock_people import MockNetworks

from sktwmhi import clear_cache


@pytest.fixture
def networks(monkeypatch):
    clear_cache()
    yield MockNetworks(monkeypatch)
    clear_cache()
