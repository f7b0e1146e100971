"""Reads the paths that services, scheduled jobs and shell profiles name. None need be running. Blocking."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from elbowroom.services.cleanup.finding.variables import Variables
from elbowroom.services.cleanup.judging.needs.launchers import paths_in
from elbowroom.services.host.environment import environment
from elbowroom.services.host.programs import ProgramError, run_program
from elbowroom.services.host.records import read_text

# The files in these folders each start a program: systemd's units, launchd's agents, cron's jobs, and the
# desktop's entries.
SERVICE_FOLDERS = (
    "$XDG_CONFIG_HOME/systemd/user",
    "$XDG_CONFIG_HOME/systemd/user/*.d",
    "$XDG_DATA_HOME/systemd/user",
    "/etc/systemd/system",
    "/etc/systemd/system/*.d",
    "/etc/systemd/user",
    "~/Library/LaunchAgents",
    "/Library/Launch*",
    "/etc/cron.d",
    "$XDG_CONFIG_HOME/autostart",
    "$XDG_DATA_HOME/applications",
    "$XDG_DATA_HOME/jupyter/kernels/*",
)

_PROFILES = (
    "~/.*profile",
    "~/.*shrc",
    "~/.*shrc.d/*",
    "~/.*aliases",
    "~/.*login",
    "~/.zshenv",
    "$XDG_CONFIG_HOME/fish/config.fish",
    "$XDG_CONFIG_HOME/fish/conf.d/*",
    "$XDG_CONFIG_HOME/environment.d/*",
)

# Other lines of a profile may only tell a tool where to keep its cache.
_RUNS_COMMANDS = re.compile(
    r"^\s*(?:alias |source |\. |fish_add_path |[^#\n]*\b(?:PATH|path)\b).*", re.MULTILINE
)

_CRONTAB_SECONDS = 5


def service_paths(variables: Variables) -> Iterator[tuple[str, str]]:
    """Yields each file that defines a service or a job, with each path that it names."""
    for file in variables.on_disk("/etc/crontab", *(f"{folder}/*" for folder in SERVICE_FOLDERS)):
        text = (read_text(file, follow_link=True) or "").replace("%h", "~")
        # A property list has its paths between tags, and a binary one between other bytes.
        text = re.sub(r"</?string>|[\x00-\x08\x0b-\x1f]", '"', re.sub(r"(?m)^\s*[#;].*", "", text))
        yield from ((file, path) for path in paths_in(text, os.path.dirname(file)))


def crontab_paths() -> Iterator[str]:
    """Yields the paths that the user's crontab names. Its jobs start in the home folder."""
    with suppress(ProgramError):
        listed = run_program(["crontab", "-l"], environment(), _CRONTAB_SECONDS)
        text, home = re.sub(r"(?m)^\s*#.*", "", os.fsdecode(listed.stdout)), os.path.expanduser("~")
        yield from paths_in(text, home)
        yield from (f"{home}/{word}" for word in re.findall(r"(?<!\S)[\w.][^\s;&|'\"]*", text))


def profile_paths(variables: Variables) -> Iterator[tuple[str, str]]:
    """Yields each shell profile, with each path that it puts on `PATH`, runs or gives an alias."""
    for file in variables.on_disk(*_PROFILES):
        lines = _RUNS_COMMANDS.findall(read_text(file, follow_link=True) or "")
        yield from ((file, path) for path in paths_in("\n".join(lines), os.path.dirname(file)))
