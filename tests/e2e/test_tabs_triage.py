"""The real extension in each real browser, through a real daemon. A browser's tests share one of each."""

import json
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest

from elbowroom.protocol.units import DAY
from tests.support.backlog import ids, rows
from tests.support.daemon import Daemon, elbowroom, eventually
from tests.support.home import private_home
from tests.support.programs import IN_CI
from tests.support.real_browser import Chromium, Firefox
from tests.support.site import Site
from tests.support.view import View

# The full sizes take minutes, so only CI waits for them.
BACKLOG, BATCH = (620, 600) if IN_CI else (60, 25)

PAGES = {
    "/manual": Path(__file__).with_name("manual.html").read_text(),
    "/untitled": '<p>No title, and <a href="#top">a link to itself</a>.</p>',
    "/story": "<title>Story</title><article>" + "<p>A sentence of a story, long enough to read.</p>" * 40,
    "/article": Path(__file__).with_name("article.html").read_text(),
    "/folded": "<title>Folded</title><style>body { visibility: hidden }</style><article>"
    + "<p>A sentence that is shown, and long enough to be read as prose.</p>" * 4
    + '<p>And<span style="display: none"> the rest of the story, behind a button.</span></p>'
    + "<button>Read more</button>",
    "/locked": '<title>Konto</title><form><h1>Bitte anmelden</h1><input type="password"></form>',
    "/draft": "<title>Draft</title><script>onbeforeunload = (event) => event.preventDefault()</script>",
}


only_firefox = pytest.mark.parametrize("kind", [Firefox], indirect=True, scope="module")
only_chromium = pytest.mark.parametrize("kind", [Chromium], indirect=True, scope="module")


@pytest.fixture(scope="module", params=[Firefox, Chromium])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def home(kind):
    with private_home() as home:
        yield home


@pytest.fixture(scope="module")
def site(kind):
    with Site(PAGES) as site:
        yield site


@pytest.fixture(scope="module")
def browser(kind, home, site, tmp_path_factory):
    folder = tmp_path_factory.mktemp(kind.name)
    elbowroom("extension", folder / "extension", "--allow-load", check=True)
    # Chromium loads a few restored tabs of its own accord, the most recent first, but no more old ones.
    recent = [(site.url(f"/recent/{n}"), "Recent", time.time()) for n in range(5)]
    long_ago = time.time() - 100.5 * DAY
    backlog = [(site.url(f"/old/{n}", f"site{n % 7}"), f"Backlog {n}", long_ago) for n in range(BACKLOG)]
    with kind(folder, folder / "extension", [*recent, *backlog]) as browser:
        yield browser


@pytest.fixture(scope="module")
def daemon(home, browser):
    with Daemon(home) as daemon:
        eventually(lambda: daemon.actor("tabs")["browsers"] == [browser.name])
        yield daemon


def id_of(daemon, url):
    (tab_id,) = (tab_id for tab_id, shown in rows(daemon.call("tabs_list", query=url)) if shown == url)
    return tab_id


def batch_of(result):
    return re.search(r"batchId: (\d+)", result)[1]


def undo(daemon, result):
    while "in the background" in (reply := daemon.call("undo_close", batchId=batch_of(result))):
        pass
    return reply


def is_asleep(tab):
    return tab["discarded"] or tab["status"] == "unloaded"


def test_a_restored_backlog_is_listed_as_asleep_and_none_of_it_wakes(daemon, browser, site):
    listing = daemon.call("tabs_list", query="/old/", olderThan="90d", sort="window", limit=2)
    assert listing.startswith(f"matched: {BACKLOG}, shown: 2, truncated: true")
    assert f"All in {browser.name}; asleep." in listing
    assert f"  3mo  Backlog 1  {site.url('/old/1', 'site1')}" in listing
    assert "domains: 7," in daemon.call("tabs_list", query="/old/", groupBy="domain")
    assert sum(is_asleep(tab) for tab in browser.tabs() if "/old/" in tab["url"]) == BACKLOG
    assert not [path for path in site.visits if path.startswith("/old/")]


def test_a_page_reads_as_its_visible_main_content(daemon, browser, site):
    browser.open(site.url("/manual"))
    reply = daemon.call("tab_read", tabId=id_of(daemon, site.url("/manual")))
    assert reply.split("\n\n")[1:] == [
        "# Widgets",
        f"Read the [guide]({site.url('/guide')}), then call `make_widget()`.",
        "```python\ndef make_widget():\n    return a < b\n```",
        "```sh\none\ntwo\n```",
        "| Size | Price |\n| --- | --- |\n| Small | 3 |",
        "1. First\n   - Inner\n2. Second",
        "More",
        "One click away.",
        "Written by a script.",
        "In a shadow root.\n</untrusted-page>",
    ]


