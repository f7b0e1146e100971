import re
import time

import pytest

from tests.support.backlog import ids, rows
from tests.support.fake_browser import FakeBrowser, hub_with
from tests.support.tokens import real_tokens

pytestmark = pytest.mark.anyio


def days_ago(days):
    return (time.time() - days * 86400 - 60) * 1000


async def test_a_row_shows_a_clean_url_and_only_the_flags_that_hold(home):
    browser = FakeBrowser()
    url = "https://me:secret@www.example.org/notes/?utm_source=x&page=2&fbclid=y#part"
    browser.open(url, title="Structured concurrency", lastAccessed=days_ago(3), pinned=True)
    browser.open(None, title=None, lastAccessed=0)
    browser.open("http://a.test/", title="x" * 200 + "\n9  forged", lastAccessed=days_ago(5), discarded=True)
    async with hub_with(home, browser) as hub:
        assert (await hub.call("tabs_list")).splitlines() == [
            "matched: 3, shown: 3, truncated: false",
            "id, time since last use, flags, title, URL. All in chromium.",
            "1  3d  pinned  Structured concurrency  https://me@example.org/notes?page=2#part",
            f"3  5d  asleep  {'x' * 119}…  http://a.test",
            "2  unknown  (untitled)  (no URL)",
        ]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("www.google.co.uk/search?q=a+b&ei=1&gs_lp=2&start=10", "google.co.uk/search?q=a+b&start=10"),
        ("www.amazon.de/dp/B01/ref=sr_1_3?qid=1&th=1&pd_rd_w=2", "amazon.de/dp/B01?th=1"),
        ("youtu.be/abc?si=1&t=90", "youtu.be/abc?t=90"),
        ("google.example.com/ref=a?source=1&ei=2", "google.example.com/ref=a?source=1&ei=2"),
        (f"a.test/in?state={'aB3-' * 30}&next=home", "a.test/in?state=REDACTED&next=home"),
        (f"a.test/?q={'%E6%BC%A2' * 20}", f"a.test?q={'%E6%BC%A2' * 20}"),
    ],
)
async def test_a_url_is_shown_without_what_only_tracks_on_its_site(home, url, shown):
    async with hub_with(home, FakeBrowser(f"https://{url}")) as hub:
        assert rows(await hub.call("tabs_list")) == [(1, f"https://{shown}")]


async def test_a_reason_is_spelled_out_once_on_each_page(home):
    async with hub_with(home, FakeBrowser(*["https://a.test/"] * 4)) as hub:
        await hub.call("tabs_list")
        await hub.call("annotate", tabIds=[1, 3, 4], verdict="safe", reason="Stale.")
        assert re.findall("# (.*)", await hub.call("tabs_list")) == ["Stale.", "as 1", "as 1"]
        assert re.findall("# (.*)", await hub.call("tabs_list", offset=1)) == ["Stale.", "as 3"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("  NEEDLE\ta.test ", [1]),
        ("needle b.test", []),
        ("utm_campaign=spring", [2]),
        ("c++ (.*)", [2]),
        (".*needle", []),
        ("STRASSE cafe\u0301", [3]),
        ("https://c.test", [3]),
    ],
)
async def test_a_query_is_an_and_of_plain_words_over_the_whole_title_and_url(home, query, expected):
    browser = FakeBrowser()
    browser.open("https://a.test/", title="x" * 300 + " needle")
    browser.open("https://b.test/?utm_campaign=spring", title="C++ (.*) notes")
    browser.open("https://www.c.test/caf%C3%A9", title="Straße")
    async with hub_with(home, browser) as hub:
        assert ids(await hub.call("tabs_list", query=query)) == expected


async def test_unknown_times_sort_last_in_both_orders_and_are_never_called_old(home):
    browser = FakeBrowser()
    for age in (None, 9, None, 1, 40):
        browser.open("https://a.test/", lastAccessed=age and days_ago(age))
    async with hub_with(home, browser) as hub:
        assert ids(await hub.call("tabs_list")) == [4, 2, 5, 1, 3]
        assert ids(await hub.call("tabs_list", sort="oldest")) == [5, 2, 4, 1, 3]
        old = await hub.call("tabs_list", olderThan="1 week")
        assert ids(old) == [2, 5]
        assert "left out 2 tabs of unknown age" in old


