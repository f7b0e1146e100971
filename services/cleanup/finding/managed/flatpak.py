"""Reads which Flatpak runtimes no installed app uses, from the apps' and runtimes' own metadata. Blocking."""

import configparser
import glob
import os
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from elbowroom.protocol.text import clip, escape
from elbowroom.services.cleanup.finding.managed.store import ManagedStore, StoreEntry, UnreadableStoreError
from elbowroom.services.host.environment import environment
from elbowroom.services.host.records import read_text

_USER_INSTALLATION = ".local/share/flatpak"


def unused_runtimes(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields each runtime that is not pinned, nor needed by an app or by a runtime that is."""
    is_shared = store.path.endswith("/var/lib/flatpak")
    installations = [store.path]
    if is_shared:  # A user's own apps run on the system's runtimes too.
        homes = [*glob.glob(f"{glob.escape(store.system)}/home/*"), os.path.expanduser("~")]
        installations += (f"{home}/{_USER_INSTALLATION}" for home in homes)
    runtimes = _deployed(store.path, "runtime")
    pins = _keys(read_text(f"{store.path}/repo/config") or "").get("core", "xa.pinned", fallback="")
    patterns = [pin.removeprefix("runtime/") for pin in pins.split(";") if pin]
    unused = {ref for ref in runtimes if not any(fnmatchcase(f"{ref}/", f"{pin}/*") for pin in patterns)}
    users = [(ref, path) for ref, path in runtimes.items() if ref not in unused]
    users += (app for installation in installations for app in _deployed(installation, "app").items())
    drivers = _graphics_drivers(store.system)
    while users:
        needed = _needed_by(*users.pop(), unused, drivers)
        unused -= needed
        users += ((ref, runtimes[ref]) for ref in needed)

    tree = store.tree
    for ref in sorted(unused):
        if place := tree.find(runtimes[ref]):
            entries = tree.entries_of(place)
            # Each file is a hard link into Flatpak's repository. A third name is another runtime's.
            freed = tree.walk.folders["bytes"][tree.subtree(place.folder)].sum()
            freed += entries["bytes"][entries["links"] == 2].sum()
            uninstall = "sudo flatpak uninstall --system" if is_shared else "flatpak uninstall --user"
            yield StoreEntry(int(freed), ref, f"{uninstall} {shlex.quote(f'runtime/{ref}')}")


def _graphics_drivers(system: str) -> list[str] | None:
    """Lists the graphics drivers in use, as extensions' names end. Only a running system shows them."""
    if chosen := environment().get("FLATPAK_GL_DRIVERS"):
        return chosen.split(":")
    try:
        version = Path(f"{system}/sys/module/nvidia/version").read_text().strip()
    except OSError:
        return None if system else ["default", "host"]
    return ["default", "host", f"nvidia-{version.replace('.', '-')}"]


def _deployed(installation: str, kind: str) -> dict[str, str]:
    """Maps each `name/architecture/branch` of one kind to its folder."""
    top = f"{installation}/{kind}"
    refs = (path.removesuffix("/active") for path in glob.glob("*/*/*/active", root_dir=top))
    return {ref: f"{top}/{ref}" for ref in refs if not os.path.islink(os.path.dirname(f"{top}/{ref}"))}


def _needed_by(ref: str, folder: str, runtimes: set[str], drivers: list[str] | None) -> set[str]:
    """Picks the runtimes that an app or runtime runs on, is built with, or has as extensions."""
    text = read_text(f"{folder}/active/metadata")
    if text is None:
        raise UnreadableStoreError(f"the metadata of {clip(escape(ref), 100)} could not be read")
    metadata, needed = _keys(text), set()
    for title, keys in metadata.items():
        if title in ("Application", "Runtime"):
            needed |= runtimes & {keys.get("runtime", ""), keys.get("sdk", "")}
        elif title.startswith("Extension "):
            point = title.removeprefix("Extension ").partition("@")[0]
            branches = f"{keys.get('versions', '')};{keys.get('version', ref.rpartition('/')[2])}".split(";")
            # Flatpak keeps such an extension only for the driver in use. Any other condition may hold.
            only_active = keys.get("autoprune-unless", "").strip(";") == "active-gl-driver"
            for runtime in runtimes:
                name, _, branch = runtime.split("/")
                is_pruned = only_active and drivers is not None and name.rpartition(".")[2] not in drivers
                if f"{name}.".startswith(f"{point}.") and branch in branches and not is_pruned:
                    needed.add(runtime)
    return needed


def _keys(text: str) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
    try:
        parser.read_string(text)
    except configparser.Error:
        raise UnreadableStoreError("one of its files is damaged") from None
    return parser