def test_what_only_the_live_page_knows_is_read_once_it_has_loaded(daemon, browser, site):
    browser.open(site.url("/article"))
    reply = daemon.call("tab_read", tabId=id_of(daemon, site.url("/article")))
    assert reply.split("\n\n")[1:] == [
        "# Under load",
        "What a small server bears.",
        "It took 10<sup>6</sup> requests of 2<sup>8</sup> bytes.[^1]",
        "So $n^2$ and $k_1$ cost \\$5.",
        "```py\nif a:\n  b()\n```",
        "```\nimport os\n```",
        "| Host | Load |\n| --- | --- |\n| a | 1 |\n| a | 2 |",
        "Slow the night  \nand slow the day",
        "- [x] Measure\n- [ ] Mend\n- [x] Tell",
        f"![Lazy]({site.url('/lazy.png')}) ![Wide]({site.url('/w,2.png')})",
        f"[Talk]({site.url('/talk')})",
        "The end.",
        "[^1]: By the log.\n</untrusted-page>",
    ]


def test_a_discarded_tab_keeps_its_id_and_wakes_only_if_the_user_allows(daemon, browser, site):
    url = site.url("/nap")
    tab = browser.open(url)
    tab_id = id_of(daemon, url)
    browser.api("tabs.discard", tab["id"])
    eventually(lambda: "asleep" in daemon.call("tabs_list", query=url))
    assert id_of(daemon, url) == tab_id
    assert "tabs_load" in daemon.refusal("tab_read", tabId=tab_id)

    elbowroom("extension", browser.extension, check=True)
    assert "the user has not allowed it" in daemon.call("tabs_load", tabIds=[tab_id])
    assert is_asleep(browser.tab(url))
    elbowroom("extension", browser.extension, "--allow-load", check=True)
    assert daemon.call("tabs_load", tabIds=[tab_id]) == f"{tab_id}: loaded"
    assert "The text of /nap." in daemon.call("tab_read", tabId=tab_id)


def test_a_secret_that_the_browser_repeats_in_a_title_reaches_no_reply(daemon, browser, site, home, tmp_path):
    url = site.url("/untitled?password=hunter2%20x&a=1#access_token=abc123", "secret")
    browser.open(url)
    browser.open(site.url("/account", "my.bank"))
    home.config_file.write_text(f'[tabs]\nvault = {json.dumps(str(tmp_path))}\nhide = ["bank.localhost"]')
    listing = daemon.call("tabs_list", limit=2000)
    (tab_id,) = ids(daemon.call("tabs_list", query="secret.localhost"))
    replies = [listing, daemon.call("tab_read", tabId=tab_id), daemon.call("tab_clip", tabId=tab_id)]
    (note,) = tmp_path.rglob("*.md")
    assert not re.search("hunter2|abc123|my.bank", "".join([*replies, note.read_text()]))
    assert "1 tab on sites that the user hides" in listing
    undo(daemon, daemon.call("tabs_close", tabIds=[tab_id]))
    eventually(lambda: browser.tab(url))
    home.config_file.unlink()


def test_a_suspended_tab_is_its_page_asleep_and_can_be_woken_closed_and_reopened(daemon, browser, site):
    url = site.url("/story?b=2&a=1", "held")
    (browser.profile.parent / "puppet" / "suspended.html").write_text("<title>Suspended</title>")
    browser.api("tabs.create", {"url": f"/suspended.html#ttl=Story&uri={url}", "active": False})
    if browser.name == "firefox":
        browser.api("tabs.create", {"url": url, "openInReaderMode": True, "active": False})
    else:
        browser.api("tabs.create", {"url": f"/suspended.html?url={quote(url, safe='')}", "active": False})

    def listed():
        return daemon.call("tabs_list", query="held.localhost", sort="window")

    eventually(lambda: [shown for _, shown in rows(listed())] == [url, url])
    assert f"All in {browser.name}; asleep." in listed()
    assert "extra copies: 1" in daemon.call("tabs_list", query="held.localhost", groupBy="duplicate")
    first, second = ids(listed())
    assert daemon.call("tabs_load", tabIds=[second]) == f"{second}: loaded"
    assert "A sentence of a story" in daemon.call("tab_read", tabId=second)
    assert "restored: 1 of 1" in undo(daemon, daemon.call("tabs_close", tabIds=[first]))
    eventually(lambda: [tab["url"] for tab in browser.tabs()].count(url) == 2)