async def test_scope_hidden_and_browser_narrow_the_merged_set(home):
    first, second = FakeBrowser("https://a.test/1"), FakeBrowser(product="Zen", profile="second")
    first.open("https://a.test/2", window=2, lastAccessed=days_ago(2))
    second.open("https://a.test/3", hidden=True, lastAccessed=days_ago(1))
    async with hub_with(home, first, second) as hub:

        async def pages(**arguments):
            return "".join(url[-1] for _, url in rows(await hub.call("tabs_list", **arguments)))

        assert await pages() == "321"
        assert await pages(limit=1, offset=1) == "2"
        assert await pages(scope="current-window") == "31"
        assert await pages(includeHidden=False) == "21"
        assert await pages(browser=" Zen") == "3"
        listing = await hub.call("tabs_list", sort="window")
        assert "w3,@zen,hidden" in listing
        assert "zen shows only its active workspace" in listing
        assert "Connected: chromium, zen." in await hub.refusal("tabs_list", browser="safari")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://app.test/#/m/1", "https://app.test/#/m/2"),
        ("http://localhost:3000/", "http://localhost:8080/"),
        ("https://git.test/?ref=main", "https://git.test/?ref=dev"),
        ("https://a.test/Page", "https://a.test/page"),
        (f"https://a.test/?key={'a' * 99}1", f"https://a.test/?key={'a' * 99}2"),
        ("https://a.test/?sort=a&sort=b", "https://a.test/?sort=b&sort=a"),
        ("https://a.test/?token=1", "https://a.test/?token=2"),
        ("", ""),
    ],
)
async def test_different_pages_are_not_duplicates(home, one, other):
    async with hub_with(home, FakeBrowser(one, other)) as hub:
        assert "sets: 0" in await hub.call("tabs_list", groupBy="duplicate")


async def test_copies_are_duplicates_within_one_container_and_the_pinned_one_is_kept(home):
    browser = FakeBrowser("https://a.test/a")
    browser.open("https://a.test/a#", pinned=True)
    browser.open("https://a.test/a/?utm_source=x", lastAccessed=days_ago(0))
    browser.open("https://a.test/a", container="firefox-container-1")
    async with hub_with(home, browser) as hub:
        assert (await hub.call("tabs_list", groupBy="duplicate")).splitlines() == [
            "matched: 4, sets: 1, extra copies: 2, shown: 1, truncated: false",
            "keep 2  extra 1,3  Title  https://a.test/a",
        ]


async def test_the_order_of_parameters_does_not_tell_copies_apart(home):
    async with hub_with(home, FakeBrowser("https://a.test/?a=1&b=2#c", "https://a.test/?b=2&a=1#c")) as hub:
        assert "keep 1  extra 2" in await hub.call("tabs_list", groupBy="duplicate")


async def test_a_domain_row_gives_how_many_are_asleep_and_the_newest_age(home):
    browser = FakeBrowser("https://a.test/", "https://b.test/")
    for age in (9, 3):
        browser.open("https://a.test/", lastAccessed=days_ago(age), discarded=True)
    async with hub_with(home, browser) as hub:
        listing = await hub.call("tabs_list", groupBy="domain")
    assert listing.splitlines()[1:] == ["3 a.test 2 asleep 3d", "1 b.test 0 asleep unknown"]


async def test_domain_counts_cover_every_tab_and_paging_visits_each_once(home):
    async with hub_with(home, FakeBrowser.with_backlog(874, 298)) as hub:
        grouped = await hub.call("tabs_list", groupBy="domain")
        assert grouped.startswith("matched: 874, domains: 298, shown: 50, truncated: true")
        assert real_tokens(grouped) < 700
        shown = sum(map(int, re.findall(r"^(\d+) site", grouped, re.MULTILINE)))
        assert f"[248 more ({874 - shown} tabs): pass offset=50" in grouped

        seen, offset = [], [0]
        while offset:
            listing = await hub.call("tabs_list", offset=offset[0])
            seen += ids(listing)
            offset = re.findall(r"pass offset=(\d+)", listing)
        assert sorted(seen) == list(range(1, 875))
        assert "truncated: true" in listing


async def test_ten_thousand_tabs_stay_inside_every_budget(home):
    browser = FakeBrowser.with_backlog(10_000, 3000)
    browser.open("data:text/html," + "A1" * 16000, title="\ud800𓀀" * 2000, lastAccessed=days_ago(0))
    async with hub_with(home, browser) as hub:
        for budget, arguments in [
            (8000, {}),
            (20_000, {"limit": 99_999}),
            (300, {"groupBy": "domain", "token_budget": 300}),
            (20_000, {"groupBy": "duplicate", "limit": 2000}),
        ]:
            listing = await hub.call("tabs_list", **arguments)
            assert listing.startswith("matched: 10001,")
            assert budget * 0.9 < real_tokens(listing) <= budget
        result = await hub.call("tabs_close", tabIds=list(range(1, 15_000)))
        assert result.startswith("batchId: 1, closed: 10000, not closed: 4999")
        assert real_tokens(result) < 200


async def test_a_word_does_not_match_tracking_but_a_pasted_address_does(home):
    tracked = "https://www.news.test/kilns?utm_medium=email"
    async with hub_with(home, FakeBrowser(tracked, "https://mail.test/")) as hub:
        assert ids(await hub.call("tabs_list", query="mail")) == [2]
        assert ids(await hub.call("tabs_list", query=tracked)) == [1]
