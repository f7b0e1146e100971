"""A browser in memory that speaks the extension's protocol, for what real ones cannot do on cue."""

import itertools
import json
import threading
from collections import defaultdict
from contextlib import asynccontextmanager, contextmanager, suppress

import anyio
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from elbowroom.protocol import fields
from elbowroom.protocol.wire import Hello
from elbowroom.services.daemon.settings import SettingsFile
from elbowroom.services.serving.loopback import remembered_loopback
from elbowroom.services.tabs.browsers.connection import PROTOCOL, Admit, Browser, Timeouts
from elbowroom.services.tabs.browsers.pairing import pairing_token, prove
from elbowroom.services.tabs.hub import Hub
from elbowroom.services.tabs.tools import TAB_TOOLS
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.toolbox import Toolbox
from elbowroom.services.verdicts.tools import annotate
from tests.support.backlog import backlog
from tests.support.daemon import GIVE_UP
from tests.support.mesh import running

_METHODS = ("list", "read", "load", "unsuspend", "show", "close", "settle", "restore", "group")
TEXT = (
    "The river rose through the night, and by morning the lower town stood in a metre of water. " * 2
    + "Text."
)
_sessions = itertools.count()


class FakeBrowser:
    """A method may be replaced on the instance. One that returns None never answers."""

    def __init__(self, *urls, product="Chromium", profile="first", methods=_METHODS):
        self.product, self.profile, self.methods = product, profile, methods
        self.tabs, self.groups, self.asked = [], [], []
        self._new_ids = itertools.count(99)
        self.html = f"<article><p>{TEXT}</p></article>"
        self.restart()
        for url in urls:
            self.open(url)

    @classmethod
    def with_backlog(cls, count, domains):
        browser = cls()
        for url, title, last_active in backlog(count, domains):
            browser.open(url, title=title, lastAccessed=last_active * 1000, status="unloaded")
        return browser

    def restart(self):
        self.session = f"session {next(_sessions)}"
        self._keys = itertools.count(7)
        for tab in reversed(self.tabs):
            tab["key"] = next(self._keys)

    def open(self, url, index=None, **record):
        tab = {"key": next(self._keys), "window": 1, "url": url, "title": "Title", **record}
        places = [place for place, other in enumerate(self.tabs) if other["window"] == tab["window"]]
        end = places[-1] + 1 if places and index is not None else len(self.tabs)
        self.tabs.insert(end if index is None or index >= len(places) else places[index], tab)
        return tab

    @property
    def urls(self):
        return [tab["url"] for tab in self.tabs]

    @property
    def description(self):
        return Browser(self.product, self.profile, self.session, ("http://", "https://"), self.methods)

    def answer(self, request):
        self.asked.append(request["method"])
        try:
            result = getattr(self, request["method"])(**request["parameters"])
        except RuntimeError as error:
            return {"id": request["id"], "error": str(error)}
        return None if result is None else {"id": request["id"], "result": result}

    def list(self, seconds):
        indexes = defaultdict(itertools.count)
        tabs = [{**tab, "index": next(indexes[tab["window"]])} for tab in self.tabs]
        return {"tabs": tabs, "groups": self.groups, "currentWindow": 1}

    def read(self, key, **_):
        (tab,) = (tab for tab in self.tabs if tab["key"] == key)
        return {"url": tab["url"], "title": tab["title"], "html": self.html, "hasFolded": True}

    def load(self, key, seconds):
        (tab,) = (tab for tab in self.tabs if tab["key"] == key)
        tab.update(status="complete", discarded=False)
        return {"status": "loaded"}

    def show(self, key, seconds):
        for tab in self.tabs:
            tab["active"] = tab["key"] == key
        return {}

    def close(self, tabs, seconds):
        keys = {tab["key"] for tab in tabs}
        self.tabs = [tab for tab in self.tabs if tab["key"] not in keys]
        return {"closed": sorted(keys), "stale": []}

    def settle(self, seconds):
        return {"reopened": [tab["receipt"] for tab in self.tabs if "receipt" in tab], "step": 10}

    def restore(self, window, tabs, seconds):
        window = next(self._new_ids) if window is None else window
        made, groups = defaultdict(self._new_ids.__next__), []
        for tab in tabs:
            group = tab["group"] and (
                made[tab["group"]["id"]] if tab["group"]["gone"] else tab["group"]["id"]
            )
            if group and all(other["id"] != group for other in self.groups):
                self.groups.append({**tab["group"], "id": group})
            groups.append(group)
            self.open(**{**tab, "window": window, "group": group})
        return {"window": window, "errors": [None] * len(tabs), "groups": groups}


