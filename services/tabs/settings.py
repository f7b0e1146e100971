"""Writes the user's choices on the page into `[tabs]`. The rest of the file, comments included, is kept."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.sites import site_named
from elbowroom.protocol.text import quoted
from elbowroom.services.storage.files import load_config, replacing
from elbowroom.services.storage.home import Home, make_private_folder


def set_hidden(home: Home, entry: str, hidden: bool) -> None:
    """Adds a site to `hide`, or takes it out."""
    site = site_named(entry)
    if site is None:
        raise Refusal(f"{quoted(entry)} is not a site. Give one name or address, such as bank.example.")
    entries = load_config(home).tabs.hide
    if hidden == (site in map(site_named, entries)):
        return
    with _editing(home) as table:
        if not isinstance(table.get("hide"), list):
            table["hide"] = list(entries)
        if hidden:
            table["hide"].append(site)
        else:
            for index in reversed(range(len(entries))):
                if site_named(entries[index]) == site:
                    del table["hide"][index]


def set_vault(home: Home, vault: str) -> None:
    load_config(home)  # A broken file is refused, and not written over.
    with _editing(home) as table:
        table["vault"] = vault


@contextmanager
def _editing(home: Home) -> Iterator[Any]:
    """Yields the `[tabs]` table, and saves the file if the block succeeds."""
    import tomlkit  # Only here, to keep it out of the daemon's start.

    path = home.config_file.resolve()  # It may be a link into the user's dotfiles.
    try:
        document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
        yield document.setdefault("tabs", tomlkit.table())
        if not path.parent.exists():
            make_private_folder(path.parent)
        with replacing(path) as file:
            file.write(tomlkit.dumps(document).encode())
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
