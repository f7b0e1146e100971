import sqlite3
import time

import pytest

from elbowroom.protocol.units import DAY
from elbowroom.services.storage import database
from tests.support.backlog import ids
from tests.support.fake_browser import FakeBrowser, hub_with

pytestmark = pytest.mark.anyio


def pages(count):
    return [f"https://a.test/{number}" for number in range(count)]


async def test_closing_a_whole_window_spares_what_is_in_use_unless_forced(home):
    browser = FakeBrowser("https://plain.test/", "about:config")
    for state in ("pinned", "audible", "active"):
        browser.open(f"https://{state}.test/", **{state: True})
    browser.open("https://other.test/1", window=2)
    browser.open("https://other.test/2", window=2)
    browser.open("https://long.test/", urlCut=True)
    async with hub_with(home, browser) as hub:
        everything = ids(await hub.call("tabs_list"))
        assert (await hub.call("tabs_close", tabIds=everything)).splitlines() == [
            "batchId: 1, closed: 2, not closed: 6",
            "2,8: spared: the browser could not reopen this address, so only the user can close it",
            "3: spared: pinned (force closes it)",
            "4: spared: audible (force closes it)",
            "5: spared: active (force closes it)",
            "7: spared: the last tab of its window (force closes it)",
        ]
        assert "1,6: stale: no longer open (closed in batch 1)" in await hub.call(
            "tabs_close", tabIds=everything, force=True
        )
    assert browser.urls == ["about:config", "https://long.test/"]


async def test_nothing_closes_when_the_state_disk_is_full(home, monkeypatch):
    browser = FakeBrowser(*pages(300))
    async with hub_with(home, browser) as hub:
        everything = ids(await hub.call("tabs_list"))

    def open_full(*arguments, open_intact=database.open_intact, **options):
        connection = open_intact(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of space.
        return connection

    monkeypatch.setattr(database, "open_intact", open_full)
    async with hub_with(home, browser) as hub:
        refusal = await hub.refusal("tabs_close", tabIds=everything)
        assert refusal.startswith("Nothing was closed")
        assert "disk is full" in refusal
        assert "close" not in browser.asked
        assert (await hub.call("tabs_list")).startswith("matched: 300")


async def test_a_large_batch_returns_whole_after_another_close_and_a_restart(home):
    browser = FakeBrowser()
    browser.groups = [{"id": 5, "title": "Later", "color": "red"}]
    for number, url in enumerate(pages(602)):
        container = "firefox-container-2" if number % 7 == 0 else None
        browser.open(url, pinned=number < 3, container=container, group=5 if 20 < number < 50 else None)

    def layout():
        titles = {group["id"]: group["title"] for group in browser.groups}
        return [
            (tab["url"], tab["pinned"], tab["container"], titles.get(tab["group"])) for tab in browser.tabs
        ]

    before = layout()
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert "batchId: 1, closed: 600" in await hub.call(
            "tabs_close", tabIds=[*range(600, 0, -1)], force=True
        )
        assert "batchId: 2, closed: 1" in await hub.call("tabs_close", tabIds=[602])
    async with hub_with(home, browser) as hub:
        for _ in range(2):
            assert await hub.call("undo_close", batchId=1) == "batchId: 1, restored: 600 of 600"
            assert layout() == before[:601]
        assert await hub.call("undo_close") == "batchId: 2, restored: 1 of 1"
        assert await hub.refusal("undo_close") == "There is nothing to undo."


async def test_a_close_that_was_never_confirmed_restores_only_what_did_close(home):
    browser = FakeBrowser(*pages(4))

    def close_one_and_crash(tabs, seconds):
        del browser.tabs[0]
        browser.hang_up()

    browser.close = close_one_and_crash
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert "1,2: not confirmed, but undo_close covers" in await hub.call("tabs_close", tabIds=[1, 2])
    browser.restart()
    async with hub_with(home, browser) as hub:
        await hub.call("undo_close", batchId=1)
    assert browser.urls == pages(4)


async def test_a_slow_close_says_that_it_goes_on_and_its_batch_covers_the_rest(home):
    browser = FakeBrowser(*pages(4))

    def close_slowly(tabs, seconds):
        FakeBrowser.close(browser, tabs, seconds)
        return {"closed": [tabs[0]["key"]], "stale": [], "unfinished": True}

    browser.close = close_slowly
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert "\n2,3: closing in the background" in await hub.call("tabs_close", tabIds=[1, 2, 3])
        assert "restored: 3 of 3" in await hub.call("undo_close")
    assert browser.urls == pages(4)


async def test_undo_does_not_trust_a_window_id_from_before_a_restart(home):
    browser = FakeBrowser(*pages(2))
    browser.open("https://other.test/", window=2)
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        await hub.call("tabs_close", tabIds=[1])
    browser.restart()
    browser.tabs[0]["window"], browser.tabs[1]["window"] = 2, 1
    async with hub_with(home, browser) as hub:
        await hub.call("undo_close")
    assert [tab["window"] for tab in browser.tabs] == [2, 2, 1]


async def test_undo_waits_for_the_right_profile_but_accepts_a_reinstalled_extension(home):
    work, personal = FakeBrowser(*pages(2)), FakeBrowser(profile="second")
    async with hub_with(home, work, personal) as hub:
        await hub.call("tabs_list")
        await hub.call("tabs_close", tabIds=[1])
    async with hub_with(home, personal) as hub:
        assert "1 not restored: chromium is not connected" in await hub.call("undo_close")
        work.profile = "reinstalled"
        work.restart()
        await hub.connect(work)
        assert "restored: 1 of 1" in await hub.call("undo_close")
    assert (work.urls, personal.urls) == (pages(2), [])


async def test_a_tab_that_fails_to_reopen_is_reported_and_can_be_tried_again(home):
    browser = FakeBrowser(*pages(2))
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        await hub.call("tabs_close", tabIds=[1])
        browser.restore = lambda window, **_: {
            "window": window,
            "errors": ["No such container"],
            "groups": [None],
        }
        assert "restored: 0 of 1\n1 not restored: chromium: No such container" in await hub.call("undo_close")
        del browser.restore
        assert "restored: 1 of 1" in await hub.call("undo_close")


async def test_a_slow_undo_answers_in_time_and_is_never_started_twice(home):
    browser = FakeBrowser(*pages(2))
    browser.restore = lambda window, **_: None
    async with hub_with(home, browser, work=0.05) as hub:
        await hub.call("tabs_list")
        await hub.call("tabs_close", tabIds=[1])
        while "restore" not in browser.asked:
            assert "reopening in the background" in await hub.call("undo_close")
        assert "reopening in the background" in await hub.call("undo_close")
    assert browser.asked.count("restore") == 1


async def test_batches_last_thirty_days(home):
    async with hub_with(home, FakeBrowser(*pages(4))) as hub:
        await hub.call("tabs_list")
        await hub.call("tabs_close", tabIds=[1])
        await hub.call("tabs_close", tabIds=[2])
        with sqlite3.connect(home.state / "tabs.sqlite") as journal:
            ages = [(time.time() - 30.1 * DAY, 1), (time.time() - 29.9 * DAY, 2)]
            journal.executemany("UPDATE batches SET closed_at = ? WHERE id = ?", ages)
        journal.close()
        await hub.call("tabs_close", tabIds=[3])
        refusal = await hub.refusal("undo_close", batchId=1)
        assert refusal.startswith("There is no batch 1 in the last 30 days. Latest batches: 3 (1 tab, ")
        assert "restored: 1 of 1" in await hub.call("undo_close", batchId=2)
