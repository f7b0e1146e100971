import datetime
import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
import yaml

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import ClipTab, GetTabSnapshot, Page
from elbowroom.services.storage.files import load_config
from elbowroom.services.tabs.vault.clipping import folder_for
from elbowroom.services.tabs.vault.finding import find_vault
from elbowroom.services.tabs.vault.writing import write_clip
from tests.support.fake_browser import TEXT, FakeBrowser, hub_with

TODAY = datetime.date(2025, 1, 2)


def register(*vaults, under=".config", encoding="utf-8"):
    registry = Path.home() / under / "obsidian" / "obsidian.json"
    registry.parent.mkdir(parents=True, exist_ok=True)
    listed = {str(number): {"path": str(vault), "ts": 1} for number, vault in enumerate(vaults)}
    registry.write_text(json.dumps({"vaults": listed}, ensure_ascii=False), encoding=encoding)
    for vault in vaults:
        vault.mkdir(parents=True, exist_ok=True)
    return registry


def settings(home):
    return load_config(home).tabs


def configure(home, vault):
    home.config_file.write_text(f"[tabs]\nvault = {json.dumps(str(vault))}")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ('Rust: "why" #1 --- [a]', "Rust why 1 --- a.md"),
        ("../../.ssh/config", "ssh config.md"),
        ("no", "no.md"),
        ("CON", "_CON.md"),
        ("???", "a.test.md"),
        ("漢" * 200, "漢" * 60 + ".md"),
    ],
)
def test_any_title_gives_a_safe_name_and_correct_front_matter(tmp_path, title, name):
    note = write_clip(tmp_path, Page("https://me:secret@a.test/?q=1#x", title, "Body", author="@me"), TODAY)
    assert list(tmp_path.rglob("*")) == [tmp_path / "Clippings", note]
    assert note.name == name
    front_matter, body = note.read_text().removeprefix("---\n").split("\n---\n")
    assert body == "\nBody\n"
    assert yaml.safe_load(front_matter) == {
        "title": title,
        "source": "https://a.test/?q=1#x",
        "author": "@me",
        "created": TODAY,
        "tags": ["clippings"],
    }


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_clip_never_overwrites_a_note_or_writes_through_a_link(tmp_path, monkeypatch, hard_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    first = write_clip(tmp_path, Page("https://a.test/", "Note", "First"), TODAY)
    (first.parent / "Note 2.md").symlink_to(tmp_path / "elsewhere")
    second = write_clip(tmp_path, Page("https://a.test/", "Note", "Second"), TODAY)
    assert sorted(os.listdir(first.parent)) == ["Note 2.md", "Note 3.md", "Note.md"]
    assert (first.read_text()[-6:], second.read_text()[-7:]) == ("First\n", "Second\n")
    assert not (tmp_path / "elsewhere").exists()


def test_a_clippings_folder_that_leads_out_of_the_vault_is_refused(tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault" / "Clippings").symlink_to(tmp_path)
    with pytest.raises(Refusal, match="out of the vault"):
        write_clip(tmp_path / "vault", Page("https://a.test/", "Note", "Body"), TODAY)
    assert os.listdir(tmp_path) == ["vault"]


def test_a_vault_is_found_by_name_wherever_obsidian_keeps_its_registry(home, tmp_path):
    register(tmp_path / "Café", encoding="utf-8-sig")
    register(tmp_path / "Work", under="Library/Application Support")
    assert find_vault(settings(home), " CAFE\u0301 ") == tmp_path / "Café"
    configure(home, "work")
    assert find_vault(settings(home), None) == tmp_path / "Work"
    configure(home, "~/")
    assert find_vault(settings(home), None) == Path.home()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (None, "No vault is chosen.*Known vaults: Notes, Work"),
        ("  ", "not a name"),
        ("../Work", "not a name"),
        ("~", "not a name"),
        ("C:\\notes", "not a name"),
        ("Play", "no vault named.*Known vaults: Notes, Work"),
        ("Notes", "names both"),
    ],
)
def test_a_vault_that_cannot_be_told_is_refused_with_the_cause(home, tmp_path, name, cause):
    register(tmp_path / "Work", tmp_path / "a" / "Notes", tmp_path / "b" / "Notes")
    with pytest.raises(Refusal, match=cause):
        find_vault(settings(home), name)


@pytest.mark.parametrize("content", ["", "[]", '{"vaults": {"a": {"path": null}}}'])
def test_a_damaged_registry_is_named(home, content):
    register().write_text(content)
    with pytest.raises(Refusal, match=r"obsidian\.json"):
        find_vault(settings(home), "Work")


