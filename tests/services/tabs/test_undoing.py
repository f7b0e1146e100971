"""Undo puts each tab back in its window, place and group, and marks stay with their tabs."""

import random
import re
import sqlite3
import time
from contextlib import closing

import anyio
import pytest

from elbowroom.protocol.messages.tabs import GetBatches, GetTabSnapshot, MarkTabs
from elbowroom.services.storage.files import open_database
from elbowroom.services.tabs.store.database import MIGRATIONS
from elbowroom.services.tabs.store.tab_ids import page_digest
from tests.support.daemon import GIVE_UP
from tests.support.fake_browser import FakeBrowser, hub_with

pytestmark = pytest.mark.anyio


def url(name):
    return f"https://a.test/{name}"


def browser_with(*windows):
    browser = FakeBrowser()
    for window, names in enumerate(windows, 1):
        for name in names.split():
            browser.open(url(name), window=window, pinned=name == "mail")
    return browser


def windows_of(browser):
    """Each window's tabs, each with the first member of its group and whether that is collapsed."""
    collapsed = {group["id"]: group.get("collapsed") for group in browser.groups}
    windows, first = {}, {}
    for tab in browser.tabs:
        group = tab.get("group") and (first.setdefault(tab["group"], tab["url"]), collapsed[tab["group"]])
        windows.setdefault(tab["window"], []).append((tab["url"], group or None))
    return sorted(windows.values(), key=str)


async def close(hub, *names):
    tabs = (await hub.mesh.ask(GetTabSnapshot())).tabs
    chosen = [tab.id for tab in tabs if tab.url in map(url, names)]
    return await hub.call("tabs_close", tabIds=chosen, force=True)


async def restart(hub, browser):
    """Restarts the browser, which numbers its windows and groups anew."""
    browser.hang_up()
    browser.restart()
    for tab in browser.tabs:
        tab.update(window=1000 - tab["window"], group=tab.get("group") and 1000 - tab["group"])
        tab.pop("receipt", None)
    for group in browser.groups:
        group["id"] = 1000 - group["id"]
    await hub.connect(browser)


async def marks(hub):
    return [tab.mark and tab.mark.verdict for tab in (await hub.mesh.ask(GetTabSnapshot())).tabs]


@pytest.mark.parametrize("seed", range(12))
async def test_batches_undone_in_any_order_rebuild_the_windows(home, seed):
    chance = random.Random(seed)
    browser = browser_with("mail a b c d e f g h", "mail i j k l m n o p", "q r s")
    for number, names in enumerate(["ab", "cd", "fgh", "jkl", "mn"], 1):
        browser.groups.append({"id": number, "title": "", "color": "red", "collapsed": number % 2 == 0})
        for tab in browser.tabs:
            if tab["url"] in map(url, names):
                tab["group"] = number
    before = windows_of(browser)
    names = chance.sample("abcdfghjklmnopqrs", 17)
    async with hub_with(home, browser) as hub:
        for start in range(4):
            await close(hub, *names[start::4])
        if seed % 2:
            await restart(hub, browser)
        for batch in chance.sample(range(1, 5), 4):
            await hub.call("undo_close", batchId=batch)
    assert windows_of(browser) == before


async def test_a_window_that_was_closed_whole_is_not_taken_for_one_with_the_same_pinned_page(home):
    browser = browser_with("mail a", "mail b")
    before = windows_of(browser)
    async with hub_with(home, browser) as hub:
        await close(hub, "b")
        del browser.tabs[2]
        await restart(hub, browser)
        await hub.call("undo_close")
    assert windows_of(browser) == sorted([*before[:1], [(url("b"), None)]], key=str)


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
async def test_a_tab_that_a_restart_brought_back_is_not_doubled(home, order):
    browser = browser_with("a copy copy b c d e")
    before = windows_of(browser)
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        await hub.call("tabs_close", tabIds=[2, 4, 5])
        await hub.call("tabs_close", tabIds=[3, 6])
        browser.open(url("b"), index=1)
        browser.open(url("d"), index=2)
        await restart(hub, browser)
        for batch in order:
            assert re.search(r"restored: (\d) of \1$", await hub.call("undo_close", batchId=batch))
    assert windows_of(browser) == before


@pytest.mark.parametrize("redirected", [False, True])
async def test_an_undo_that_was_cut_off_doubles_no_tab(home, redirected):
    browser = browser_with("a a b c d")

    def restore_two_and_hang_up(window, tabs, seconds):
        FakeBrowser.restore(browser, window, tabs[:2], seconds)
        if redirected:
            browser.tabs[2]["url"] = url("login")
        else:
            browser.settle = lambda seconds: {"reopened": [], "step": 10}  # It has lost its receipts.
        browser.hang_up()

    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        await hub.call("tabs_close", tabIds=[2, 3, 4])
        browser.restore = restore_two_and_hang_up
        await hub.call("undo_close")
    del browser.restore
    async with hub_with(home, browser) as hub:
        assert "restored: 3 of 3" in await hub.call("undo_close")
    assert browser.urls == [url(name) for name in ("a", "a", "login" if redirected else "b", "c", "d")]


