from pathlib import Path

import pytest

from tests.trials.real_tools import served_registry, tools_confined


@pytest.fixture(scope="session")
def registry():
    with served_registry() as address:
        yield address


@pytest.fixture(autouse=True)
def user(home, registry, monkeypatch):
    monkeypatch.chdir(Path.home())
    with tools_confined(registry):
        yield
