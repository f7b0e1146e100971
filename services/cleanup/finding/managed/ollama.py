"""Reads Ollama's models from their manifests. Models share their files, so none is a folder. Blocking."""

import glob
import os
import shlex
from collections import Counter
from collections.abc import Iterator

from elbowroom.protocol.text import clip, escape
from elbowroom.services.cleanup.finding.managed.store import ManagedStore, StoreEntry, UnreadableStoreError
from elbowroom.services.host.records import json_object, read_text


def ollama_models(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields each model with the bytes that are its alone. Copies under several names are one entry."""
    sizes = {os.path.basename(path): size for path, size in store.named_files(store.folder)}
    names_by_blobs: dict[frozenset[str], list[str]] = {}
    for manifest in sorted(glob.glob("*/*/*/*", root_dir=f"{store.path}/manifests")):
        name = ":".join(manifest.rsplit("/", 1)).removeprefix("registry.ollama.ai/").removeprefix("library/")
        try:
            layers = json_object(read_text(f"{store.path}/manifests/{manifest}"))["layers"]
            blobs = frozenset(layer["digest"].replace(":", "-") for layer in layers)
        except (KeyError, TypeError, AttributeError):
            raise UnreadableStoreError(
                f"the manifest of {clip(escape(name), 100)} could not be read"
            ) from None
        names_by_blobs.setdefault(frozenset(blobs & sizes.keys()), []).append(name)
    users = Counter(blob for blobs in names_by_blobs for blob in blobs)
    for blobs, names in names_by_blobs.items():
        freed = sum(sizes[blob] for blob in blobs if users[blob] == 1)
        yield StoreEntry(freed, ", ".join(names), shlex.join(["ollama", "rm", *names]))
