"""No reply or note holds a secret of an address, and no agent reaches a hidden site."""

import re
from urllib.parse import quote

import pytest

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import CloseTabs, GetTabSnapshot, HideSite
from tests.support.backlog import ids, rows
from tests.support.credentials import made_up_credentials, made_up_private_key
from tests.support.fake_browser import FakeBrowser, hub_with

pytestmark = pytest.mark.anyio

SECRET = "s3cr3t_v4lue"
URL = f"https://a.test/page?token={SECRET}"
BANK = "https://my.bank.example/account"


@pytest.fixture
def configure(home, tmp_path):
    (tmp_path / "vault").mkdir()

    def write(hide='["bank.example"]'):
        home.config.mkdir(exist_ok=True)
        home.config_file.write_text(f'[tabs]\nvault = "{tmp_path / "vault"}"\nhide = {hide}\n')

    write()
    return write


def fail(message):
    def method(**_):
        raise RuntimeError(message)

    return method


async def test_no_reply_or_note_holds_a_secret_and_undo_brings_back_the_real_address(
    home, configure, tmp_path
):
    browser = FakeBrowser("https://stays.test/")
    browser.groups = [{"id": 1, "title": f"a.test?token={SECRET}", "color": "red"}]
    browser.open(URL, title=URL.removeprefix("https://"), group=1)
    browser.open(URL, title=f"Welcome, {SECRET}")
    browser.html = f'<p>Text, <a href="{URL}#top">a link</a> and <img src="https://cdn.test/i?sig=kept"></p>'
    async with hub_with(home, browser) as hub:
        replies = [await hub.call("tabs_list", groupBy=by) for by in (None, "domain", "duplicate")]
        for tab in (2, 3):
            replies += [
                await hub.call("tab_read", tabId=tab),
                await hub.call("tab_clip", tabId=tab, again=True),
            ]
        browser.read = fail(f'Cannot access contents of url "{URL}".')
        replies.append(await hub.refusal("tab_read", tabId=2))
        browser.read = lambda **_: {"url": "https://elsewhere.test/"}
        replies.append(await hub.refusal("tab_read", tabId=2))
        replies.append(await hub.call("tabs_close", tabIds=[2, 3]))
        browser.restore = lambda window, tabs, seconds: {
            "window": 1,
            "errors": [f"Illegal URL: {URL}"] * 2,
            "groups": [None] * 2,
        }
        replies.append(await hub.call("undo_close"))
        del browser.restore
        replies.append(await hub.call("undo_close"))
    notes = [f"{note.name} {note.read_text()}" for note in (tmp_path / "vault").rglob("*.md")]
    assert [text for text in replies + notes if "s3cr" in text] == []
    assert sum("source: https://a.test/page?token=REDACTED" in note for note in notes) == 2
    assert all("sig=kept" in note for note in notes)
    assert browser.urls.count(URL) == 2


async def test_a_query_answers_the_same_whether_its_guess_at_a_secret_is_right_or_wrong(home):
    browser = FakeBrowser()
    browser.open(URL, title=URL)
    browser.open(f"https://me:{SECRET}@b.test/?next={quote(URL, safe='')}", title=SECRET)
    async with hub_with(home, browser) as hub:
        for guess in ("s3", "token=s", SECRET, URL, "me:s"):
            assert ids(await hub.call("tabs_list", query=guess)) == []
        assert ids(await hub.call("tabs_list", query="a.test/page?token=REDACTED")) == [1, 2]


async def test_a_hidden_site_is_only_a_count_however_its_address_is_wrapped(home, configure):
    hidden = [
        *(BANK, BANK, "HTTP://me:x@BANK.example.:8080/", f"view-source:{BANK}", f"blob:{BANK}"),
        f"chrome-extension://id/suspended.html#ttl=Balance&uri={BANK}",
        f"about:reader?url={quote(BANK, safe='')}",
        f"https://archive.test/2020/{BANK}",
        "https://archive.test/2020/bank.example/bills",
        "https://shop.test/paid?from=my.bank.example&page=2",
        f"https://login.test/?next={quote('/go?to=' + quote(BANK, safe=''), safe='')}",
    ]
    shown = ["https://notbank.example", "https://bank.example.other.test", "https://a.test/bank.example"]
    async with hub_with(home, FakeBrowser(*shown, *hidden)) as hub:
        assert [url for _, url in rows(await hub.call("tabs_list"))] == shown
        for arguments in ({"groupBy": "domain"}, {"groupBy": "duplicate"}, {"query": "account"}):
            listing = await hub.call("tabs_list", **arguments)
            assert f"{len(hidden)} tabs on sites that the user hides" in listing
            assert "my.bank" not in listing
        assert listing == await hub.call("tabs_list", query="anything else")


async def test_a_tab_that_has_its_address_only_as_its_title_is_hidden_too(home, configure):
    browser = FakeBrowser()
    browser.open("", title="my.bank.example/account", status="loading")
    async with hub_with(home, browser) as hub:
        assert "bank" not in await hub.call("tabs_list")


