import importlib.util
import sys
import sysconfig

import pytest

from elbowroom.native import walker as binding
from tests.native.walking import BULK_BUILD, SOURCES, compile_c


def build_module(folder, *options):
    library = folder / "_walk.so"
    python = ["-isystem", sysconfig.get_path("include"), "-Wl,-undefined,dynamic_lookup"]
    compile_c(library, *SOURCES.glob("*.c"), *options, "-shared", "-fPIC", *python)
    return importlib.util.module_from_spec(importlib.util.spec_from_file_location("_walk", library))


@pytest.fixture(scope="session")
def portable_module(tmp_path_factory):
    """The extension with readdir and fstatat alone, which macOS falls back on."""
    return build_module(tmp_path_factory.mktemp("portable"), "-DWALK_PORTABLE")


@pytest.fixture(scope="session")
def bulk_module(tmp_path_factory):
    """The extension as macOS builds it."""
    if sys.platform != "linux":
        pytest.skip("the stand-in is for Linux; on a Mac the native walker makes the real call")
    return build_module(tmp_path_factory.mktemp("bulk"), *BULK_BUILD)


@pytest.fixture(params=["native", "portable", "bulk", "python"])
def every_walker(request, monkeypatch):
    """Runs the test once with each walker behind `start_walk`."""
    assert binding.why_not_native() is None
    if request.param in ("portable", "bulk"):
        monkeypatch.setattr(binding, "_walk", request.getfixturevalue(f"{request.param}_module"))
    elif request.param == "python":
        monkeypatch.setenv("ELBOWROOM_WALKER", "python")
    return request.param
