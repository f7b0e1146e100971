"""The lookup that says which mark governs a path."""

from elbowroom.protocol.marks import MarkIndex
from elbowroom.protocol.messages.verdicts import Mark


def mark(path, verdict, author="user", **more):
    return Mark(path, verdict, "because", author, **more)


def test_the_nearest_mark_governs_and_a_name_that_only_starts_alike_is_not_inside():
    outer, inner = mark("/a", "review"), mark("/a/b", "safe")
    index = MarkIndex([outer, inner])
    assert [index.governing(path) for path in ("/a/b/c", "/a/bc", "/ab", "/")] == [inner, outer, None, None]
    assert (list(index.below("/")), list(index.above("/a/b/c"))) == ([outer, inner], [inner, outer])


def test_a_series_and_its_files_share_their_keeps():
    series, member = mark("/log/app.log.*", "keep"), mark("/log/db.log.3.gz", "keep")
    index = MarkIndex([series, member])
    assert index.keep_against("/log/app.log.2") == series
    assert index.keep_against("/log/db.log.*") == member
    assert index.keep_against("/log/app.log") is None


def test_only_a_safe_on_the_path_itself_is_an_exception_to_a_keep_above():
    keep = mark("/a", "keep")
    index = MarkIndex([keep, mark("/a/mine", "safe"), mark("/a/agents", "safe", "agent")])
    assert index.keep_against("/a/mine") is None
    assert [index.keep_against(path) for path in ("/a/mine/part", "/a/agents", "/")] == [keep] * 3


def test_a_review_on_what_has_gone_no_longer_holds_back_its_folder_but_a_keep_does():
    index = MarkIndex([mark("/a/x", "review", gone=True), mark("/b/x", "keep", gone=True)])
    assert index.review_against("/a") is None
    assert index.keep_against("/b")
