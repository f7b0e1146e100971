"""The page's Tabs view in Chromium, on a real daemon with a fake browser on its link."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from elbowroom.services.serving.loopback import remembered_loopback
from tests.support.backlog import ids
from tests.support.daemon import GIVE_UP
from tests.support.fake_browser import FakeBrowser, linked, open_link, say_hello
from tests.support.fixtures import daemon_fixture, home_fixture

MARKUP = '<img src=x onerror="alert(1)">'


home = home_fixture("module")
daemon = daemon_fixture("module")


@pytest.fixture
def page(daemon, open_page):
    page = open_page(daemon)
    click(page, "Tabs")
    return page


@pytest.fixture
def browser(home, request):
    """Its pages are this test's own, so that it inherits no verdict from another."""
    browser = FakeBrowser()
    for number in range(7):
        browser.open(f"https://news.test/{request.node.name}/{number}", title=f"Story {number}")
    for tracking in ("", "?utm_source=x"):
        browser.open(f"https://docs.test/{request.node.name}{tracking}", title=MARKUP)
    with linked(home, browser):
        yield browser


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def row(page, title):
    return page.locator("#tabs article li").filter(has_text=title)


def expect_headline(page, text):
    expect(page.locator("#tabs h1")).to_have_text(text)


def test_the_view_says_why_it_is_empty_and_follows_a_browser_as_it_comes_and_goes(home, page):
    expect(page.locator("#tabs .empty")).to_contain_text("No browser is connected")
    browser = FakeBrowser("https://a.test/")
    with linked(home, browser) as link:
        expect_headline(page, "1 tab")
        browser.open("https://b.test/")
        link.send(json.dumps({"type": "changed"}))
        expect_headline(page, "2 tabs")
    expect(page.locator("#tabs .empty")).to_contain_text("chromium was last seen")
    assert set(browser.asked) == {"list"}


def test_the_view_names_a_wrong_token_as_soon_as_one_is_tried(home, page):
    expect(page.locator("#tabs .empty")).to_contain_text("No browser is connected")
    port = remembered_loopback(home).port
    with open_link(port) as link:
        say_hello(link, "mistyped", port)
    expect(page.locator("#tabs .empty")).to_contain_text("wrong token")


def test_tabs_show_by_domain_and_as_duplicates_with_titles_as_text(browser, page):
    expect(page.locator("#tabs h3")).to_have_text(["news.test", "docs.test"])
    expect(row(page, "Story")).to_have_count(5)
    click(page, "Show 2 more")
    expect(row(page, "Story")).to_have_count(7)

    page.get_by_label("Filter tabs").fill("DOCS.test img")
    expect_headline(page, "2 of 9 tabs")
    click(page, "Duplicates")
    expect(page.locator("#tabs h3")).to_have_text([MARKUP])
    click(page.locator("#tabs article"), "Close 1 extra copy")
    expect_headline(page, "1 of 8 tabs")
    expect(page.get_by_label("Closed tabs")).to_contain_text(MARKUP)
    expect(page.locator("#tabs img")).to_have_count(0)


def test_closing_the_safe_ones_takes_only_what_was_shown_and_still_is_safe(daemon, browser, page):
    before = browser.urls
    browser.tabs[0]["pinned"] = True
    stories = ids(daemon.call("tabs_list", query="story"))
    daemon.call("annotate", tabIds=stories[:4], verdict="safe", reason=f"Old news {MARKUP}")
    expect(row(page, "Story 1")).to_contain_text(f"Old news {MARKUP}")
    click(page, "Close the safe ones (3)")
    click(page.get_by_role("dialog"), "Cancel")
    click(page, "Close the safe ones (3)")
    expect(page.get_by_role("dialog")).to_contain_text("1 tab stays open: pinned")
    expect(page.get_by_role("dialog")).to_contain_text("Old news")
    assert browser.urls == before

    daemon.call("annotate", tabIds=[stories[3]], verdict="review", reason="On second thoughts.")
    daemon.call("annotate", tabIds=[stories[4]], verdict="safe", reason="After the question.")
    click(page.get_by_role("dialog"), "Close 3 tabs")
    expect(page.locator("#toast")).to_have_text("Closed 2 tabs. 1 tab: spared: no longer marked safe.")
    assert browser.urls == [before[0], *before[3:]]

    latest = page.get_by_label("Closed tabs").locator("li").first
    expect(latest).to_contain_text("2 tabs by you")
    click(latest, "Reopen")
    expect(latest).to_contain_text("Reopened")
    assert browser.urls == before


