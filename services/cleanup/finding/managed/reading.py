"""Asks each managed store's reader what can go from it. Blocking."""

import posixpath
import shlex
from collections.abc import Callable, Iterator, Sequence

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import clip, escape
from elbowroom.services.cleanup.catalogue.rules import CONTAINER_ENGINES, filled
from elbowroom.services.cleanup.finding.answers import ProgramAnswers
from elbowroom.services.cleanup.finding.findings import ManagedItem, Note
from elbowroom.services.cleanup.finding.managed.engines import (
    containerd_entries,
    docker_entries,
    podman_entries,
)
from elbowroom.services.cleanup.finding.managed.flatpak import unused_runtimes
from elbowroom.services.cleanup.finding.managed.huggingface import hub_repositories
from elbowroom.services.cleanup.finding.managed.ollama import ollama_models
from elbowroom.services.cleanup.finding.managed.store import ManagedStore, StoreEntry, UnreadableStoreError
from elbowroom.services.cleanup.finding.managed.system import archived_journals, old_snaps, whole_store
from elbowroom.services.host.programs import ProgramError

_Reader = Callable[[ManagedStore], Iterator[StoreEntry]]

_CUT_OFF = "the scan covers only a part of it"

# These need only the tree, so they also serve a remote one.
_TREE_READERS: dict[str | None, _Reader] = {None: whole_store, "journal": archived_journals}
_DISK_READERS: dict[str | None, _Reader] = {
    "snap": old_snaps,
    "flatpak": unused_runtimes,
    "ollama": ollama_models,
    "huggingface": hub_repositories,
    "docker": docker_entries,
    "containerd": containerd_entries,
    "podman": podman_entries,
}


def read_stores(
    stores: Sequence[ManagedStore], scan_root: int, answers: ProgramAnswers
) -> tuple[list[ManagedItem], list[Note]]:
    """Returns what can go from the stores, and a note for each of which some is unknown."""
    items: list[ManagedItem] = []
    notes = []
    for store in stores:
        if (store.files or store.parts) and store.folder < scan_root:
            continue  # Its files lie beside the scan, not around it.
        entries, trouble = _entries(store, answers) if store.folder >= scan_root else ([], _CUT_OFF)
        items += (_item(store, entry) for entry in entries if entry.freed)
        if trouble:
            where = f"{clip(escape(store.path), 200)} ({store.rule.what})"
            notes.append(Note((store.folder,), f"Not fully looked at: {where}, since {trouble}."))
    return items, notes


def _entries(store: ManagedStore, answers: ProgramAnswers) -> tuple[list[StoreEntry], str | None]:
    if reader := _TREE_READERS.get(store.rule.reader):
        entries, trouble = _read(reader, store)
    elif answers.why_unavailable:
        return [], answers.why_unavailable
    else:
        entries, trouble = answers.about(store.path, lambda: _read(_DISK_READERS[store.rule.reader], store))
    return entries, trouble or ("part of it could not be read" if store.tree.gaps[store.folder] else None)


def _read(reader: _Reader, store: ManagedStore) -> tuple[list[StoreEntry], str | None]:
    """Returns a reader's entries, as far as it got, and why it stopped if it did."""
    entries: list[StoreEntry] = []
    try:
        entries.extend(reader(store))
    except (UnreadableStoreError, ProgramError) as error:
        return entries, str(error)
    except (LookupError, ValueError, TypeError, AttributeError, Refusal):
        return entries, "its owner's format is not one that Elbowroom knows"
    return entries, None


def _item(store: ManagedStore, entry: StoreEntry) -> ManagedItem:
    rule, path = store.rule, store.path
    name = posixpath.basename(path).removesuffix(".avd")
    command = entry.command or filled(rule.clean, name, path.removeprefix(store.system))
    cautions = [entry.caution, rule.caution]
    # An engine that answers for a store is this user's, on this machine, wherever the store lies.
    if store.system and rule.reader not in CONTAINER_ENGINES:
        # As it stands, the command would clean this machine instead.
        command = f"sudo chroot {shlex.quote(store.system)} {command.removeprefix('sudo ')}"
    if store.home and rule.reader not in CONTAINER_ENGINES:
        cautions.append(f"Run it as the owner of {clip(escape(store.home), 100)}.")
    shown = clip(escape(entry.name), 120)
    return ManagedItem(rule, store.folder, shown, entry.freed, escape(command), tuple(filter(None, cautions)))