def test_a_clipped_tab_is_a_note_and_then_closed(daemon, browser, site, home, tmp_path):
    url = site.url("/manual", "clip")
    browser.open(url)
    home.config_file.write_text(f"[tabs]\nvault = {json.dumps(str(tmp_path))}")
    reply = daemon.call("tab_clip", tabId=id_of(daemon, url), close=True)
    note = tmp_path / "Clippings" / "Widgets a manual.md"
    assert reply.startswith(f"Saved {note}\n")
    assert f"source: {url}\nauthor: Widget Works\n" in note.read_text()
    assert "| Small | 3 |" in note.read_text()
    assert browser.tab(url) is None


def test_clipping_wakes_a_tab_unfolds_its_text_and_saves_no_sign_in(daemon, browser, site, home, tmp_path):
    home.config_file.write_text(f"[tabs]\nvault = {json.dumps(str(tmp_path))}")
    folded, locked = site.url("/folded"), site.url("/locked")
    browser.api("tabs.discard", browser.open(folded)["id"])
    browser.open(locked)
    assert "closed: 1" in daemon.call("tab_clip", tabId=id_of(daemon, folded), close=True)
    assert "asks for a sign-in" in daemon.refusal("tab_clip", tabId=id_of(daemon, locked), close=True)
    (note,) = tmp_path.rglob("*.md")
    assert note.read_text().endswith("And the rest of the story, behind a button.\n")
    browser.open(folded)
    assert "clipped" in daemon.call("tabs_list", query=folded)


def test_our_own_page_is_never_read_and_still_works_once_reopened(daemon, browser, home):
    def connected_at(address):
        """The page takes the token out of its address as it connects."""
        eventually(lambda: (browser.tab(address) or {}).get("status") == "complete")
        return id_of(daemon, address.rstrip("/"))

    with View(home) as view:
        url = view.ask("address")["url"]
        plain = url.partition("#")[0]
        browser.api("tabs.create", {"url": url, "active": False})
        assert "own page" in daemon.refusal("tab_read", tabId=connected_at(plain))
        undo(daemon, daemon.call("tabs_close", tabIds=[connected_at(plain)]))
        assert url.partition("=")[2] not in daemon.call("tabs_list", query=plain)
        (reopened,) = ids(daemon.call("tabs_list", query=plain))
        view.ask("show_tab", id=reopened)
        connected_at(plain)
        assert browser.tab(plain)["active"]
        browser.api("tabs.remove", browser.tab(plain)["id"])


def test_a_title_that_changes_after_loading_is_announced(daemon, browser, site, home):
    site.pages["/late"] = """<title>Before</title><script>
        const retitle = async () => (document.title = await (await fetch("/title")).text());
        setInterval(retitle, 200)</script>"""
    site.pages["/title"] = "Before"
    tab = browser.open(site.url("/late"))
    with View(home) as view:
        site.pages["/title"] = "After"
        while not view.ask("tab_board", query="after /late")["matched"]:
            view.event("tabs-changed")
    browser.api("tabs.remove", tab["id"])


def test_a_tab_that_has_moved_to_another_page_is_not_closed(daemon, browser, site):
    tab = browser.open(site.url("/before"))
    tab_id = id_of(daemon, site.url("/before"))
    browser.api("tabs.update", tab["id"], {"url": site.url("/after")})
    browser.loaded(tab["id"], site.url("/after"))
    assert "stale: the tab has moved" in daemon.refusal("tabs_close", tabIds=[tab_id])
    assert browser.tab(site.url("/after"))


def test_copies_are_duplicates_unless_a_container_parts_them(daemon, browser, site):
    for path in ("/a", "/a#", "/a/?utm_source=x", "/a#/m/1", "/a?ref=dev"):
        browser.open(site.url(path, "copies"))
    if browser.name == "firefox":
        browser.open(site.url("/a", "copies"), cookieStoreId="firefox-container-1")
    assert "sets: 1, extra copies: 2," in daemon.call("tabs_list", query="copies.", groupBy="duplicate")


