"""The real release 0.2.0, taken from git, gives way to this one."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from elbowroom.protocol.wire import RELEASE
from elbowroom.services.cli.health import examine
from tests.support.clutter import plant
from tests.support.daemon import GIVE_UP, Daemon, elbowroom, eventually
from tests.support.pipe import Pipe
from tests.support.view import View

COMMIT = "6bfe322"
CHECKOUT = Path(__file__).parents[2]

# Its removals wait while the file `hold` exists, and write the file `held` to say so.
PROGRAM = """
import os, pathlib, sys, time
sys.path.insert(0, os.path.dirname(__file__))
os.environ["ELBOWROOM_WALKER"] = "python"  # Its C is not built, and it would find this release's.
from elbowroom.services.cli.main import main
from elbowroom.services.client import link
from elbowroom.services.reclaim.removers import PathRemover

def remove_when_free(*arguments, remove=PathRemover.remove, home=pathlib.Path(os.environ["ELBOWROOM_HOME"])):
    while (home / "hold").exists():
        (home / "held").touch()
        time.sleep(0.02)
    return remove(*arguments)

PathRemover.remove = remove_when_free
link.own_command = lambda: [sys.executable, __file__]
main()
"""


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """The command of the earlier release."""
    if subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=CHECKOUT, capture_output=True).returncode:
        pytest.skip(f"this checkout's history lacks {COMMIT}")
    folder = tmp_path_factory.mktemp("earlier")
    for source in (COMMIT, f"{COMMIT}:deploy"):
        archive = subprocess.check_output(["git", "archive", "--prefix=elbowroom/", source], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    (folder / "program.py").write_text(PROGRAM)
    return [sys.executable, str(folder / "program.py")]


def run(command, *words):
    return subprocess.run([*command, *words], capture_output=True, text=True, timeout=GIVE_UP, check=True)


def test_a_removal_is_finished_first_and_relays_of_both_releases_carry_on(home, earlier):
    drafts = [f"draft-{number}" for number in range(3)]
    plant(*(f"{name}/file" for name in drafts), "film.iso", size=2**20)
    with Pipe(command=earlier) as old_relay, View(home, Path.home()) as view, ThreadPoolExecutor() as pool:
        old_relay.call("annotate", paths=drafts, verdict="safe", reason="Drafts.")
        plan = view.ask("reclaimable")
        (home.config / "hold").touch()
        paths = [str(Path.home() / name) for name in drafts]
        removal = pool.submit(view.ask, "reclaim", plan=plan["plan"], paths=paths)
        try:
            eventually((home.config / "held").exists)
            with Pipe() as new_relay:
                assert "film.iso" in new_relay.call("overview"), "an agent does not wait for the removal"
                command = pool.submit(elbowroom, "call", "overview")
                assert "film.iso" in old_relay.call("overview")
                assert examine(home)["release"] == "0.2.0"
                assert not command.done()

                (home.config / "hold").unlink()
                assert [each["outcome"] for each in removal.result()["outcomes"]] == ["trashed"] * 3
                assert "film.iso" in command.result().stdout
                assert examine(home)["release"] == RELEASE
                assert "film.iso" in old_relay.call("overview")
                assert "film.iso" in new_relay.call("overview")
                assert "notifications/tools/list_changed" in [
                    each["method"] for each in new_relay.notifications
                ]
        finally:
            (home.config / "hold").unlink(missing_ok=True)
    assert elbowroom("clean", Path.home(), "--restore", "last", "--yes").returncode == 0
    assert all((Path.home() / name / "file").exists() for name in drafts)


def test_an_earlier_client_leaves_a_later_daemon_alone(home, daemon, earlier):
    run(earlier, "call", "overview")
    assert examine(home)["pid"] == daemon.process.pid


def test_a_daemon_that_was_started_to_stay_is_replaced_by_one_that_stays(home, earlier):
    with Daemon(home, command=earlier) as old:
        assert elbowroom("call", "overview").returncode == 0
        assert old.process.wait(GIVE_UP) == 0, "a service unit would restart one that failed"
    assert "--stay" in psutil.Process(examine(home)["pid"]).cmdline()


def test_a_daemon_is_kept_while_its_successor_could_not_read_the_settings(home, earlier):
    with Daemon(home, command=earlier) as old:
        home.config_file.write_text("exclude = [")
        assert elbowroom("call", "overview").returncode == 0
        assert examine(home)["pid"] == old.process.pid


@pytest.mark.parametrize("edit", ["", "\nMy own rule."])
def test_the_skill_is_refreshed_unless_it_was_edited(home, earlier, edit, monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    run(earlier, "setup", "--yes")
    skill = Path.home() / ".claude/skills/elbowroom/SKILL.md"
    skill.write_text(before := skill.read_text() + edit)
    with Daemon(home):
        pass
    assert skill.read_text() == (before if edit else (CHECKOUT / "skills/elbowroom/SKILL.md").read_text())
    assert (home.state / "skill.json").exists() == (not edit)
