"""Writes a page as a note: whole or not at all, inside the vault, and never over another."""

import datetime
import errno
import itertools
import math
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import Page
from elbowroom.protocol.text import escape, one_line
from elbowroom.services.storage.files import sync_folder
from elbowroom.services.tabs.addresses import address_of
from elbowroom.services.tabs.privacy.masking import mask_address, mask_for_note, mask_title, note_source

DEFAULT_FOLDER = PurePosixPath("Clippings")

# What some file system that a vault syncs to forbids, and what breaks an Obsidian link.
_UNSAFE_IN_NAMES = re.compile(r'[<>:"/\\|?*#^\[\]]')
_DEVICE_NAMES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_NAME_BYTES = 180


def write_clip(vault: Path, page: Page, today: datetime.date, within: PurePath = DEFAULT_FOLDER) -> Path:
    """Saves the page as a new note in a folder of the vault, and returns its path once it is on disk."""
    folder = vault / within
    draft = folder / f".{secrets.token_hex(8)}.draft"
    try:
        if not folder.resolve().is_relative_to(vault.resolve()):
            raise Refusal(
                f"{escape(str(folder))} is a link that leads out of the vault, so nothing was written."
            )
        folder.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(compose_note(mask_for_note(page), today).encode())
            file.flush()
            os.fsync(file.fileno())
        note = next(folder / name for name in _names(page) if _publish(draft, folder / name))
        for made in (within, *within.parents):
            sync_folder(vault / made)
        return note
    except OSError as error:
        raise Refusal(f"The note cannot be written in {escape(str(folder))}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def compose_note(page: Page, today: datetime.date) -> str:
    """Returns the note's text. Its front matter has the properties that Obsidian's Web Clipper writes."""
    import yaml  # Only here, to keep it out of the daemon's start.

    properties = {
        "title": page.title,
        "source": note_source(page.url),
        "author": page.author,
        "published": page.published,
        "created": today,
        "description": page.description,
        "tags": ["clippings"],
        "incomplete": page.shortfall,
    }
    known = {name: value for name, value in properties.items() if value}
    front_matter = yaml.safe_dump(known, allow_unicode=True, sort_keys=False, width=math.inf)
    return f"---\n{front_matter}---\n\n{page.markdown}\n"


def _names(page: Page) -> Iterator[str]:
    """Yields file names for the note without end: `Title.md`, `Title 2.md`, and so on."""
    # An agent is told the name, so it is made of the title as an agent sees it.
    title = mask_title(page.title, page.url)
    stem = _safe_stem(title) or _safe_stem(address_of(mask_address(page.url)).domain) or "Untitled"
    yield f"{stem}.md"
    yield from (f"{stem} {number}.md" for number in itertools.count(2))


def _safe_stem(text: str) -> str:
    stem = (
        one_line(_UNSAFE_IN_NAMES.sub(" ", text)).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ")
    )
    return f"_{stem}" if _DEVICE_NAMES.match(stem) else stem


def _publish(draft: Path, note: Path) -> bool:
    """Gives the draft the name `note`. Returns False if that name is taken."""
    try:
        try:
            os.link(draft, note)
        except OSError as error:
            if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS):
                raise
            # exFAT and cloud drives have no hard links, so the name is claimed first and then filled.
            note.touch(exist_ok=False)
            draft.replace(note)
    except FileExistsError:
        return False
    return True