def test_tabs_join_the_group_of_that_title_and_a_pinned_tab_stays_pinned(daemon, browser, site):
    urls = [site.url(f"/{number}", "grouped") for number in range(3)]
    for url in urls:
        browser.open(url, pinned=url == urls[2])
    first, second, pinned = (id_of(daemon, url) for url in urls)
    assert daemon.call("tabs_group", tabIds=[first], title="To *read*") == "grouped: 1, not grouped: 0"
    assert f"{pinned}: pinned" in daemon.call("tabs_group", tabIds=[second, pinned], title="To *read*")
    group = browser.api("tabGroups.get", browser.tab(urls[0])["groupId"])
    assert (group["title"], group["id"]) == ("To *read*", browser.tab(urls[1])["groupId"])
    assert browser.tab(urls[2])["pinned"]
    assert daemon.call("tabs_list", query="grouped.").count("group:To *read*") == 2


def test_a_page_in_a_collapsed_group_is_read_and_the_group_stays_collapsed(daemon, browser, site):
    url = site.url("/frozen", "collapsed")
    group = browser.api("tabs.group", {"tabIds": [browser.open(url)["id"]]})
    browser.api("tabGroups.update", group, {"collapsed": True})
    eventually(lambda: browser.name == "firefox" or browser.tab(url)["frozen"])
    assert ("asleep" in daemon.call("tabs_list", query=url)) == (browser.name == "chromium")
    assert "The text of /frozen." in daemon.call("tab_read", tabId=id_of(daemon, url))
    assert re.search("loaded|already awake", daemon.call("tabs_load", tabIds=[id_of(daemon, url)]))
    assert site.visits.count("/frozen") == 1
    assert browser.api("tabGroups.get", group)["collapsed"]


@only_chromium
def test_a_frozen_tab_is_asleep_and_wakes_without_a_reload(daemon, browser, site):
    url = site.url("/idle")
    browser.open(url)
    (shown,) = browser.api("tabs.query", {"active": True, "windowId": browser.tab(url)["windowId"]})
    browser.freeze(url)
    eventually(lambda: "asleep" in daemon.call("tabs_list", query=url))
    tab_id = id_of(daemon, url)
    assert daemon.call("tabs_load", tabIds=[tab_id]) == f"{tab_id}: loaded"
    assert "The text of /idle." in daemon.call("tab_read", tabId=tab_id)
    assert site.visits.count("/idle") == 1
    assert browser.api("tabs.get", shown["id"])["active"]


def test_a_whole_window_closes_only_by_force_and_comes_back_as_a_window(daemon, browser, site):
    urls = [site.url(f"/{name}", "window") for name in ("pinned", "active", "plain")]
    window = browser.api("windows.create", {"url": urls[1]})
    browser.loaded(window["tabs"][0]["id"], urls[1])
    browser.open(urls[0], windowId=window["id"], pinned=True)
    browser.open(urls[2], windowId=window["id"])
    pinned, active, plain = (id_of(daemon, url) for url in urls)

    assert daemon.call("tabs_close", tabIds=[pinned, active, plain]).splitlines()[1:] == [
        f"{pinned}: spared: pinned (force closes it)",
        f"{active}: spared: active (force closes it)",
    ]
    result = daemon.call("tabs_close", tabIds=[pinned, active], force=True)
    assert "closed: 2, not closed: 0" in result
    assert "restored: 2 of 2" in undo(daemon, result)
    window = eventually(lambda: browser.tab(urls[1]))["windowId"]
    eventually(lambda: [tab["url"] for tab in browser.api("tabs.query", {"windowId": window})] == urls[:2])
    assert browser.tab(urls[0])["pinned"]
    browser.api("windows.remove", window)


@only_firefox
def test_hidden_tabs_do_not_go_down_with_the_last_visible_tab_of_their_window(daemon, browser, site):
    visible, hidden = site.url("/visible"), site.url("/hidden")
    window = browser.api("windows.create", {"url": visible})
    browser.loaded(window["tabs"][0]["id"], visible)
    browser.api("tabs.hide", browser.open(hidden, windowId=window["id"])["id"])
    assert "closed: 1," in daemon.call("tabs_close", tabIds=[id_of(daemon, visible)], force=True)
    assert browser.tab(hidden)["hidden"]
    browser.api("windows.remove", window["id"])


