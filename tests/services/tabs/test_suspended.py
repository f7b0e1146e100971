"""Tabs that a suspender extension, a reader view or the browser itself has put to sleep."""

from urllib.parse import quote

import pytest

from elbowroom.protocol.messages.tabs import MarkTabs
from elbowroom.services.tabs.browsers import records
from elbowroom.services.tabs.browsers.suspenders import held_page
from tests.support.fake_browser import FakeBrowser, hub_with

PAGE = "https://a.test/x?a=1&title=b%20c#part"
ENCODED = quote(PAGE, safe="")
SUSPENDED = f"chrome-extension://id/suspended.html#ttl=C%2B%2B%20notes&pos=0&uri={PAGE}"


@pytest.mark.parametrize(
    ("url", "held"),
    [
        (SUSPENDED, (PAGE, "C++ notes")),
        (f"moz-extension://id/html/suspended.html#uri={ENCODED}", (PAGE, "")),
        (f"chrome-extension://id/park.html?url={ENCODED}&title=My+page&tabId=7", (PAGE, "My page")),
        (f"chrome-extension://id/park.html?title=T&url={PAGE}", (PAGE, "T")),
        ("chrome-extension://id/park.html?url=https://a.test/x&tabId=7", ("https://a.test/x", "")),
        (f"about:reader?url={ENCODED}", (PAGE, "")),
        (f"chrome-extension://other/park.html?url={quote(SUSPENDED, safe='')}", (PAGE, "C++ notes")),
        (f"chrome-extension://id/editor.html?url={ENCODED}", None),
        (f"https://a.test/park.html?url={ENCODED}", None),
        ("chrome-extension://id/suspended.html#uri=javascript:alert(1)", None),
    ],
)
def test_a_wrapper_gives_up_the_page_that_it_holds(url, held):
    assert held_page(url) == held


@pytest.mark.anyio
async def test_a_suspended_tab_is_listed_matched_closed_and_reopened_as_its_page(home):
    browser = FakeBrowser(PAGE, SUSPENDED)
    asked = []
    browser.close = lambda tabs, seconds: asked.extend(tabs) or FakeBrowser.close(browser, tabs, seconds)
    async with hub_with(home, browser) as hub:
        assert f"2  unknown  asleep  C++ notes  {PAGE}" in await hub.call("tabs_list")
        assert "keep 1  extra 2" in await hub.call("tabs_list", groupBy="duplicate")
        assert "is asleep" in await hub.refusal("tab_read", tabId=2)
        assert "closed: 1," in await hub.call("tabs_close", tabIds=[2])
        await hub.call("undo_close")
    assert [target["url"] for target in asked] == [SUSPENDED]
    assert browser.urls == [PAGE, PAGE]


@pytest.mark.anyio
async def test_a_keep_that_was_stored_under_the_wrappers_address_still_holds(home, monkeypatch):
    async with hub_with(home, FakeBrowser(SUSPENDED, "https://b.test/")) as hub:
        with monkeypatch.context() as as_released:
            as_released.setattr(records, "held_page", lambda url: None)
            await hub.call("tabs_list")
            await hub.mesh.ask(MarkTabs((1,), "keep", "", "user"))
        assert "the user marked it keep" in await hub.call("tabs_close", tabIds=[1])


@pytest.mark.anyio
async def test_a_frozen_tab_is_asleep(home):
    browser = FakeBrowser(PAGE)
    browser.open(PAGE, frozen=True)
    async with hub_with(home, browser) as hub:
        assert "2  unknown  asleep" in await hub.call("tabs_list")
        assert "Wake it with tabs_load" in await hub.refusal("tab_read", tabId=2)
