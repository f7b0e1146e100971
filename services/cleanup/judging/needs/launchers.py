"""Reads the paths that launcher scripts and virtual environments name. Blocking."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from elbowroom.protocol.paths import contains_path
from elbowroom.services.host.environment import environment

# A daemon that a service manager started has none of these on its PATH.
_USUAL_FOLDERS = (
    "bin",
    ".local/bin",
    ".local/share/pnpm",
    ".local/share/pnpm/bin",
    "Library/pnpm",
    ".deno/bin",
)

# A launcher is a few lines long. In a longer script, only the interpreter's line counts.
_LONGEST_LAUNCHER = 8192

_START = r"(?:~|\$\{?HOME\}?|\$\{?basedir\}?)?/"
_PATH = re.compile(rf"""(?<=["']){_START}[^"'\n:]+|(?<![\w./$}}]){_START}[^\s"':;)]+""")


def command_folders() -> list[str]:
    """Lists the real paths of the folders in this home that commands are installed in."""
    home = os.path.realpath(os.path.expanduser("~"))
    variables = environment()
    named = [*os.get_exec_path(variables), variables.get("PNPM_HOME", "")]
    folders = {os.path.realpath(os.path.join(home, each)) for each in (*_USUAL_FOLDERS, *named) if each}
    return sorted(folder for folder in folders if contains_path(home, folder))


def launchers_in(folder: str) -> Iterator[tuple[str, str]]:
    """Yields each script in a folder, with each absolute path that it names."""
    starts = {"~": os.path.expanduser("~"), "HOME": os.path.expanduser("~"), "basedir": folder}
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            script = os.path.join(folder, name)
            for path in _PATH.findall(_launcher_text(script)):
                start, _, rest = path.partition("/")
                yield script, f"{starts.get(start.strip('${}'), '')}/{rest}"


def interpreter_folder(environment: str) -> str | None:
    """Finds where a virtual environment's Python came from.

    A copied one still loads its library from there.
    """
    settings = os.path.join(environment, "pyvenv.cfg")
    if os.path.isfile(settings):
        with suppress(OSError), open(settings, "rb") as file:
            if home := re.search(rb"^home *= *(/[^\0\r\n]*)", file.read(_LONGEST_LAUNCHER), re.MULTILINE):
                return os.fsdecode(home[1])
    return None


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