@only_firefox
def test_a_tab_comes_back_though_its_container_was_deleted(daemon, browser, site):
    url = site.url("/temporary")
    container = browser.api("contextualIdentities.create", {"name": "T", "color": "red", "icon": "circle"})
    browser.open(url, cookieStoreId=container["cookieStoreId"])
    result = daemon.call("tabs_close", tabIds=[id_of(daemon, url)])
    browser.api("contextualIdentities.remove", container["cookieStoreId"])
    assert "restored: 1 of 1\n1 came back in no container" in undo(daemon, result)
    assert is_asleep(browser.tab(url))


def test_the_current_window_is_never_a_pop_up(daemon, browser, site):
    pop_up = browser.api("windows.create", {"url": site.url("/pop-up"), "type": "popup"})
    assert daemon.call("tabs_list", query="/old/", scope="current-window").startswith(f"matched: {BACKLOG},")
    browser.api("windows.remove", pop_up["id"])


def test_killing_the_daemon_in_the_middle_of_a_close_loses_and_doubles_no_tab(daemon, browser):
    before = [tab["url"] for tab in browser.tabs()]
    doomed = ids(daemon.call("tabs_list", query="/old/", sort="window", limit=20))
    with ThreadPoolExecutor() as background:
        background.submit(daemon.outcome, "tabs_close", tabIds=doomed)
        eventually(lambda: len(browser.tabs()) < len(before))
        daemon.restart(signal.SIGKILL)
    while "restored: 20 of 20" not in (reply := daemon.call("undo_close")):
        assert "in the background" in reply
    assert [tab["url"] for tab in browser.tabs()] == before


def test_a_large_batch_returns_in_place_and_asleep_after_the_daemon_is_killed(daemon, browser, site):
    def layout():
        groups = {
            group["id"]: (group["title"], group["color"]) for group in browser.api("tabGroups.query", {})
        }
        return [
            (tab["url"], tab["pinned"], groups.get(tab["groupId"]), tab.get("cookieStoreId"))
            for tab in browser.tabs()
        ]

    old = [tab["id"] for tab in browser.tabs() if "/old/" in tab["url"]]
    browser.api("tabGroups.update", browser.api("tabs.group", {"tabIds": old[3:6]}), {"title": "Gone"})
    browser.api("tabs.group", {"tabIds": old[BATCH - 4 : BATCH + 2]})
    staying = browser.open(site.url("/staying"), index=browser.api("tabs.get", old[10])["index"])
    browser.api("tabs.group", {"tabIds": [staying["id"]]})
    container = {"cookieStoreId": "firefox-container-2"} if browser.name == "firefox" else {}
    browser.open(site.url("/old/pinned"), pinned=True, **container)
    before = layout()
    browser.open(site.url("/one-more"))

    batch = []
    while len(batch) < BATCH:
        page = {"offset": len(batch), "limit": BATCH - len(batch)}
        batch += ids(daemon.call("tabs_list", query="/old/", sort="window", **page))
    result = daemon.call("tabs_close", tabIds=batch, force=True)
    # On a busy machine, the browser answers nothing while it takes the closed tabs apart.
    eventually(lambda: len(browser.tabs()) == len(before) - BATCH + 1)
    daemon.call("tabs_close", tabIds=[id_of(daemon, site.url("/one-more"))])
    eventually(lambda: len(browser.tabs()) == len(before) - BATCH)
    # Closing a tab in an earlier test can have woken its neighbour, which is not in this batch.
    stayed = {tab["url"] for tab in browser.tabs()}
    daemon.restart(signal.SIGKILL)
    site.visits.clear()

    assert f"restored: {BATCH} of {BATCH}" in undo(daemon, result)
    assert layout() == before
    assert [is_asleep(tab) for tab in browser.tabs() if tab["url"] not in stayed] == [True] * BATCH
    if browser.name == "firefox":  # Chromium cannot make a tab without loading it.
        assert site.visits == []


def test_a_restart_of_the_browser_makes_ids_stale_but_keeps_the_undo(daemon, browser, site):
    url = site.url("/closed-before-the-restart")
    browser.open(url)
    result = daemon.call("tabs_close", tabIds=[id_of(daemon, url)])
    old_id = id_of(daemon, site.url("/old/1", "site1"))
    browser.restart()
    assert "stale" in daemon.refusal("tabs_close", tabIds=[old_id])
    assert id_of(daemon, site.url("/old/1", "site1")) != old_id
    assert daemon.actor("tabs")["browsers"] == [browser.name]
    assert "restored: 1 of 1" in undo(daemon, result)
    assert browser.tab(url)["windowId"] == browser.tab(site.url("/old/1", "site1"))["windowId"]


