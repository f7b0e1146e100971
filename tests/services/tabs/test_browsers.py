import anyio
import pytest
from trio.testing import MockClock

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import MarkTabs, TabsChanged
from tests.support.backlog import ids, rows
from tests.support.fake_browser import FakeBrowser, hub_with

pytestmark = pytest.mark.anyio

CLOCK = MockClock()


@pytest.fixture(params=["asyncio", "trio"])
def anyio_backend(request):
    return request.param


async def test_two_profiles_that_each_have_a_tab_7_get_different_ids(home):
    work, private = FakeBrowser("https://work.test/"), FakeBrowser("https://home.test/", profile="second")
    assert work.tabs[0]["key"] == private.tabs[0]["key"] == 7
    async with hub_with(home, work, private) as hub:
        id_of = {url: tab_id for tab_id, url in rows(await hub.call("tabs_list"))}
        await hub.call("tabs_close", tabIds=[id_of["https://home.test"]], force=True)
    assert (work.urls, private.urls) == (["https://work.test/"], [])


async def test_ids_outlast_a_restart_of_the_daemon_but_not_of_the_browser(home):
    browser = FakeBrowser("https://a.test/", "https://b.test/", "https://c.test/")
    async with hub_with(home, browser) as hub:
        listing = await hub.call("tabs_list")
    async with hub_with(home, browser) as hub:
        assert await hub.call("tabs_list") == listing
    browser.restart()
    async with hub_with(home, browser) as hub:
        assert ids(await hub.call("tabs_list")) == [4, 5, 6]
        assert "1,2: stale: chromium has restarted" in await hub.refusal("tabs_close", tabIds=[1, 2])
    assert "close" not in browser.asked


async def test_an_id_stays_stale_after_its_tab_moves_on_even_if_another_agent_lists_again(home):
    browser = FakeBrowser("https://a.test/", "https://b.test/")
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        browser.tabs[0]["url"] = "https://a.test/unsaved-draft"
        await hub.call("tabs_list")
        assert "moved to another page, and is now tab 3" in await hub.refusal("tabs_close", tabIds=[1])
        assert "no such tab" in await hub.refusal("tabs_close", tabIds=[0, -1, 10**25])
        assert "from 1 to 20,000" in await hub.refusal("tabs_close", tabIds=[])
    assert "close" not in browser.asked


def crash(seconds):
    raise RuntimeError("tabs cannot be queried")


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (lambda seconds: None, "firefox did not answer within 1 s"),
        (crash, "firefox: tabs cannot be queried"),
        (lambda seconds: {"tabs": [{"id": 1}]}, "firefox sent a listing that cannot be read"),
    ],
)
async def test_a_failing_browser_is_named_beside_the_results_of_the_others(home, fault, named):
    broken = FakeBrowser(product="Firefox", profile="second")
    broken.list = fault
    async with hub_with(home, FakeBrowser("https://a.test/"), broken, answer=1) as hub:
        listing = await hub.call("tabs_list")
        assert ids(listing) == [1]
        assert f"Failed, so not counted: {named}" in listing


async def test_a_browser_that_hangs_holds_up_no_call_for_another(home):
    hung = FakeBrowser(product="Firefox", profile="second")
    hung.list = lambda seconds: None
    async with (
        hub_with(home, FakeBrowser("https://a.test/"), hung) as hub,
        anyio.create_task_group() as tasks,
    ):
        tasks.start_soon(hub.call, "tabs_list")
        assert ids(await hub.call("tabs_list", browser="chromium")) == [1]
        assert "Text." in await hub.call("tab_read", tabId=1)
        hung.hang_up()


@pytest.mark.parametrize("anyio_backend", [("trio", {"clock": CLOCK})])
async def test_a_call_waits_for_a_browser_that_connects_12_seconds_late_but_not_for_20(home):
    # Reading the file takes a thread, during which the clock would jump too early.
    async with hub_with(home, reads_settings=False) as hub, anyio.create_task_group() as tasks:

        async def connect_after(seconds, *browsers):
            await anyio.wait_all_tasks_blocked()
            CLOCK.jump(seconds)
            await anyio.wait_all_tasks_blocked()
            for browser in browsers:
                await hub.connect(browser)

        tasks.start_soon(connect_after, 20)
        assert "No browser is connected" in await hub.refusal("tabs_list")
        tasks.start_soon(connect_after, 12, FakeBrowser("https://a.test/"))
        assert ids(await hub.call("tabs_list")) == [1]


