"""A target that a running process uses is not starred."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from elbowroom.protocol.tree.measured import Place
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.needs.usage import Usage
from elbowroom.services.verdicts.vetting import vet_safe
from tests.support.clutter import at_home, mark, node_project, plant, scan, targets
from tests.support.processes import without_root_powers

pytestmark = pytest.mark.usefixtures("home")

PYTHON = os.path.realpath(sys.executable)
WAIT = "print(flush=True); input()"


@contextmanager
def running(*command, cwd="", **options):
    """A process that prints a line once it is ready, and ends when its input does."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=Path.home() / cwd, **pipes, **options) as process:
        assert process.stdout.readline()
        yield process


def starred(**options):
    return {path for path, target in targets(**options).items() if target.verdict == "safe"}


MAP = (
    "import ctypes, os; f = os.open('a/node_modules/left-pad/index.js', os.O_RDONLY); "
    "ctypes.CDLL(None).mmap(None, ctypes.c_size_t(9), 1, 1, f, ctypes.c_long(0)); os.close(f)"
)


@pytest.mark.parametrize(
    ("code", "words", "how"),
    [
        ("f = open('a/node_modules/left-pad/index.js')", [], "has left-pad/index.js open"),
        ("import os; os.chdir('a/node_modules')", [], "works in it"),
        (MAP, [], "has loaded left-pad/index.js"),
        ("pass", ["--with=x:a/node_modules/left-pad"], "was started with left-pad"),
    ],
)
def test_a_used_target_is_not_starred_until_the_process_ends(code, words, how):
    node_project("a")
    plant("a/node_modules-not/file")
    node_project("b")
    with running(PYTHON, "-Sc", f"{code}; {WAIT}", *words) as process:
        assert starred() == {"b/node_modules"}
        assert f"(pid {process.pid}), which {how}." in Usage.now().of(str(Path.home() / "a/node_modules"))
        assert Usage.now().of(str(Path.home() / "a/node")) is None
    assert starred() == {"a/node_modules", "b/node_modules"}


@pytest.mark.parametrize("command", ["app/.venv/bin/python", "python"])
def test_a_virtual_environment_is_used_by_an_interpreter_that_is_only_a_link(command):
    plant("app/requirements.txt", "app/.venv/bin/activate")
    plant("app/.venv/pyvenv.cfg", text=f"home = {os.path.dirname(PYTHON)}\n")
    os.symlink(PYTHON, Path.home() / "app/.venv/bin/python")
    assert starred() == {"app/.venv"}
    with running(command, "-Sc", WAIT, env={"PATH": str(Path.home() / "app/.venv/bin")}):
        assert "which runs bin/python" in targets()["app/.venv"].judgement.doubts[0]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize(("cwd", "script"), [("a/src", "serve.js"), ("", "a/src/serve.js")])
def test_a_node_service_uses_the_modules_that_it_has_closed(cwd, script):
    node_project("a")
    node_project("b")
    plant("a/package.json", text="{}")
    plant("a/src/serve.js", text="console.log(); process.stdin.resume()")
    with running("node", script, cwd=cwd):
        assert starred() == {"b/node_modules"}


def test_a_shell_in_the_project_and_our_own_arguments_are_no_use():
    node_project("a")
    with (
        running("sh", "-c", "echo; read line", cwd="a"),
        running(PYTHON, "-Sc", WAIT, "elbowroom", "clean", "--only", "node_modules", cwd="a"),
    ):
        assert starred() == {"a/node_modules"}


def test_no_safe_mark_answers_a_use_and_the_agent_is_told():
    node_project("a")
    with running("sh", "-c", "echo; read line", cwd="a/node_modules"):
        for author in ("agent", "user"):
            assert not starred(marks=[mark("a/node_modules", "safe", author)])
        seen, safe = scan(), at_home(mark("a/node_modules", "safe"))
        assert (
            "in use by sh"
            in vet_safe(Examiner(seen, seen.started, ()), Place(seen.tree.find(safe.path).folder), safe)[1]
        )


def test_processes_that_cannot_be_seen_are_owned_up_to():
    Usage.now()  # Loads every module while this process may still read them.
    hide = "import ctypes; ctypes.CDLL(None).prctl(4, 0)"  # PR_SET_DUMPABLE
    with running(PYTHON, "-Sc", f"{hide}; {WAIT}"), without_root_powers():
        assert "could not be seen" in Usage.now().caveat
