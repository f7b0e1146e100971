"""Reads which of a version manager's installed versions is its default. Blocking.

Each reader takes the folder that holds the versions, and returns the default's names, or none if unknown.
"""

import os
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress

from elbowroom.services.host.records import read_link, read_text

# nvm's aliases can name each other, as in default, lts/*, lts/jod, v22.1.0. They can also loop.
_LONGEST_ALIAS_CHAIN = 8


def _rustup(toolchains: str) -> list[str]:
    """Reads rustup's default. One such as `stable` stands for `stable-` and the machine's target."""
    with suppress(tomllib.TOMLDecodeError):
        settings = tomllib.loads(read_text(f"{toolchains}/../settings.toml") or "")
        if isinstance(default := settings.get("default_toolchain"), str):
            fits = re.compile(rf"{re.escape(default)}(-[a-z].*)?").fullmatch
            return [*filter(fits, _installed(toolchains)), default]
    return []


def _nvm(versions: str) -> list[str]:
    wanted = "default"
    for _ in range(_LONGEST_ALIAS_CHAIN):
        words = (read_text(f"{versions}/../../alias/{wanted}") or "").split()
        if not words or "\0" in words[0] or ".." in words[0]:
            break
        wanted = words[0]
    if wanted == "system":
        return [wanted]
    return _latest(versions, "" if wanted in ("node", "stable") else f"v{wanted.removeprefix('v')}.")


def _version_file(versions: str) -> list[str]:
    """Reads pyenv's or rbenv's list of defaults. A name may be a prefix, or link into a version."""
    names = (read_text(f"{versions}/../version") or "system").replace("\0", " ").split()
    real = (os.path.relpath(os.path.realpath(f"{versions}/{name}"), versions) for name in names)
    latest = (version for name in names for version in _latest(versions, f"{name}."))
    return [*latest, *names, *(path.partition("/")[0] for path in real)]


def _current_link(versions: str) -> list[str]:
    return list(filter(None, [read_link(f"{versions}/current")]))


def _latest(versions: str, prefix: str) -> list[str]:
    fitting = (name for name in _installed(versions) if f"{name}.".startswith(prefix))
    return sorted(fitting, key=lambda name: [int(number) for number in re.findall(r"[0-9]+", name)])[-1:]


def _installed(versions: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(versions))
    return []


DEFAULT_READERS: dict[str | None, Callable[[str], list[str]]] = {
    "rustup": _rustup,
    "nvm": _nvm,
    "version-file": _version_file,
    "current-link": _current_link,
}
