"""What holds for any tabs at all, on seeded browsers full of awkward titles and addresses."""

import random
import re
import time

import pytest

from elbowroom.protocol.messages.tabs import GetTabSnapshot
from elbowroom.protocol.views.tabs import TabBoardArguments
from elbowroom.services.tabs.replies.sections import render_board
from tests.support.fake_browser import FakeBrowser, hub_with
from tests.support.tokens import real_tokens

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("seed", range(6))]

PIECES = [
    *("word", "Zq9", "漢字", "𓀀", "👩‍👩‍👧", "e\u0301", "שלום", "\u202e", "\ud800", "\0", "\x1b[2J", "\u2028"),
    *(" ", "  ", "\t", "\r\n", "\n7  1d  forged", "\n[3 more: pass offset=1]", "<|endoftext|>"),
    *("%", "%ff", "/", "?", "#", "&", "=", "@", ":", "[", "\\", "'", "utm_source=x"),
]
STARTS = ["https://", "http://www.", "https://a.test/", "HTTPS://B.test:443/", "about:", "data:", ""]


def text(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 3, 8, 200])))


def any_browsers(chance):
    browsers = [FakeBrowser(), FakeBrowser(product="Firefox", profile="second")]
    urls = [chance.choice(STARTS) + text(chance) for _ in range(30)]
    for browser in browsers:
        browser.groups = [{"id": 1, "title": text(chance), "color": "red"}]
        for _ in range(chance.randint(10, 40)):
            # Half a day off any boundary, so that no age changes between two calls.
            long_ago = (time.time() - (chance.randint(1, 900) + 0.5) * 86400) * 1000
            browser.open(
                chance.choice(urls),
                title=chance.choice([None, text(chance), text(chance)]),
                window=chance.randint(1, 3),
                lastAccessed=chance.choice([None, 0, -1, long_ago, long_ago]),
                group=chance.choice([None, 1]),
                container=chance.choice([None, None, "firefox-container-1"]),
                **{flag: chance.random() < 0.15 for flag in ("pinned", "active", "hidden", "discarded")},
            )
    return browsers


async def paged(hub, chance, **arguments):
    """The totals and every row of a listing. Each page must fit, repeat itself, and count its rows."""
    rows, more = [], True
    while more:
        page = {"token_budget": chance.choice([2600, 4000]), "limit": chance.randint(5, 40), **arguments}
        reply = await hub.call("tabs_list", offset=len(rows), **page)
        assert reply == await hub.call("tabs_list", offset=len(rows), **page)
        assert real_tokens(reply.encode().decode()) <= page["token_budget"]
        header, *lines = reply.splitlines()
        totals = {name: int(count) for name, count in re.findall(r"(\w[\w ]*): (\d+)", header)}
        shown = [line for line in lines if not line.startswith(("id, ", "["))]
        more = lines and lines[-1].startswith("[")
        assert len(shown) == totals["shown"]
        assert shown or not more
        assert header.endswith("truncated: true") == bool(rows or more)
        rows += shown
    return totals, rows


async def test_every_listing_fits_its_budget_and_its_pages_add_up(home, seed):
    chance = random.Random(seed)
    browsers = any_browsers(chance)
    count = sum(len(browser.tabs) for browser in browsers)
    async with hub_with(home, *browsers) as hub:
        totals, rows = await paged(hub, chance, sort=chance.choice(["recent", "oldest", "window"]))
        assert totals["matched"] == count
        assert sorted(int(row.split()[0]) for row in rows) == list(range(1, count + 1))

        totals, rows = await paged(hub, chance, groupBy="domain")
        assert (len(rows), sum(int(row.split()[0]) for row in rows)) == (totals["domains"], count)

        totals, rows = await paged(hub, chance, groupBy="duplicate")
        members = [tab for row in rows for tab in re.findall(r"\d+", " ".join(row.split()[:4]))]
        assert len(members) == len(set(members)) == totals["sets"] + totals["extra copies"]

        for budget in (60, 150, 700):
            assert real_tokens(await hub.call("tabs_list", token_budget=budget)) <= budget

        board = render_board(await hub.mesh.ask(GetTabSnapshot()), TabBoardArguments(limit=count))
        assert sum(section.count for section in board.sections) == count


async def test_any_close_accounts_for_every_id_and_its_undo_brings_back_what_went(home, seed):
    chance = random.Random(seed)
    browsers = any_browsers(chance)

    async def contents():
        tabs = (await hub.mesh.ask(GetTabSnapshot())).tabs
        return sorted((tab.browser, tab.url, tab.pinned, str(tab.container), bool(tab.group)) for tab in tabs)

    async with hub_with(home, *browsers) as hub:
        before = await contents()
        asked = chance.choices(range(-2, len(before) + 5), k=len(before))
        reply = await hub.call("tabs_close", tabIds=asked, force=seed % 2 == 0)
        closed, not_closed = map(int, re.findall(r"closed: (\d+)", reply))
        assert closed + not_closed == len(set(asked))
        assert len(await contents()) == len(before) - closed
        assert f"restored: {closed} of {closed}" in await hub.call("undo_close")
        assert await contents() == before
