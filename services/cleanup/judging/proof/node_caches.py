"""Finds the originals of installed packages in the caches of npm, Yarn 1 and pnpm."""

import base64
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from elbowroom.services.cleanup.judging.proof.folder import File, Folder
from elbowroom.services.cleanup.judging.proof.stores import YARN_TARBALL
from elbowroom.services.host.records import JsonObject


def npm_tarballs(caches: Sequence[str], lock_entry: JsonObject) -> Iterator[str]:
    """Yields the paths at which npm would keep the tarball that has a lock entry's hash."""
    for integrity in str(lock_entry.get("integrity", "")).split():
        algorithm, _, encoded = integrity.partition("-")
        with suppress(ValueError):
            digest = base64.b64decode(encoded).hex()
            for cache in caches:
                yield f"{cache}/content-v2/{algorithm}/{digest[:2]}/{digest[2:4]}/{digest[4:]}"


def yarn_tarballs(caches: Sequence[str]) -> Callable[[JsonObject], list[str]]:
    """Lists Yarn's caches once, and returns a function from a package's manifest to its tarball's paths."""
    entries: dict[str, list[str]] = {}
    for cache in caches:
        with suppress(OSError):
            for name in os.listdir(f"{cache}/v6"):
                key = re.sub(r"(-[0-9a-f]{40})?(-integrity)?$", "", name)
                entries.setdefault(key, []).append(f"{cache}/v6/{name}")

    def paths_of(manifest: JsonObject) -> list[str]:
        name = str(manifest.get("name"))
        key = f"npm-{name.replace('/', '-')}-{manifest.get('version')}"
        return [f"{entry}/node_modules/{name}/{YARN_TARBALL}" for entry in entries.get(key, ())]

    return paths_of


def from_pnpm_store(folder: Folder, store: str, marker: File) -> Iterator[str]:
    """Yields the files whose contents pnpm's store has. `marker` ended their install."""
    for name, file in folder.files.items():
        # Some package has an empty file, so the store's having one says nothing of a later one.
        if file.is_link or (not file.size and file.links == 1 and file.later_than(marker)):
            continue
        digest = folder.digest(name, "sha512").hex()
        stored = f"{store}/files/{digest[:2]}/{digest[2:]}"
        if os.path.exists(stored) or os.path.exists(f"{stored}-exec"):
            yield name