@pytest.mark.anyio
async def test_a_tab_closes_only_once_its_note_is_on_disk_and_an_override_does_not_stick(home, tmp_path):
    register(tmp_path / "Work")
    configure(home, tmp_path)
    (tmp_path / "Clippings").write_text("a file in the way")
    browser = FakeBrowser("https://a.test/", "https://b.test/")
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert await hub.call("tab_clip", tabId=1, vault="Work", close=True) == (
            f"Saved {tmp_path}/Work/Clippings/Title.md\nbatchId: 1, closed: 1, not closed: 0"
        )
        assert f"cannot be written in {tmp_path}/Clippings" in await hub.refusal(
            "tab_clip", tabId=2, close=True
        )
    assert browser.urls == ["https://b.test/"]


@pytest.mark.anyio
async def test_a_tab_whose_note_is_incomplete_stays_open_and_the_reply_and_the_note_say_why(home, tmp_path):
    configure(home, tmp_path)
    browser = FakeBrowser("https://a.test/", "https://b.test/")
    browser.read = lambda **_: {"url": "https://a.test/", "title": "Half", "html": "Half", "loading": True}
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        reply = await hub.call("tab_clip", tabId=1, close=True)
    assert reply.endswith("The note is incomplete: the page was still loading. The tab stays open.")
    assert "incomplete: the page was still loading" in (tmp_path / "Clippings/Half.md").read_text()
    assert len(browser.urls) == 2


@pytest.mark.parametrize(
    ("url", "folder"),
    [
        ("https://www.a.test:8080/x", "News/A"),
        ("https://blog.a.test/", "News/A"),
        ("https://docs.a.test/", "Manuals"),
        ("https://data.test/?from=https://a.test/", "Inbox"),
        ("file:///notes.html", "Inbox"),
    ],
)
def test_a_note_goes_into_the_folder_of_the_nearest_site(home, tmp_path, url, folder):
    home.config_file.write_text(
        '[tabs.folders]\na.test = "News/A/"\n"https://Docs.a.test/x" = " Manuals"\n"*" = "Inbox"'
    )
    note = write_clip(tmp_path, Page(url, "Note", "Body"), TODAY, folder_for(settings(home), url))
    assert note == tmp_path / folder / "Note.md"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('{"a.test" = "../out"}', "within the vault"),
        ('{"a.test" = "~/Notes"}', "within the vault"),
        ('{"two words" = "A"}', "not a site"),
        ('{"a.test" = "A", "www.a.test" = "B"}', "entry 2 gives its site a second folder"),
        ('"Notes"', "expected a table"),
    ],
)
def test_a_faulty_folder_setting_is_refused_with_the_cause(home, setting, cause):
    home.config_file.write_text(f"[tabs]\nfolders = {setting}")
    with pytest.raises(Refusal, match=cause) as refusal:
        folder_for(settings(home), "https://b.test/")
    assert "a.test" not in str(refusal.value)  # It may be a hidden site.


def test_the_daemon_starts_without_the_libraries_that_only_notes_need():
    script = "import sys, elbowroom.services.daemon.system\n"
    script += "print({'bs4', 'markdownify', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.anyio
async def test_the_user_can_clip_a_site_that_is_hidden_from_agents(home, tmp_path):
    home.config_file.write_text(f"[tabs]\nvault = {json.dumps(str(tmp_path))}\nhide = ['a.test']")
    async with hub_with(home, FakeBrowser("https://a.test/")) as hub:
        (tab,) = (await hub.mesh.ask(GetTabSnapshot(asker="user"))).tabs
        assert "hides from agents" in await hub.refusal("tab_clip", tabId=tab.id)
        clip = await hub.mesh.ask(ClipTab(tab.id, None, "user"))
    assert (await anyio.Path(clip.path).read_text()).endswith("Text.\n")


@pytest.mark.anyio
async def test_a_page_in_the_vault_is_flagged_and_not_saved_twice_wherever_its_note_moves(home, tmp_path):
    configure(home, tmp_path)
    browser = FakeBrowser("https://a.test/it's", "https://www.a.test/it's?utm_source=x", "https://b.test/")
    async with hub_with(home, browser) as hub:
        assert "clipped" not in await hub.call("tabs_list")
        await hub.call("tab_clip", tabId=1)
        assert re.findall(r"(?m)^(\d+) .*clipped", await hub.call("tabs_list")) == ["1", "2"]
        note = (tmp_path / "Clippings/Title.md").rename(tmp_path / "Moved.md")
        note.write_text(note.read_text().replace("river", "==river==") + "My own thoughts.")
        reply = await hub.call("tab_clip", tabId=2, close=True)
        assert reply == f"Already saved as {note}\nbatchId: 1, closed: 1, not closed: 0"

        browser.html += "<p>A day later the water went down again.</p>"
        assert "has text that the note lacks. The tab stays open" in await hub.call(
            "tab_clip", tabId=1, close=True
        )
        assert list(tmp_path.rglob("*.md")) == [note]
        assert "closed: 1" in await hub.call("tab_clip", tabId=1, close=True, again=True)
    assert "went down" in (tmp_path / "Clippings/Title.md").read_text()


