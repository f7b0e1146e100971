"""Defines the keys of `config.toml`."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from attrs import Factory, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.sites import site_named
from elbowroom.protocol.text import quoted
from elbowroom.protocol.units import Size


@frozen
class SnapshotSettings:
    """These settings are the `[snapshots]` table."""

    max_size: Size = Size(500_000_000)


@frozen
class TabSettings:
    """These settings are the `[tabs]` table.

    A faulty entry is refused by its number: an agent may see the error, and the site may be a hidden one.
    """

    vault: str | None = None
    hide: tuple[str, ...] = ()
    folders: Mapping[str, str] = Factory(dict)

    def __attrs_post_init__(self) -> None:
        self.hidden_sites()
        self.folders_by_site()

    def hidden_sites(self) -> frozenset[str]:
        sites = [site_named(entry) for entry in self.hide]
        if None in sites:
            raise Refusal(
                f"hide: entry {sites.index(None) + 1} is not a site. "
                "Write one site in each entry, such as bank.example."
            )
        return frozenset(filter(None, sites))

    def folders_by_site(self) -> dict[str, PurePosixPath]:
        """Returns the folder of the vault for each site, and under `*` the one for all other sites."""
        folders: dict[str, PurePosixPath] = {}
        for number, (entry, setting) in enumerate(self.folders.items(), start=1):
            site = "*" if entry.strip() == "*" else site_named(entry)
            folder = PurePosixPath(setting.strip().replace("\\", "/"))
            where = f"folders: entry {number}"
            if site is None:
                raise Refusal(f"{where} is not a site, such as example.org.")
            if folder.is_absolute() or ".." in folder.parts or str(folder).startswith("~") or "\0" in setting:
                raise Refusal(f"{where} must name a folder within the vault, such as Clippings/News.")
            if folders.setdefault(site, folder) != folder:
                raise Refusal(f"{where} gives its site a second folder.")
        return folders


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