async def test_no_group_opened_page_or_redirect_gives_a_hidden_site_away(home, configure):
    browser = FakeBrowser()
    names = ["First National", "Bank stuff", "Recipes"]
    browser.groups = [{"id": number, "title": name, "color": "red"} for number, name in enumerate(names)]
    browser.open(BANK, group=0)
    for number in range(3):
        browser.open(f"https://a.test/{number}", group=number)
    browser.open("about:blank", title="First National statement")
    browser.open("data:text/html,First National statement", title="First National")
    browser.open("https://short.test/a", title=f"Redirecting to {BANK}")
    async with hub_with(home, browser) as hub:
        listing = await hub.call("tabs_list")
        assert not re.search("National|[Bb]ank", listing)
        assert re.findall(r"group:(\w+)", listing) == ["red", "red", "Recipes"]
        assert ids(await hub.call("tabs_list", query="national")) == []
        assert "may have opened it" in await hub.refusal("tab_read", tabId=5)
    assert "read" not in browser.asked


async def test_elbowrooms_own_page_cannot_be_read_or_clipped_on_any_address(home, configure, tmp_path):
    browser = FakeBrowser("http://tunnel.test:9000/")
    browser.html = f'<div id="elbowroom-page"><p>Closed: {BANK}</p></div>'
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        for tool in ("tab_read", "tab_clip"):
            assert "own page" in await hub.refusal(tool, tabId=1)
    assert not any((tmp_path / "vault").iterdir())


async def test_a_credential_in_a_pages_text_is_masked_even_where_a_reply_is_cut(home):
    browser = FakeBrowser("https://a.test/")
    secrets = made_up_credentials()
    browser.html = f"<p>{'漢,'.join(secrets * 9)}</p><pre>{made_up_private_key()}</pre>"
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        replies = [
            await hub.call("tab_read", tabId=1, offset=at, token_budget=300) for at in range(0, 1300, 50)
        ]
    assert "```\nREDACTED\n```" in replies[-1]
    assert not [secret for secret in secrets if secret[-10:] in "".join(replies)]


@pytest.mark.parametrize("broken", ['["a.test", "my bank"]', '["a.test"'])
async def test_hidden_sites_stay_hidden_while_the_file_is_broken(home, configure, broken):
    async with hub_with(home, FakeBrowser(BANK, "https://a.test/")) as hub:
        configure(broken)
        listing = await hub.call("tabs_list")
        assert (ids(listing), "config.toml" in listing, "bank" in listing) == ([2], True, False)


async def test_no_tool_acts_on_a_hidden_tab_but_the_user_can(home, configure):
    browser = FakeBrowser("https://a.test/", BANK)
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        for tool, arguments in {
            "tab_read": {"tabId": 2},
            "tab_clip": {"tabId": 2, "close": True},
            "tabs_load": {"tabIds": [2]},
            "tabs_close": {"tabIds": [2], "force": True},
            "tabs_group": {"tabIds": [2], "title": "Group"},
            "annotate": {"tabIds": [2], "verdict": "safe", "reason": "A guess."},
        }.items():
            assert await hub.refusal(tool, **arguments) == "2: on a site that the user hides from agents"
        assert set(browser.asked) == {"list"}
        seen = (await hub.mesh.ask(GetTabSnapshot(asker="user"))).tabs
        assert [tab.hidden_site for tab in seen] == [None, "bank.example"]
        assert (await hub.mesh.ask(CloseTabs((2,), "user"))).closed == 1


async def test_hiding_a_site_ends_a_read_that_is_under_way(home):
    async with hub_with(home, FakeBrowser(BANK)) as hub:
        await hub.call("tabs_list")
        await hub.call("tab_read", tabId=1)
        await hub.mesh.ask(HideSite("bank.example", hidden=True))
        assert "hides" in await hub.refusal("tab_read", tabId=1, offset=1)


@pytest.mark.parametrize(
    "entry", [" BÜcher.example ", "*.bücher.example", "https://www.xn--bcher-kva.example:8443/login?a=1"]
)
async def test_a_site_can_be_written_as_users_write_it(home, configure, entry):
    configure(f'["{entry}"]')
    async with hub_with(home, FakeBrowser("https://shop.xn--bcher-kva.example/")) as hub:
        assert ids(await hub.call("tabs_list")) == []


@pytest.mark.parametrize("setting", ['["a.test", "my bank"]', '["bank.example"'])
async def test_a_faulty_setting_shows_no_tab_and_names_no_site(home, configure, setting):
    configure(setting)
    async with hub_with(home, FakeBrowser(BANK)) as hub:
        refusal = await hub.refusal("tabs_list")
        assert "config.toml" in refusal
        assert "my bank" not in refusal


async def test_changing_the_setting_keeps_the_rest_of_the_file_and_a_link_to_it(home, tmp_path):
    before = '# Mine.\nexclude = ["~/x"]\n\n[tabs]\nhide = ["WWW.A.test"]  # Private.\n\n[http]\nport = 9\n'
    (tmp_path / "dotfile").write_text(before)
    home.config.mkdir(exist_ok=True)
    home.config_file.symlink_to(tmp_path / "dotfile")
    async with hub_with(home) as hub:
        for site, hidden in [("https://b.test/login", True), ("b.test", True), ("a.test", False)]:
            await hub.mesh.ask(HideSite(site, hidden))
        with pytest.raises(Refusal, match="is not a site"):
            await hub.mesh.ask(HideSite("my bank", hidden=True))
    assert (tmp_path / "dotfile").read_text() == before.replace("WWW.A.test", "b.test")