class HubUnderTest:
    def __init__(self, mesh, tasks):
        self.mesh = mesh
        self._tasks = tasks
        self._toolbox = Toolbox([*TAB_TOOLS, annotate], Call(mesh, Hello("mcp")))

    async def connect(self, browser):
        """Returns the function that disconnects it."""
        requests, incoming = anyio.create_memory_object_stream(0)
        outgoing, replies = anyio.create_memory_object_stream(0)

        async def serve():
            with incoming, outgoing, suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
                async for request in incoming:
                    if reply := browser.answer(request):
                        await outgoing.send(reply)

        async def disconnect():
            outgoing.close()
            await anyio.wait_all_tasks_blocked()

        browser.hang_up = outgoing.close
        self._tasks.start_soon(serve)
        await self.mesh.ask(Admit(browser.description, requests, replies))
        return disconnect

    async def outcome(self, tool, **arguments):
        return await self._toolbox.call(tool, arguments)

    async def call(self, tool, **arguments):
        outcome = await self._toolbox.call(tool, arguments)
        assert not outcome.is_error, outcome.text
        return outcome.text

    async def refusal(self, tool, **arguments):
        outcome = await self._toolbox.call(tool, arguments)
        assert outcome.is_error, outcome.text
        return outcome.text


@asynccontextmanager
async def hub_with(home, *browsers, reads_settings=True, **timeouts):
    """The hub in this process. Leaving and entering again is a restart of the daemon."""
    timeouts = Timeouts(**{"late_browsers": 0, "answer": GIVE_UP, "work": GIVE_UP, **timeouts})
    settings = {"settings": lambda mesh: SettingsFile(home, mesh)} if reads_settings else {}
    async with (
        running(**settings, tabs=lambda mesh: Hub(home, mesh, timeouts)) as mesh,
        anyio.create_task_group() as tasks,
    ):
        hub = HubUnderTest(mesh, tasks)
        for browser in browsers:
            await hub.connect(browser)
        yield hub
        tasks.cancel_scope.cancel()


def open_link(port, origin="chrome-extension://fake"):
    url = f"ws://127.0.0.1:{port}/extension/link"
    return connect(url, origin=origin, max_size=None, proxy=None, compression=None, open_timeout=GIVE_UP)


def say_hello(link, secret, port, role="extension", **changes):
    """The hub's verdict on a hello."""
    proof = prove(secret, role, port, json.loads(link.recv(GIVE_UP))["nonce"])
    link.send(json.dumps({"type": "hello", "protocol": PROTOCOL, "nonce": "ours", "proof": proof, **changes}))
    return json.loads(link.recv(GIVE_UP))


@contextmanager
def linked(home, browser):
    """A fake browser on a real daemon's WebSocket."""
    loopback = remembered_loopback(home)

    def serve():
        with suppress(ConnectionClosed):
            for request in map(json.loads, link):
                if request.get("type") != "refused" and (reply := browser.answer(request)):
                    link.send(json.dumps(reply))

    with open_link(loopback.port) as link:
        assert say_hello(link, pairing_token(loopback.token), loopback.port)["type"] == "welcome"
        link.send(json.dumps({"type": "browser", "newerField": 1, **fields.write(browser.description)}))
        threading.Thread(target=serve, daemon=True).start()
        yield link