def test_the_users_keep_binds_agents_until_the_user_clears_it(daemon, browser, page):
    story = ids(daemon.call("tabs_list", query="story"))[:1]
    click(row(page, "Story 0"), "Mark keep")
    expect(row(page, "Story 0")).to_contain_text("Marked by you")
    assert "own mark stands" in daemon.refusal("annotate", tabIds=story, verdict="safe", reason="Noise.")
    assert "the user marked it keep" in daemon.call("tabs_close", tabIds=story, force=True)

    click(row(page, "Story 0"), "Mark keep")
    expect(row(page, "Story 0")).not_to_contain_text("Marked by you")
    daemon.call("annotate", tabIds=story, verdict="review", reason="Unread.")
    click(page, "Verdicts")
    expect(page.locator("#tabs h3")).to_have_text(["Unread."])
    daemon.call("tabs_close", tabIds=story)
    expect(page.get_by_label("Closed tabs").locator("li").first).to_contain_text("1 tab by an agent")


def test_the_user_hides_sites_from_agents_and_still_sees_them(home, daemon, browser, page):
    click(page.get_by_role("article", name="docs.test"), "Hide from agents")
    expect(row(page, "hidden from agents")).to_have_count(2)
    assert "docs.test" not in daemon.call("tabs_list")

    click(page, "Hidden sites…")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Site", exact=True).fill("my news")
    click(dialog, "Hide")
    expect(dialog.get_by_role("alert")).to_contain_text("is not a site")
    dialog.get_by_label("Site", exact=True).fill(" https://www.News.test/today ")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("listitem")).to_have_count(2)
    assert 'hide = ["docs.test", "news.test"]' in home.config_file.read_text()
    for site in ("docs.test", "news.test"):
        click(dialog, f"Remove {site}")
    expect(row(page, "hidden from agents")).to_have_count(0)
    assert daemon.call("tabs_list").startswith("matched: 9,")


def test_bulk_closes_say_what_stays_and_never_take_a_last_copy(daemon, browser, page):
    stories = ids(daemon.call("tabs_list", query="story"))
    daemon.call("annotate", tabIds=stories[:2], verdict="keep", reason="In use.")
    click(page, "Close 5 of 7")
    expect(page.get_by_role("dialog")).to_contain_text("2 tabs stay open: marked keep.")
    daemon.call("annotate", tabIds=[stories[2]], verdict="keep", reason="After the question.")
    click(page.get_by_role("dialog"), "Close 5 tabs")
    expect(page.locator("#toast")).to_have_text("Closed 4 tabs. 1 tab: spared: marked keep.")
    latest = page.get_by_label("Closed tabs").locator("li").first
    click(latest, "Show 1 more")
    click(latest, "Reopen")
    expect(latest).to_contain_text("Reopened")
    assert [link.get_attribute("href") for link in latest.get_by_role("link").all()] == browser.urls[3:7]

    click(page, "Duplicates")
    expect(page.locator("#tabs article")).to_have_count(1)
    expect_headline(page, "9 tabs")
    close = page.locator("#tabs article").get_by_role("button", name="Close 1 extra copy")
    close.hover()
    del browser.tabs[7]
    close.click()
    expect(page.locator("#toast")).to_contain_text("now the last copy")
    assert len(browser.tabs) == 8


