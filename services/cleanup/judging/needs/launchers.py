"""Reads the paths that launcher scripts, virtual environments and git clones name. Blocking."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from elbowroom.protocol.paths import contains_path
from elbowroom.services.host.environment import environment
from elbowroom.services.host.records import read_text

# A daemon that a service manager started has none of these on its PATH.
_USUAL_FOLDERS = (
    "bin",
    ".local/bin",
    ".local/share/pnpm",
    ".local/share/pnpm/bin",
    "Library/pnpm",
    ".deno/bin",
)

_LOCAL_COMMANDS = "/usr/local/bin"

# A launcher is a few lines long. In a longer script, only the interpreter's line counts.
_LONGEST_LAUNCHER = 8192

_START = r"(?:~|\$\{?HOME\}?|\$\{?basedir\}?)?/"
_QUOTED_HOME = re.compile(r'"(\$\{?HOME\}?)"(?=/)')
_QUOTED_PATH = re.compile(rf"""(?<=["']){_START}[^"'\n\0:]+""")
_PATH = re.compile(rf"""(?<![\w./$}}~]){_START}[^\s\0"':;)]+""")


def command_folders() -> list[str]:
    """Lists the real paths of the folders that the user installs commands in."""
    home = os.path.realpath(os.path.expanduser("~"))
    variables = environment()
    named = [*os.get_exec_path(variables), variables.get("PNPM_HOME", "")]
    folders = {os.path.realpath(os.path.join(home, each)) for each in (*_USUAL_FOLDERS, *named) if each}
    return sorted(folder for folder in folders if contains_path(home, folder) or folder == _LOCAL_COMMANDS)


def launchers_in(folder: str) -> Iterator[tuple[str, str]]:
    """Yields each script in a folder, with each absolute path that it names."""
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            script = os.path.join(folder, name)
            yield from ((script, path) for path in paths_in(_launcher_text(script), folder))


def paths_in(text: str, folder: str) -> Iterator[str]:
    """Yields the absolute paths that a script in this folder names. A quoted one may be a whole command."""
    starts = {"~": os.path.expanduser("~"), "HOME": os.path.expanduser("~"), "basedir": folder}
    text = _QUOTED_HOME.sub(r"\1", text)
    for path in (*_QUOTED_PATH.findall(text), *_PATH.findall(text)):
        start, _, rest = path.partition("/")
        yield f"{starts.get(start.strip('${}'), '')}/{rest}"


def folders_named_by(file: str) -> list[str]:
    """Returns where a `pyvenv.cfg` has its Python from, or whose objects a clone's `alternates` borrows.

    An environment with a copy of Python still loads its library from there.
    """
    text = read_text(file) or ""
    if file.endswith("/objects/info/alternates"):
        return [
            os.path.join(file.removesuffix("/info/alternates"), line) for line in text.splitlines() if line
        ]
    return re.findall(r"^home *= *(/[^\0\r\n]*)", text, re.MULTILINE) if file.endswith(".cfg") else []


def _launcher_text(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK | os.X_OK)):
        return ""
    with suppress(OSError), open(path, "rb") as file:
        text = file.read(_LONGEST_LAUNCHER)
        if text.startswith(b"#!"):
            first, *rest = os.fsdecode(text.partition(b"\0")[0]).split("\n")
            code = [line for line in rest if not line.lstrip().startswith("#")]
            return "\n".join([first, *code]) if len(text) < _LONGEST_LAUNCHER else first
    return ""
