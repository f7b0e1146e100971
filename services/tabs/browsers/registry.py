"""Tracks which browsers are connected and which have been, and explains why none is."""

import itertools
import re
import time
from collections.abc import Callable, Container
from contextlib import suppress
from sqlite3 import Connection as Transaction
from typing import NamedTuple

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.transport import GetEndpoint
from elbowroom.protocol.units import DAY, MINUTE, format_age
from elbowroom.services.runtime.condition import Condition
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.storage.database import Database, StorageFailure
from elbowroom.services.tabs.browsers.connection import (
    UPDATE_EXTENSION,
    Admit,
    BrowserConnection,
    BrowserFailure,
    Rejection,
    Timeouts,
)

# A browser that has stayed away this long is no longer worth a line in every listing.
_REPORT_ABSENCE_FOR = 3 * DAY

_REJECTIONS = {
    "token": (
        "An extension is trying to connect with the wrong token. Pair it again: run "
        "`elbowroom extension DIR`, or `elbowroom extension --pair` for a packaged one."
    ),
    "version": f"An extension of the wrong version is trying to connect. {UPDATE_EXTENSION}",
}


class Profile(NamedTuple):
    """A browser profile that has connected at some time. `name` is what listings call it."""

    id: str
    name: str
    product: str
    first_seen: float
    last_seen: float


class BrowserRegistry:
    """The live connections and the known profiles. Profiles are stored, so their names last."""

    def __init__(self, mesh: Mesh, database: Database, timeouts: Timeouts) -> None:
        self._mesh = mesh
        self._database = database
        self._timeouts = timeouts
        self._settled_at = anyio.current_time() + timeouts.late_browsers
        self._arrival = Condition()
        self._rejected: tuple[Rejection, float] | None = None
        self.profiles: dict[str, Profile] = {}
        self.connections: dict[str, BrowserConnection] = {}  # By session.

    async def load(self) -> None:
        self.profiles = await self._database.run(_stored_profiles)

    async def admit(self, admitted: Admit) -> BrowserConnection:
        """Registers a browser under its profile's name, replacing any older connection of its session."""
        browser, now = admitted.browser, time.time()
        if self._rejected and self._rejected[0] == "token":
            self._rejected = None  # It may be this one, mended. Any other is rejected again within seconds.
        if replaced := self.connections.pop(browser.session, None):
            replaced.close()
        product = re.sub(r"[^a-z0-9]+", "-", browser.product.lower())[:20].strip("-") or "browser"
        first_time = Profile(browser.profile, self._unused_name(product), product, now, now)
        profile = self.profiles.setdefault(browser.profile, first_time)
        # A profile folder that was copied can be running twice.
        in_use = any(other.name == profile.name for other in self.connections.values())
        connection = BrowserConnection(
            self._unused_name(product) if in_use else profile.name, admitted, self._timeouts
        )
        self.connections[browser.session] = connection
        await self._record_last_seen()
        self._arrival.notify_all()
        return connection

    async def remove(self, connection: BrowserConnection) -> None:
        """Forgets a connection that has ended, unless a newer one has replaced it."""
        if self.connections.get(connection.browser.session) is connection:
            del self.connections[connection.browser.session]
            await self._record_last_seen(connection)

    def note_rejection(self, cause: Rejection) -> None:
        self._rejected = cause, anyio.current_time()

    def connection(self, session: str) -> BrowserConnection:
        """Returns the connection of a session, or raises `BrowserFailure` if it has gone."""
        if session not in self.connections:
            raise BrowserFailure("its browser has disconnected")
        return self.connections[session]

    def of_sessions(self, sessions: Container[str]) -> list[BrowserConnection]:
        return [one for session, one in self.connections.items() if session in sessions]

    def of_profile(self, profile: str) -> BrowserConnection | None:
        return next((one for one in self.connections.values() if one.browser.profile == profile), None)

    async def wait_for_browsers(self) -> None:
        """Waits for one browser, or refuses. Just after the hub starts, waits briefly for the others too."""
        await self._wait_until(lambda: bool(self.connections), self._timeouts.first_browser)
        if not self.connections:
            raise Refusal(f"No browser is connected. {await self.diagnose()}")
        await self._wait_until(lambda: not self._missing(), self._settled_at - anyio.current_time())

    def absence_caveats(self) -> list[str]:
        """Returns sentences on the browsers whose tabs a snapshot lacks."""
        sentences = [f"Not connected, so not counted: {names}."] if (names := self._missing()) else []
        return [*sentences, *filter(None, [self.rejection()])]

    def rejection(self) -> str | None:
        """Describes a rejection in the last minute. An extension retries often, so an older one is over."""
        if self._rejected is None or anyio.current_time() - self._rejected[1] > MINUTE:
            return None
        return _REJECTIONS[self._rejected[0]]

    async def diagnose(self) -> str:
        """Returns the likeliest reason that no browser is connected, with its remedy."""
        with suppress(Refusal), anyio.move_on_after(self._timeouts.late_browsers):
            endpoint = await self._mesh.ask(GetEndpoint())
            if endpoint.port != endpoint.usual_port:
                return (
                    f"Something else (another Elbowroom home, say) held port {endpoint.usual_port}, where "
                    "the extension looks, when this daemon started. End it, then run `elbowroom stop`."
                )
        if rejection := self.rejection():
            return rejection
        if not self.profiles:
            return "None has ever paired: run `elbowroom extension DIR` and load that folder in the browser."
        last = max(self.profiles.values(), key=lambda profile: profile.last_seen)
        return (
            f"{last.name} was last seen {format_age(time.time() - last.last_seen)} ago. Is it running, "
            "with the extension loaded? Firefox drops a temporary add-on when it restarts."
        )

    def _missing(self) -> str:
        """Returns the names of the profiles that were seen lately but are not connected."""
        return ", ".join(
            profile.name
            for profile in self.profiles.values()
            if time.time() - profile.last_seen < _REPORT_ABSENCE_FOR and not self.of_profile(profile.id)
        )

    def _unused_name(self, product: str) -> str:
        taken = {profile.name for profile in self.profiles.values()}
        taken |= {connection.name for connection in self.connections.values()}
        names = itertools.chain([product], (f"{product}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in taken)

    async def _record_last_seen(self, *leaving: BrowserConnection) -> None:
        """Updates `last_seen` for every connected profile, so that two seen together are never taken for
        one.
        """
        here = {one.browser.profile for one in (*self.connections.values(), *leaving)}
        seen = [self.profiles[profile]._replace(last_seen=time.time()) for profile in here]
        self.profiles.update((profile.id, profile) for profile in seen)
        with suppress(StorageFailure):  # With the disk full, a browser can still be read.
            await self._database.run(_store_profiles, seen)

    async def _wait_until(self, condition: Callable[[], bool], seconds: float) -> None:
        with anyio.move_on_after(seconds):
            while not condition():
                await self._arrival.wait()


def _stored_profiles(database: Transaction) -> dict[str, Profile]:
    return {row[0]: Profile(*row) for row in database.execute("SELECT * FROM profiles ORDER BY name")}


def _store_profiles(database: Transaction, profiles: list[Profile]) -> None:
    database.executemany("INSERT OR REPLACE INTO profiles VALUES (?, ?, ?, ?, ?)", profiles)
