"""Real Podman, with a storage of the test's own, and the commands that Elbowroom shows for it."""

import os
import shlex
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.support.clutter import examine
from tests.support.forest import MIB
from tests.support.programs import installed
from tests.support.server import stand_in

# This is looked up before a test's home puts a program that refuses first on PATH.
_MACHINES_PATH = os.environ["PATH"]


@pytest.fixture
def podman(monkeypatch):
    """Runs a Podman whose storage, locks and networks all lie in the test's folder."""
    if os.geteuid():
        pytest.skip("without root, Podman leaves a process behind that holds its user namespace")
    with monkeypatch.context() as machine:
        machine.setenv("PATH", _MACHINES_PATH)
        program = installed("podman")
    own = Path.home().parent
    storage = Path.home() / ".local/share/containers/storage"
    settings = {
        "CONTAINERS_STORAGE_CONF": f'[storage]\ndriver="vfs"\ngraphroot="{storage}"\nrunroot="{own}/run"',
        "CONTAINERS_CONF": f'[engine]\ntmp_dir="{own}/libpod"\nlock_type="file"\nevents_logger="none"\n'
        f'cgroup_manager="cgroupfs"\n[network]\nnetwork_config_dir="{own}/networks"',
    }
    for variable, text in settings.items():
        (own / variable).write_text(text)
    variables = shlex.join(f"{variable}={own / variable}" for variable in settings)
    stand_in(monkeypatch, "podman", f'exec env {variables} {program} "$@"')

    def run(*words):
        return subprocess.check_output(["podman", *words], input="y\n", text=True).strip()

    assert run("info", "--format", "{{.Store.GraphRoot}}") == str(storage)
    return run


def filler(size):
    path = Path.home().parent / f"filler-{size}"
    path.write_bytes(os.urandom(size * MIB))
    return path


def test_podmans_items_have_their_sizes_and_their_commands_remove_them(podman):
    for name, size in {"unused": 2, "used": 1, "base": 6}.items():
        with tarfile.open(archive := Path.home().parent / "layer.tar", "w") as layer:
            layer.add(filler(size), name)
        podman("import", archive, name)
    for image, size in {"used": 3, "base": 4}.items():
        podman("create", "--network=none", f"--name=of-{image}", image, "/none")
        podman("cp", filler(size), f"of-{image}:/written")
    podman("commit", "of-base", "child")
    podman("rm", "of-base")
    podman("volume", "create", "db")
    filler(5).rename(Path(podman("volume", "inspect", "db", "--format", "{{.Mountpoint}}"), "data"))

    examiner = examine()
    items = examiner.managed()
    assert {item.name: round(item.freed / MIB) for item in items} == {
        "unused image localhost/unused:latest": 2,
        "stopped container of-used": 3,
        "unused image localhost/child:latest": 4,
        "unused volume db": 5,
        "layers that only unused images share, at least": 6,
    }
    assert not examiner.removable()
    for item in reversed(items):
        podman(*shlex.split(item.command)[1:])
    assert not examine().managed()