def test_a_double_click_closes_one_tab_and_the_focus_and_the_screen_are_kept(browser, page):
    expect_headline(page, "9 tabs")
    page.keyboard.press("/")
    page.keyboard.type("story")
    expect_headline(page, "7 of 9 tabs")
    row(page, "Story 1").get_by_role("button", name="Close").dblclick()
    expect_headline(page, "6 of 8 tabs")
    expect(row(page, "Story 2").get_by_role("button", name="Close")).to_be_focused()
    expect(page.locator("#toast")).to_have_text("Closed 1 tab.")

    page.reload()
    expect_headline(page, "6 of 8 tabs")
    expect(page.get_by_label("Filter tabs")).to_have_value("story")


def test_a_briefing_holds_only_what_an_agent_would_see(home, browser, page):
    browser.open("https://news.test/in?token=abc123def", title="Story news.test/in?token=abc123def")
    browser.open("https://my.bank.test/statement", title="Story of my savings")
    home.config_file.write_text('[tabs]\nhide = ["bank.test"]')
    page.get_by_label("Filter tabs").fill("story")
    expect_headline(page, "9 of 11 tabs")
    click(page.locator("#actions"), "Copy briefing")
    expect(page.locator("#toast")).to_have_text("Copied the briefing of your tabs.")
    from_toolbar = page.evaluate("navigator.clipboard.readText()")
    click(page, "Ask Claude")
    expect(page.locator("#ask-popover blockquote")).to_contain_text("tabs_list")
    click(page.locator("#ask-popover"), "Copy briefing")
    expect(page.locator("#toast")).to_have_text("Briefing copied.")
    home.config_file.unlink()
    briefing = page.evaluate("navigator.clipboard.readText()")
    assert briefing == from_toolbar
    assert "matched: 8, shown: 8," in briefing
    assert "https://news.test/in?token=REDACTED" in briefing
    assert "1 tab on sites that the user hides" in briefing
    assert not re.search("abc123|bank|savings|docs.test", briefing)


def test_the_first_clip_asks_for_a_vault_and_a_second_asks_before_saving_again(home, browser, page, tmp_path):
    clip = row(page, "Story 1").get_by_role("button", name="Clip")
    clip.dblclick()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Folder").fill(f"{tmp_path}/missing")
    click(dialog, "Use this folder")
    expect(dialog.get_by_role("alert")).to_contain_text("is not a folder")
    dialog.get_by_label("Folder").fill(f" {tmp_path}/ ")
    page.keyboard.press("Enter")
    note = tmp_path / "Clippings" / "Story 1.md"
    expect(page.locator("#toast")).to_have_text(f"Saved {note}")
    expect(row(page, "clipped")).to_contain_text("Story 1")
    assert f'vault = "{tmp_path}"' in home.config_file.read_text()
    assert f"source: {browser.urls[1]}\n" in note.read_text()

    clip.click()
    expect(dialog).to_contain_text(f"Already saved as {note}")
    assert list(tmp_path.rglob("*.md")) == [note]
    click(dialog, "Save a new note")
    expect(page.locator("#toast")).to_contain_text("Story 1 2.md")
    home.config_file.unlink()
    assert len(browser.tabs) == 9


def test_clipping_a_selection_wakes_it_and_closes_only_what_was_saved_whole(home, browser, page, tmp_path):
    home.config_file.write_text(f"[tabs]\nvault = {json.dumps(str(tmp_path))}")
    before, read = browser.urls, browser.read
    browser.tabs[0]["discarded"] = browser.tabs[1]["pinned"] = True
    faults = {browser.tabs[2]["key"]: {"loading": True}, browser.tabs[3]["key"]: {"status": 503}}
    browser.read = lambda key, **_: read(key) | faults.get(key, {})
    expect(row(page, "asleep")).to_contain_text("Story 0")
    page.get_by_role("article", name="news.test").get_by_label("Select all").check()
    row(page, "Story 4").get_by_label("Select").uncheck()
    bar = page.locator(".clip-bar")
    expect(bar).to_contain_text("6 tabs selected")
    click(bar, "Clip and close")
    expect(bar).to_contain_text(
        "Saved 5 notes, 1 of them incomplete. 1 tab could not be saved. Closed 3 tabs."
    )
    expect(bar.get_by_role("listitem")).to_contain_text(["pinned", "still loading", "error 503"])
    home.config_file.unlink()
    assert browser.urls == before[1:5] + before[7:]