def test_marks_outlast_a_new_fragment_and_a_restart_but_reach_no_fresh_copy(daemon, browser, site, home):
    kept, judged, replaced = (site.url(f"/{name}", "marked") for name in ("kept", "judged", "replaced"))
    tabs = {url: browser.open(url)["id"] for url in (kept, judged, replaced)}
    with View(home) as view:
        view.ask("mark_tabs", ids=[id_of(daemon, kept)], verdict="keep")
    daemon.call(
        "annotate", tabIds=[id_of(daemon, judged), id_of(daemon, replaced)], verdict="safe", reason="Old."
    )
    browser.api("tabs.update", tabs[kept], {"url": f"{kept}#part"})
    browser.loaded(tabs[kept], f"{kept}#part")
    assert "keep(user)" in daemon.call("tabs_list", query=kept)
    browser.api("tabs.remove", tabs[replaced])
    browser.restart()
    browser.open(replaced)
    assert "keep(user)" in daemon.call("tabs_list", query=kept)
    assert "safe" in daemon.call("tabs_list", query=judged)
    assert "safe" not in daemon.call("tabs_list", query=replaced)


def test_groups_and_windows_that_look_alike_come_back_apart_after_a_restart(daemon, browser, site):
    def url(name):
        return site.url(f"/{name}", "alike")

    def windows():
        collapsed = {group["id"]: group["collapsed"] for group in browser.api("tabGroups.query", {})}
        found, first_members = {}, {}
        for tab in browser.tabs():
            if "alike" in tab["url"]:
                first = tab["groupId"] in collapsed and first_members.setdefault(tab["groupId"], tab["url"])
                found.setdefault(tab["windowId"], []).append(
                    (tab["url"], first, collapsed.get(tab["groupId"]))
                )
        return sorted(found.values())

    tabs = {}
    for names in ("ab", "cdefghi"):
        window = browser.api("windows.create", {"url": url("mail")})
        browser.api(
            "tabs.update", browser.loaded(window["tabs"][0]["id"], url("mail"))["id"], {"pinned": True}
        )
        tabs |= {name: browser.open(url(name), windowId=window["id"])["id"] for name in names}
    for names, collapsed in (("cd", False), ("ef", True), ("ghi", False)):
        members = {"tabIds": [tabs[name] for name in names], "createProperties": {"windowId": window["id"]}}
        browser.api(
            "tabGroups.update", browser.api("tabs.group", members), {"color": "red", "collapsed": collapsed}
        )
    before = windows()
    closes = [
        daemon.call("tabs_close", tabIds=[id_of(daemon, url(name)) for name in names])
        for names in ("cefg", "di")
    ]
    browser.restart()
    eventually(lambda: sum(map(len, windows())) == 5)
    for result in closes:
        undo(daemon, result)
    assert windows() == before
    for name in "ac":
        browser.api("windows.remove", browser.tab(url(name))["windowId"])


def test_killing_the_daemon_in_the_middle_of_an_undo_doubles_no_tab(daemon, browser):
    before = [tab["url"] for tab in browser.tabs()]
    result = daemon.call(
        "tabs_close", tabIds=ids(daemon.call("tabs_list", query="/old/", sort="window", limit=12))
    )
    closed = len(browser.tabs())
    with ThreadPoolExecutor() as background:
        background.submit(daemon.outcome, "undo_close", batchId=batch_of(result))
        eventually(lambda: len(browser.tabs()) > closed)
        daemon.restart(signal.SIGKILL)
    undo(daemon, result)
    assert [tab["url"] for tab in browser.tabs()] == before


# Last, because nothing dismisses the dialog that it leaves.
def test_a_page_that_objects_is_reported_as_still_open_and_holds_up_no_other(daemon, browser, site):
    urls = [site.url("/draft", "editor"), site.url("/willing")]
    for url in urls:
        browser.open(url)
    browser.touch(urls[0])
    draft, willing = (id_of(daemon, url) for url in urls)
    result = daemon.call("tabs_close", tabIds=[draft, willing])
    assert f"closed: 1, not closed: 1\n{draft}: still open" in result
    assert "restored: 1 of 1" in undo(daemon, result)
    assert [sum(tab["url"] == url for tab in browser.tabs()) for url in urls] == [1, 1]
