"""`elbowroom clean` and its view requests, against a real daemon."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from elbowroom.services.cli.clean.picking import read_picks
from elbowroom.services.client.link import own_command
from tests.support.clutter import PIP_FILE, cargo_project, listing, node_project, plant
from tests.support.daemon import GIVE_UP, elbowroom, eventually
from tests.support.forest import MIB
from tests.support.view import View

TRASH = Path(".local/share/Trash")


@pytest.fixture(autouse=True)
def clutter(home, monkeypatch):
    monkeypatch.chdir(Path.home())
    plant("Downloads/old.iso", size=4 * MIB, days=20)  # Too new to be listed without a mark.
    plant(PIP_FILE, size=3 * MIB)
    node_project("active", size=2 * MIB, days=0)
    node_project("idle", size=MIB)


def survivors():
    offered = ("Downloads/old.iso", ".cache/pip", "active/node_modules", "idle/node_modules")
    return [path for path in offered if os.path.exists(path)]


def mark_the_download(daemon):
    daemon.call("annotate", path="Downloads/old.iso", verdict="safe", reason="It can be downloaded again.")


def test_it_only_lists_until_confirmed(daemon):
    plant(PIP_FILE.removesuffix(".body"), size=MIB)
    os.link(PIP_FILE.removesuffix(".body"), "linked")
    mark_the_download(daemon)
    before = listing()
    listed = elbowroom("clean", "--dry-run", "--yes").stdout
    assert '   1   4.00 MiB  Downloads/old.iso\n                 An agent marked it safe: "It can' in listed
    assert "the agent's opinion only" in listed
    assert re.search(r"   2\*  3\.0\d MiB  \.cache/pip  \(pip's", listed)
    assert "1.00 MiB more is hard-linked elsewhere" in listed
    for typed in ("", "all\n\n", "9\n1\nn\n"):
        assert elbowroom("clean", input=typed).stdout.endswith("Nothing was removed.\n")
    assert listing() == before


def test_picks_go_to_the_trash_whole_and_the_tree_and_the_journal_follow(daemon):
    mark_the_download(daemon)
    said = elbowroom("clean", input="1, 3\ny\n").stdout
    assert "Moved 2 items (" in said
    assert said.splitlines()[-3:] == [
        "The space returns only when you empty the Trash.",
        f"To finish: elbowroom clean --empty-trash {Path.home()}",
        "To undo: elbowroom clean --restore 1",
    ]
    assert survivors() == [".cache/pip", "idle/node_modules"]
    assert (TRASH / "files/node_modules/left-pad/index.js").stat().st_size == 2 * MIB
    assert f"Path={Path.home()}/Downloads/old.iso" in (TRASH / "info/old.iso.trashinfo").read_text()
    found = daemon.call("cleanup_targets")
    assert "active/" not in found
    assert "cache:trash" in found
    daemon.restart(signal.SIGKILL)
    heading, first, second = elbowroom("clean", "--log").stdout.splitlines()
    assert "batch 1: 2 items (6.0" in heading
    assert first.endswith(f"trashed   4.00 MiB  {Path.home()}/Downloads/old.iso  It can be downloaded again.")
    assert second.endswith("node_modules  Listed as a cache or build output (node_modules).")


def test_a_goal_is_picked_trashed_restored_and_emptied(daemon):
    cargo_project("engine", size=MIB)  # The packages in idle were installed today.
    before = listing()
    said = elbowroom("clean", "--free", "1GB", "--older-than", "6mo", input="y\n").stdout
    assert said.index(f"MiB  {Path.home()}/engine/target\n") < said.index("[y/N]")
    assert "cannot be reached" in said
    assert "The Trash frees nothing until it is emptied" in said
    assert elbowroom("clean", "--empty-trash", input="n\n").stdout.endswith("Nothing was deleted.\n")
    assert "Restored 2 items" in elbowroom("clean", "--restore", "1", input="y\n").stdout
    assert before.items() <= listing().items()
    report = json.loads(elbowroom("clean", "--only", "idle", "--yes", "--json").stdout)
    assert (report["batch"], report["picked"]) == (2, [f"{Path.home()}/idle/node_modules"])
    said = elbowroom("clean", "--empty-trash", "--yes").stdout
    assert "Deleted 1 item (1.0" in said
    assert "as measured" in said
    assert not os.listdir(TRASH / "files")
    log = json.loads(elbowroom("clean", "--log", "--json").stdout)["removals"]
    assert [entry["outcome"] for entry in log] == ["restored", "restored", "emptied"]


def test_options_that_fall_short_name_what_they_passed_over(daemon):
    for options in (("--only", "active"), ("--free", "1GB")):
        assert "for lack of a star: 1 item (2.0" in elbowroom("clean", "--dry-run", *options).stdout
    for options in (("--free", "1MB"), ("--free", "1GB", "--older-than", "6mo")):
        assert "lack of a star" not in elbowroom("clean", "--dry-run", *options).stdout


def test_a_long_series_takes_one_line_and_hides_no_earlier_batch_from_the_log(daemon):
    plant("api/app.log", *(f"api/app.log.{number}" for number in range(1, 102)), size=12_000)
    elbowroom("clean", "--only", "idle", "--yes")
    elbowroom("clean", "--only", "api/app.log.*", "--yes")
    first, _, _, second = elbowroom("clean", "--log").stdout.splitlines()
    assert "batch 1" in first
    assert "api/app.log.* (101 items)" in second
    assert elbowroom("clean", "--restore", "last", "--yes").stdout.count("app.log") == 2
    assert len(os.listdir("api")) == 102


def test_an_empty_trash_names_the_folder_that_was_meant(daemon):
    assert f"moved there from {Path.home()}.\n" in elbowroom("clean", "--restore", "last").stdout
    assert f"moved there from {Path.home()}/idle.\n" in elbowroom("clean", "idle", "--empty-trash").stdout


def test_a_keep_whose_folder_has_gone_can_be_cleared(daemon):
    daemon.call("annotate", path="Downloads", verdict="keep", reason="Needed.")
    shutil.rmtree("Downloads")
    assert elbowroom("clean", "--unmark", "Downloads/").stdout.startswith("Cleared the mark on")
    assert "Nothing is marked at" in elbowroom("clean", "--unmark", "idle").stderr


def test_yes_takes_only_what_is_safe_and_regenerates(daemon):
    mark_the_download(daemon)
    done = elbowroom("clean", "--yes", "--permanent")
    assert done.returncode == 0
    assert "Not offered: It can only go to the Trash." in done.stdout
    assert survivors() == ["Downloads/old.iso", "active/node_modules"]
    assert not TRASH.exists()


def test_one_item_that_stays_does_not_stop_the_rest_and_a_second_run_takes_it(daemon):
    daemon.home.config_file.write_text("watch = false\n")
    daemon.call("overview")
    plant(".cache/pip/selfcheck.json", days=0)
    done = elbowroom("clean", "--yes")
    assert done.returncode == 1
    assert f"refused  {Path.home()}/.cache/pip  It has changed since the scan" in done.stdout
    assert f"trashed  {Path.home()}/idle/node_modules" in done.stdout
    assert elbowroom("clean", "--yes").returncode == 0
    assert ".cache/pip" not in survivors()


def test_a_trash_that_cannot_be_written_loses_nothing(daemon):
    plant(TRASH)
    before = listing()
    done = elbowroom("clean", "--yes")
    assert (done.returncode, done.stdout.count(" failed  ")) == (1, 2)
    assert listing() == before


def test_after_a_restart_the_disk_decides_and_not_the_snapshot(daemon):
    daemon.call("overview")
    eventually(lambda: daemon.actor("snapshots")["snapshots"])
    daemon.stop()
    os.unlink("idle/package.json")
    daemon.start()
    assert elbowroom("clean", "--yes", "--permanent").returncode == 0
    assert survivors() == ["Downloads/old.iso", "active/node_modules", "idle/node_modules"]


def test_an_export_of_these_very_folders_removes_nothing(daemon, tmp_path):
    export = tmp_path / "export.json"
    elbowroom("scan", Path.home(), "--export", export)
    assert "idle/node_modules" in daemon.call("cleanup_targets", root=export)
    before = listing()
    assert "imported or remote" in elbowroom("clean", export, "--yes").stderr
    with View(daemon.home, export) as view:
        assert "imported or remote" in view.refusal(
            "reclaim", plan="any", paths=[f"{Path.home()}/.cache/pip"]
        )
    assert listing() == before


def test_nested_picks_count_once(daemon):
    with View(daemon.home) as view:
        view.ask("set_mark", path="idle", verdict="safe", reason="Finished.")
        paths = [f"{Path.home()}/{path}" for path in ("idle/node_modules", "idle", "idle")]
        outer, inner = view.ask("reclaim", plan=view.ask("reclaimable")["plan"], paths=paths)["outcomes"]
    assert (outer["outcome"], inner["outcome"], inner["freed"]) == ("trashed", "trashed", 0)
    assert os.listdir(TRASH / "files") == ["idle"]


def test_the_user_may_trash_a_programs_state_but_nothing_precious(daemon):
    plant(".config/old-app/state", "idle/.git/HEAD")
    paths = [f"{Path.home()}/{path}" for path in (".config/old-app", "idle")]
    with View(daemon.home) as view:
        for path in paths:
            view.ask("set_mark", path=path, verdict="safe", reason="Finished.")
        outcomes = view.ask("reclaim", plan=view.ask("reclaimable")["plan"], paths=paths)["outcomes"]
    assert [each["outcome"] for each in outcomes] == ["trashed", "refused"]
    assert os.path.exists("idle/.git/HEAD")


def test_a_real_bind_mount_is_not_crossed_whether_made_before_the_scan_or_after(home):
    home.config_file.write_text("watch = false\n")
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run(["env", *private_mounts, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no mount namespace")
    script = """
        mount --bind Downloads idle/node_modules/left-pad && {0} call overview &&
        mount --bind Downloads .cache/pip && {0} clean --yes --permanent
        {0} stop
    """.format(shlex.join(own_command()))
    before = listing()
    said = subprocess.check_output([*private_mounts, "sh", "-c", script], text=True, timeout=GIVE_UP)
    assert "Not offered: Another file system is mounted in it." in said
    assert f"refused  {Path.home()}/.cache/pip  Another file system is mounted" in said
    assert listing() == before


OFFERED = [SimpleNamespace(number=number, recommended=number % 2 == 0) for number in range(1, 6)]


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [("3 1,1", [1, 3]), (" 2 – 4 ", [2, 3, 4]), ("ALL", [2, 4]), ("all 5", [2, 4, 5]), ("None", [])],
)
def test_picks_are_read_as_people_type_them(typed, numbers):
    assert [item.number for item in read_picks(typed, OFFERED)] == numbers


@pytest.mark.parametrize("typed", ["0", "6", "4-2", "-1", "y", "all -2", "all but 2", "1.2"])
def test_a_pick_that_is_unclear_is_asked_again(typed):
    with pytest.raises(click.BadParameter, match="from 1 to 5"):
        read_picks(typed, OFFERED)