async def test_the_wait_is_bounded_and_a_failed_diagnosis_does_not_replace_the_error(home):
    # There is no web actor here, so asking it about the port fails.
    async with hub_with(home, first_browser=0.01, late_browsers=0.01) as hub:
        assert (await hub.refusal("tabs_list")).startswith("No browser is connected. None has ever paired")
        disconnect = await hub.connect(FakeBrowser())
        await disconnect()
        assert "No browser is connected. chromium was last seen" in await hub.refusal("tabs_list")


async def test_a_listing_names_a_known_browser_that_is_not_connected(home):
    chromium = FakeBrowser("https://a.test/")
    async with hub_with(home, chromium, FakeBrowser(product="Firefox", profile="second")):
        pass
    async with hub_with(home, chromium) as hub:
        assert "Not connected, so not counted: firefox." in await hub.call("tabs_list")


async def test_an_older_extension_still_does_what_it_can(home):
    async with hub_with(home, FakeBrowser("https://a.test/", methods=("list",))) as hub:
        assert ids(await hub.call("tabs_list")) == [1]
        assert "too old to group" in await hub.call("tabs_group", tabIds=[1], title="Later")


async def test_an_agent_cannot_overwrite_or_close_what_the_user_keeps(home):
    browser = FakeBrowser("https://a.test/", "https://b.test/", "https://c.test/")
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        with hub.mesh.subscribe(TabsChanged, capacity=9) as changes:
            await hub.mesh.ask(MarkTabs((1,), "keep", "", "user"))
            assert changes.receive_nowait() == TabsChanged()
        reply = await hub.call("annotate", tabIds=[1, 2], verdict="safe", reason="old\nnews")
        assert reply == "Marked 1 tab safe.\n1: the user's own mark stands"
        with pytest.raises(Refusal, match="user's own mark"):
            await hub.mesh.ask(MarkTabs((1,), None, "", "agent"))
    async with hub_with(home, browser) as hub:
        assert (await hub.call("tabs_list")).splitlines()[2:4] == [
            "1  unknown  keep(user)  Title  https://a.test",
            "2  unknown  safe  Title  https://b.test  # old news",
        ]
        assert "1: spared: the user marked it keep" in await hub.call("tabs_close", tabIds=[1], force=True)


async def test_marks_outlast_a_browser_restart_but_safe_never_reaches_the_last_copy(home):
    browser = FakeBrowser("https://a.test/", "https://copy.test/", "https://copy.test/")
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        await hub.mesh.ask(MarkTabs((1, 3), "safe", "", "agent"))
    browser.tabs.pop()
    browser.restart()
    async with hub_with(home, browser) as hub:
        assert (await hub.call("tabs_list")).splitlines()[2:] == [
            "4  unknown  safe  Title  https://a.test",
            "5  unknown  Title  https://copy.test",
        ]


async def test_tabs_load_a_few_at_a_time_and_each_gets_a_status(home):
    browser = FakeBrowser("https://awake.test/")
    for number in range(6):
        browser.open(f"https://a.test/{number}", discarded=True)
    async with hub_with(home, browser, work=0.5, answer=1) as hub:
        await hub.call("tabs_list")
        browser.load = lambda key, seconds: None
        assert (await hub.call("tabs_load", tabIds=[1, 2, 3, 4, 5, 6, 7, 99])).splitlines() == [
            "2,3,4,5: failed: chromium did not answer within 1 s",
            "6,7: not started in time; call again",
            "1: already awake",
            "99: no such tab; ids come from tabs_list",
        ]


async def test_a_tab_that_redirects_as_it_wakes_is_given_its_new_id(home):
    browser = FakeBrowser()
    tab = browser.open("https://a.test/", discarded=True)
    browser.load = lambda key, seconds: tab.update(url="https://a.test/login") or {"status": "loaded"}
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert await hub.call("tabs_load", tabIds=[1]) == "1: loaded; it redirected, and is now tab 2"