async def test_calling_again_for_a_slow_undo_reopens_no_older_batch(home):
    browser = browser_with("a b c")
    async with hub_with(home, browser, work=0) as hub:
        await close(hub, "b")
        await close(hub, "c")
        assert "in the background" in await hub.call("undo_close")
        while not (await hub.mesh.ask(GetBatches()))[0].restored:
            pass
        while "in the background" in (reply := await hub.call("undo_close")):
            pass
    assert reply == "batchId: 2, restored: 1 of 1"
    assert browser.urls == [url("a"), url("c")]


async def test_a_tab_that_refused_is_in_no_batch_until_the_user_lets_it_go(home):
    browser = browser_with("a draft c")
    browser.close = lambda tabs, seconds: {"closed": [], "stale": []}
    async with hub_with(home, browser) as hub:
        for _ in range(2):
            assert "2: still open" in await close(hub, "draft")
        assert await hub.mesh.ask(GetBatches()) == ()
        assert await hub.refusal("undo_close") == "There is nothing to undo."
        del browser.tabs[1]
        assert [batch.urls for batch in await hub.mesh.ask(GetBatches())] == [(url("draft"),)]
        await hub.call("undo_close")
    assert browser.urls == [url("a"), url("draft"), url("c")]


async def test_a_tab_that_refuses_in_a_slow_close_leaves_its_batch(home):
    browser = browser_with("a b draft")

    def close_one(tabs, seconds):
        return {**FakeBrowser.close(browser, tabs[:1], seconds), "unfinished": True}

    browser.close = close_one
    async with hub_with(home, browser) as hub:
        assert "in the background" in await close(hub, "b", "draft")
        with anyio.fail_after(GIVE_UP):
            while (batch := (await hub.mesh.ask(GetBatches()))[0]).tabs > 1:
                pass
    assert batch.urls == (url("b"),)


async def test_the_users_keep_follows_a_tab_from_fragment_to_fragment(home):
    browser = browser_with("manual#1", "manual#1")
    async with hub_with(home, browser) as hub:

        async def after_moving_to(name):
            browser.tabs[0]["url"] = url(name)
            return await marks(hub)

        await marks(hub)
        await after_moving_to("manual#2")
        await hub.mesh.ask(MarkTabs((3,), "keep", "", "user"))
        for name in ("manual#1", "manual", "manual#2"):
            assert await after_moving_to(name) == ["keep", None]
        await hub.mesh.ask(MarkTabs((3,), None, "", "user"))
        assert await after_moving_to("manual#1") == [None, None]
        await hub.mesh.ask(MarkTabs((1,), "keep", "", "user"))
        assert await after_moving_to("other") == [None, None]


async def test_safe_outlasts_a_restart_only_on_the_tab_that_was_judged(home):
    browser = FakeBrowser()
    for name in ("restored", "replaced", "closed", "later"):
        browser.open(url(name), lastAccessed=(time.time() - 99) * 1000)
    async with hub_with(home, browser) as hub:
        await marks(hub)
        await hub.mesh.ask(MarkTabs((1, 2, 3, 4), "safe", "Old.", "agent"))
        del browser.tabs[2]
        await marks(hub)
        del browser.tabs[1:]
        browser.open(url("replaced"), lastAccessed=(time.time() + 1) * 1000)
        browser.open(url("closed"), discarded=True)
        await restart(hub, browser)
        assert await marks(hub) == ["safe", None, None]
        browser.open(url("later"))
        assert await marks(hub) == ["safe", None, None, None]


async def test_marks_and_journals_from_the_first_release_open_whole(home):
    browser = browser_with("other", "kept#1 safe")
    browser.tabs[2]["lastAccessed"] = (time.time() - 99) * 1000
    with closing(open_database(home.state / "tabs.sqlite", MIGRATIONS[:1])) as old, old:
        now = time.time()
        old.execute("INSERT INTO profiles VALUES ('first', 'chromium', 'chromium', 1, ?)", (now,))
        for name, verdict, author in (("kept#1", "keep", "user"), ("safe", "safe", "agent")):
            row = (page_digest(url(name), None), now, verdict, author)
            old.execute("INSERT INTO tabs VALUES (NULL, 'first', 'old', 1, ?, ?, ?, '', ?)", row)
        old.execute("INSERT INTO batches VALUES (1, ?, 'agent')", (now,))
        closed = "1, 9, 'closed', 'first', 'old', 3, 1, 1, ?, ?, 'Title', 0, NULL, 4, 'Later', 'red'"
        old.execute(f"INSERT INTO closed_tabs VALUES ({closed})", (url("safe"), url("closed")))
    async with hub_with(home, browser) as hub:
        assert await marks(hub) == [None, "keep", "safe"]
        assert "restored: 1 of 1" in await hub.call("undo_close")
    assert windows_of(browser)[0] == [
        (url("kept#1"), None),
        (url("closed"), (url("closed"), False)),
        (url("safe"), None),
    ]
    with closing(sqlite3.connect(home.state / "tabs.sqlite")) as migrated:
        assert migrated.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
