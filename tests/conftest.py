import pytest

from tests.support.fixtures import daemon_fixture, home_fixture

pytest_plugins = ["tests.support.page", "tests.support.filesystems"]


home = home_fixture("function")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture
def anyio_backend():
    return "asyncio"


daemon = daemon_fixture("function")
