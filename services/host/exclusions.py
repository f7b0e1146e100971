"""Fills in the variables of `exclude` entries, which each client may set differently."""

import glob
import os
from collections.abc import Iterable
from string import Template

from elbowroom.services.host.environment import environment


def client_exclusions(patterns: Iterable[str]) -> tuple[str, ...]:
    """Returns the patterns with each leading variable replaced by the current client's folder.

    `$HOME`, and a variable that names no folder, are left for `native.plan` to read.
    """
    return tuple(_filled(pattern) if pattern.strip().startswith("$") else pattern for pattern in patterns)


def _filled(pattern: str) -> str:
    variables = environment()
    variables.pop("HOME", None)
    first, slash, rest = pattern.strip().partition("/")
    folder = os.path.expanduser(Template(first).safe_substitute(variables))
    return glob.escape(folder) + slash + rest if folder.startswith("/") else pattern
