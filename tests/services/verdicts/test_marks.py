"""Whose marks win, what they cover, and how long they last."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

import pytest

from elbowroom.services.verdicts.vetting import LONGEST_REASON
from tests.support.fixtures import daemon_fixture, home_fixture
from tests.support.forest import MIB, du, plant
from tests.support.view import View

home = home_fixture("module")
daemon = daemon_fixture("module")


@pytest.fixture
def root(tmp_path):
    return plant(tmp_path, {"old/a.iso": MIB, "old/inner/b.iso": MIB, "old/inner/core/c": 9, "older/d": 9})


@pytest.fixture
def user(daemon, root):
    with View(daemon.home) as view:
        view.show(root)
        yield view


def annotate(daemon, path, verdict, reason="Because."):
    return daemon.call("annotate", path=path, verdict=verdict, reason=reason)


def marked(view):
    return {mark["path"].rpartition("/")[2]: mark["verdict"] for mark in view.ask("marks")["marks"]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"path": "old", "verdict": "keep"}, "reason"),
        ({"path": "old", "verdict": "keep", "reason": " \n"}, "empty"),
        ({"path": "old", "verdict": "keep", "reason": "x" * (LONGEST_REASON + 1)}, "may have 500"),
        ({"path": "old", "verdict": "delete", "reason": "x"}, "review"),
        ({"path": "..", "verdict": "keep", "reason": "x"}, "outside the scan"),
        ({"path": " ", "verdict": "keep", "reason": "x"}, "Give either path"),
        ({"path": '""', "verdict": "keep", "reason": "x"}, "Give either path"),
        ({"path": "absent", "verdict": "keep", "reason": "x"}, 'no "absent"'),
    ],
)
def test_a_bad_mark_is_refused(daemon, user, arguments, cause):
    assert cause in daemon.refusal("annotate", **arguments)
    assert marked(user) == {}


def test_a_second_agent_sees_the_nearest_mark(daemon, user):
    annotate(daemon, "old", "review", "Untouched for years.")
    annotate(daemon, "old/inner", "keep", "The only copy.")
    assert "Untouched for years." in daemon.call("explain", path="old/a.iso")
    assert "The only copy." in daemon.call("explain", path="old/inner/core")
    assert "Untouched" not in daemon.call("explain", path="older")
    (line,) = (line for line in daemon.call("tree").splitlines() if " inner " in line)
    assert "marked:keep" in line


def test_totals_count_nested_marks_once(daemon, user, root):
    for path, verdict in (("old", "review"), ("old/inner", "keep"), ("old/inner/core", "review")):
        annotate(daemon, path, verdict)
    kept = du(root / "old/inner") - du(root / "old/inner/core")
    assert user.ask("marks")["totals"] == {"safe": 0, "review": du(root / "old") - kept, "keep": kept}


def test_a_rescan_keeps_marks_and_counts_only_those_that_resolve(daemon, user, root):
    annotate(daemon, "old", "review")
    annotate(daemon, "older", "keep")
    shutil.rmtree(root / "old")
    user.ask("rescan")
    assert marked(user) == {"older": "keep"}
    assert user.ask("marks")["totals"]["review"] == 0
    (root / "old").mkdir()
    user.ask("rescan")
    assert marked(user) == {"old": "review", "older": "keep"}


def test_a_kill_among_many_marks_loses_none_that_was_acknowledged(daemon, user, root):
    names = [f"folder{number}" for number in range(80)]
    plant(root, {f"{name}/file": 9 for name in names})
    user.ask("rescan")
    with ThreadPoolExecutor(4) as agents:
        calls = {agents.submit(annotate, daemon, name, "review"): name for name in names}
        for _ in islice(as_completed(calls), 10):
            pass
        daemon.stop(signal.SIGKILL)
    acknowledged = {name for call, name in calls.items() if not call.exception()}
    daemon.start()
    with View(daemon.home) as view:
        view.show(root)
        assert len(acknowledged) >= 10
        assert acknowledged <= marked(view).keys()


def test_another_root_never_shows_a_review(daemon, user, root):
    annotate(daemon, "old/inner", "review")
    user.show(root / "old")
    assert marked(user) == {}
    user.show(root)
    assert marked(user) == {"inner": "review"}


def test_the_user_overrules_an_agent_and_never_the_reverse(daemon, user):
    annotate(daemon, "old/inner", "review")
    user.ask("set_mark", path="old/inner", verdict="keep", reason="My thesis.")
    for path, verdict in (("old/inner", "review"), ("old", "safe"), ("old/inner/core", "safe")):
        assert "My thesis." in daemon.refusal("annotate", path=path, verdict=verdict, reason="Big.")
    assert marked(user) == {"inner": "keep"}
    user.ask("clear_marks", path="old/inner")
    assert "Marked review" in annotate(daemon, "old/inner", "review")


@pytest.mark.parametrize(
    ("ending", "left"),
    [("go_home", {"old": "keep", "inner": "safe", "older": "keep"}), ("clear_marks", {"older": "keep"})],
)
def test_going_home_drops_no_mark_and_clearing_spares_the_users_keep(daemon, user, root, ending, left):
    annotate(daemon, "old", "keep")
    user.ask("set_mark", path="old/inner", verdict="safe", reason="Copied.")
    user.ask("set_mark", path="older", verdict="keep", reason="Mine.")
    user.ask(ending)
    user.show(root)
    assert marked(user) == left


def test_the_reply_says_that_another_connections_keep_stays(daemon, user):
    annotate(daemon, "old/inner", "keep", "The only copy.")
    for verdict in ("safe", "review"):
        on_it = daemon.refusal("annotate", path="old/inner", verdict=verdict, reason="Big.")
        for reply in (on_it, annotate(daemon, "old", verdict), annotate(daemon, "old/inner/core", verdict)):
            assert "The only copy." in reply
            assert "Only the user can end" in reply
    assert marked(user)["inner"] == "keep"


def test_focus_reaches_a_page_or_says_how_to_open_one(daemon, user, root):
    assert "Shown on" in daemon.call("focus", path="old/inner")
    assert user.event("focus")["path"] == f"{root}/old/inner"
    assert f'elbowroom open "{root}/old"' in daemon.call("focus", root=root / "old", path="inner")


def test_a_keep_above_the_root_shows_on_the_root_and_can_be_cleared_there(daemon, user, root):
    annotate(daemon, "old", "keep", "The only copy.")
    user.show(root / "old/inner")
    reply = user.ask("marks")
    (row,) = reply["marks"]
    assert (row["path"], row["inherited_from"]) == (f"{root}/old/inner", f"{root}/old")
    assert (row["made_under"], reply["totals"]["keep"]) == (str(root), du(root / "old/inner"))
    assert "The only copy." in daemon.call("explain", path="core")
    assert "It has no effect" in annotate(daemon, "core", "safe")
    assert user.ask("clear_marks", path=row["inherited_from"]) == {"cleared": 1}


def test_a_keep_whose_path_has_gone_is_listed_and_cleared_from_another_root(daemon, user, root):
    user.ask("set_mark", path="old/inner", verdict="keep", reason="Mine.")
    shutil.rmtree(root / "old/inner")
    user.show(root / "old")
    (row,) = user.ask("marks")["missing"]
    assert (row["path"], row["reason"]) == (f"{root}/old/inner", "Mine.")
    assert user.ask("clear_marks", path=row["path"]) == {"cleared": 1}
    assert user.ask("marks")["missing"] == []