@pytest.mark.anyio
async def test_neither_an_incomplete_note_nor_a_masked_address_stands_in_for_a_page(home, tmp_path):
    configure(home, tmp_path)
    browser = FakeBrowser("https://a.test/", "https://b.test/?token=one", "https://b.test/?token=two")
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        browser.html = "<p>Loading.</p>"
        replies = [await hub.call("tab_clip", tabId=1) for _ in range(2)]
        assert "clipped" not in await hub.call("tabs_list")
        for tab in (1, 2, 3):
            browser.html = f"<p>{TEXT} Page {tab}.</p>"
            replies.append(await hub.call("tab_clip", tabId=tab))
    assert [reply.split()[0] for reply in replies] == ["Saved", "Already", "Saved", "Saved", "Saved"]


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("capture", "cause"),
    [
        ({"title": "Just a moment...", "html": "<h1>a.test</h1>"}, "checking for robots"),
        ({"html": "<form><h1>Your session has ended</h1><button>OK</button></form>"}, "asks for a sign-in"),
        ({"html": f"<h1>Anmelden</h1><p>{TEXT}</p>", "asksForPassword": True}, "asks for a sign-in"),
        ({"html": f"<h1>Einen Augenblick</h1><p>{TEXT}</p>", "status": 403}, "error 403"),
        (
            {"html": f"<h1>少々お待ちください</h1><p>{TEXT}</p>", "checksForRobots": True},
            "checking for robots",
        ),
        (
            {"html": f"<h1>Sesión caducada</h1><p>{TEXT}</p><form><button>Entrar</button></form>"},
            "only a form",
        ),
    ],
)
async def test_a_page_that_stands_in_the_way_gives_no_note_and_stays_open(home, tmp_path, capture, cause):
    configure(home, tmp_path)
    browser = FakeBrowser("https://a.test/", "https://b.test/")
    browser.read = lambda **_: {"url": "https://a.test/", "hasFolded": True, **capture}
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert cause in await hub.refusal("tab_clip", tabId=1, close=True)
        assert cause in await hub.call("tab_read", tabId=1)
    assert (list(tmp_path.rglob("*.md")), len(browser.tabs)) == ([], 2)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (f"<h1>Einen Augenblick</h1><p>{TEXT}</p>", "too little text"),
        (f"{f'<p>Cookies: {TEXT}</p>' * 5}<button>Alle akzeptieren</button>", "consent to cookies"),
        (f"<article><p>{TEXT * 5}</p></article><p>Subscribe to keep reading.</p>", "subscription"),
        (
            f'<article><p>{TEXT * 5}</p></article><div class="paywall"><button>Abo</button></div>',
            "subscription",
        ),
    ],
)
async def test_a_page_that_may_not_be_the_whole_text_is_saved_but_stays_open(home, tmp_path, html, cause):
    configure(home, tmp_path)
    browser = FakeBrowser("https://a.test/", "https://b.test/")
    browser.html = html
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        reply = await hub.call("tab_clip", tabId=1, close=True)
    assert (cause in reply, reply.endswith("The tab stays open.")) == (True, True)


@pytest.mark.anyio
async def test_an_extension_that_cannot_see_folded_text_closes_no_tab(home, tmp_path):
    configure(home, tmp_path)
    browser = FakeBrowser("https://a.test/", "https://b.test/")
    browser.read = lambda **_: {"url": "https://a.test/", "html": browser.html}
    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert "reload the extension. The tab stays open." in await hub.call("tab_clip", tabId=1, close=True)


@pytest.mark.anyio
async def test_clipping_wakes_a_tab_where_that_is_allowed_and_saves_no_other_page(home, tmp_path):
    configure(home, tmp_path)
    browser = FakeBrowser()
    tabs = [browser.open(f"https://a.test/{number}", status="unloaded") for number in range(2)]

    def redirect(key, seconds):
        tabs[1].update(url="https://a.test/login", status="complete")
        return {"status": "loaded"}

    async with hub_with(home, browser) as hub:
        await hub.call("tabs_list")
        assert (await hub.call("tab_clip", tabId=1)).startswith("Saved")
        browser.load = lambda **_: {"status": "forbidden"}
        assert "has not allowed it" in await hub.refusal("tab_clip", tabId=2)
        browser.load = redirect
        assert "moved to another page" in await hub.refusal("tab_clip", tabId=2)
    assert len(list(tmp_path.rglob("*.md"))) == 1