def test_a_stopped_clip_begins_no_more_tabs_and_closes_none(home, browser, page, tmp_path):
    home.config_file.write_text(f"[tabs]\nvault = {json.dumps(str(tmp_path))}")
    before, read, reading, stopped = browser.urls, browser.read, threading.Event(), threading.Event()

    def read_once_stopped(key, **_):
        reading.set()
        stopped.wait(GIVE_UP)
        return read(key)

    browser.read = read_once_stopped
    page.get_by_role("article", name="news.test").get_by_label("Select all").check()
    bar = page.locator(".clip-bar")
    click(bar, "Clip and close")
    assert reading.wait(GIVE_UP)
    click(bar, "Stop")
    expect(bar.get_by_role("button", name="Stop")).to_be_disabled()
    stopped.set()
    expect(bar).to_contain_text("Stopped after 4 of 7 tabs, and closed none.")
    expect(bar).to_contain_text("7 tabs selected")
    home.config_file.unlink()
    assert browser.urls == before


def test_a_row_goes_to_its_tab_and_asks_before_closing_one_in_use(browser, page):
    click(page, "Go to Story 2")
    browser.tabs[1]["pinned"] = True
    click(row(page, "Story 0"), "Mark safe")
    expect(row(page, "active")).to_contain_text("Story 2")
    click(row(page, "pinned"), "Close")
    expect(page.get_by_role("dialog")).to_contain_text("It is pinned.")
    click(page.get_by_role("dialog"), "Close it")
    expect_headline(page, "8 tabs")


def test_a_broken_configuration_is_named_until_it_is_mended(home, browser, page):
    home.config_file.write_text('[tabs]\nhide = ["docs.test"]')
    expect(row(page, "hidden from agents")).to_have_count(2)
    home.config_file.write_text("[tabs")
    expect(page.locator("#tabs .caveat")).to_contain_text("The last good settings apply.")
    expect(row(page, "hidden from agents")).to_have_count(2)
    home.config_file.unlink()
    expect(page.locator("#tabs .caveat")).to_have_count(0)
    expect(row(page, "hidden from agents")).to_have_count(0)


def test_our_own_page_cannot_be_read_and_is_reopened_with_its_token(home, daemon, browser):
    loopback = remembered_loopback(home)
    browser.open(address := f"http://127.0.0.1:{loopback.port}/", title="Elbowroom")
    (own,) = ids(daemon.call("tabs_list", query="127.0.0.1"))
    assert "own page" in daemon.refusal("tab_read", tabId=own)
    daemon.call("tabs_close", tabIds=[own])
    daemon.call("undo_close")
    assert browser.urls[-1] == f"{address}#token={loopback.token}"
    assert loopback.token not in daemon.call("tabs_list")


def test_an_extension_of_the_first_release_is_refused_with_the_way_to_update(home, daemon, page):
    first = FakeBrowser(
        "https://a.test/", methods=("list", "read", "load", "close", "settle", "restore", "group")
    )
    with linked(home, first):
        expect(page.locator("#tabs .empty")).to_contain_text("elbowroom extension DIR again, then reload")
    assert first.asked == []


def test_ten_thousand_tabs_are_counted_whole_and_drawn_in_part(home, page):
    with linked(home, FakeBrowser.with_backlog(10_000, 3000)):
        expect_headline(page, "10,000 tabs")
        expect(page.locator("#tabs article")).to_have_count(60)
        click(page, "Show more (2,940 left)")
        expect(page.locator("#tabs article")).to_have_count(120)
