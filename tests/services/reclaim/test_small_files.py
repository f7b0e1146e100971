"""Series and small files, from an agent's mark to the Trash and back, through the real daemon."""

import os
import tempfile
from pathlib import Path

import pytest

from tests.support.clutter import plant
from tests.support.daemon import eventually
from tests.support.fixtures import daemon_fixture, home_fixture
from tests.support.view import View

home = home_fixture("module")
daemon = daemon_fixture("module")

ROTATED = [f"app.log.{number}" for number in range(1, 13)]


@pytest.fixture
def root():
    root = Path(tempfile.mkdtemp(dir=Path.home()))
    plant("app.log", *ROTATED, size=100_000, under=root)
    plant("a.txt", "b.txt", "id_rsa", under=root)
    # Files are dated by a clock that lags, and one that seems as new as the scan is not removed.
    probe, newest = Path(os.environ["ELBOWROOM_HOME"], "clock"), (root / "id_rsa").stat().st_ctime
    eventually(lambda: probe.touch() or probe.stat().st_ctime > newest + 0.01)
    return root


@pytest.fixture
def view(daemon, root):
    with View(daemon.home, root) as view:
        yield view


def remove(view, plan, path, method="trash"):
    (outcome,) = view.ask("reclaim", plan=plan["plan"], paths=[str(path)], method=method)["outcomes"]
    return outcome


def test_a_series_goes_to_the_trash_as_one_item_and_comes_back_whole(daemon, view, root):
    before = set(os.listdir(root))
    assert "app.log.*  leftover:rotated-logs  review" in daemon.call("cleanup_targets", root=root)
    plan = view.ask("reclaimable")
    (item,) = plan["items"]
    assert not item["recommended"]
    assert "only go to the Trash" in remove(view, plan, item["path"], "delete")["detail"]
    outcome = remove(view, plan, item["path"])
    assert (outcome["outcome"], outcome["freed"]) == ("trashed", item["freed"])
    assert set(os.listdir(root)) == before - set(ROTATED)
    view.ask("restore")
    assert set(os.listdir(root)) == before


@pytest.mark.parametrize("change", ["added", "written", "rotated", "open", "kept"])
def test_no_file_of_a_series_goes_if_one_has_changed_or_is_needed(view, root, change):
    plan = view.ask("reclaimable")
    with open(root / ("app.log.7" if change == "open" else "a.txt")):
        if change == "added":
            plant("app.log.13", under=root)
        elif change == "written":
            plant("app.log.9", size=100_000, under=root)
        elif change == "rotated":
            os.rename(root / "app.log", root / "app.log.9")
        elif change == "kept":
            view.ask("set_mark", path="app.log.9", verdict="keep", reason="The incident.")
        assert remove(view, plan, root / "app.log.*")["outcome"] == "refused"
    assert set(ROTATED) <= set(os.listdir(root))


def test_many_paths_are_marked_at_once_and_a_small_file_can_then_be_removed(daemon, view, root):
    def annotate(verdict, *paths):
        return daemon.call("annotate", root=root, paths=list(paths), verdict=verdict, reason="Scratch.")

    reply = annotate("safe", "a.txt", "app.log.*", "id_rsa", "missing.txt")
    assert reply.startswith("Marked safe: 2 paths")
    assert "2 paths refused" in reply
    assert "cannot be marked safe" in reply
    assert annotate("keep", "b.txt").endswith(" keep, in 3 marks.")
    assert "Nothing was marked" in daemon.refusal(
        "annotate", root=root, paths=["x", "y"], verdict="keep", reason="No."
    )
    marks = view.ask("marks")
    assert (len(marks["marks"]), marks["missing"], marks["unscanned"]) == (3, [], [])
    assert "b.txt  cold:13mo  marked:keep" in daemon.call("top", root=root, kind="small files")
    assert remove(view, view.ask("reclaimable"), root / "a.txt")["outcome"] == "trashed"
    assert not (root / "a.txt").exists()


def test_a_safe_on_a_small_file_lapses_when_it_is_written(daemon, view, root):
    daemon.call("annotate", root=root, path="a.txt", verdict="safe", reason="Scratch.")
    assert "Marked safe by an agent" in daemon.call("explain", root=root, path="a.txt")
    plant("a.txt", days=0, under=root)
    assert not view.ask("marks")["marks"]
