"""Defines the keys of `config.toml`."""

from collections.abc import Mapping

from attrs import Factory, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import quoted
from elbowroom.protocol.units import Size


@frozen
class SnapshotSettings:
    """These settings are the `[snapshots]` table."""

    max_size: Size = Size(500_000_000)


@frozen
class TabSettings:
    """These settings are the `[tabs]` table."""

    vault: str | None = None
    hide: tuple[str, ...] = ()
    folders: Mapping[str, str] = Factory(dict)


@frozen
class HttpSettings:
    """These settings are the `[http]` table, which controls MCP over HTTP."""

    enabled: bool = False
    port: int | None = None

    def __attrs_post_init__(self) -> None:
        if self.port is not None and not 1 <= self.port <= 65535:
            raise Refusal(f"port: must be from 1 to 65535, not {self.port}.")


@frozen
class Config:
    """The configuration holds all of `config.toml`, with defaults for what it leaves out."""

    exclude: tuple[str, ...] = ()
    snapshots: SnapshotSettings = Factory(SnapshotSettings)
    tabs: TabSettings = Factory(TabSettings)
    http: HttpSettings = Factory(HttpSettings)
    cross_mounts: bool = False
    watch: bool = True

    def __attrs_post_init__(self) -> None:
        if pattern := next((each for each in self.exclude if "\0" in each), None):
            raise Refusal(f"exclude: {quoted(pattern)} holds a NUL character, which no path can.")
