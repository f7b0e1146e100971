"""Runs git, in a way that runs nothing that the repository supplies."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from elbowroom.protocol.requester import current_requester, work_for
from elbowroom.services.host.environment import environment
from elbowroom.services.host.programs import ProgramError, ProgramFailedError, run_program

Question = TypeVar("Question")
Answer = TypeVar("Answer")

# A repository's config can name programs. These outrank it, and cover all that our commands consult.
_OVERRIDES = (
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "log.showRoot=false",
    "diff.orderFile=/dev/null",
)

# A partial clone fetches missing objects on demand, through a command from its config.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}

# The user's own settings still apply. Other GIT_ variables could point at a different repository.
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")

_TIMEOUT = 60

# Each run of git is brief, and partly waits for the disk.
_GITS_AT_ONCE = 8

# Git has no other way to say this, and says it in English only in the C locale.
_UNOPENED = re.compile(r"^warning: could not open directory '(.*/)': ", re.MULTILINE)


def ask_git(
    root: str,
    *words: str,
    search_above: bool = True,
    settings: Mapping[str, str] | None = None,
    given: str = "",
) -> str:
    """Returns git's output, or raises `ProgramError`.

    Without `search_above`, the repository must be `root` itself. `settings` outrank git's configuration.
    Git reads `given` as its input.
    """
    return os.fsdecode(_run_git(root, words, search_above, settings, given).stdout)


def list_with_git(root: str, *options: str) -> tuple[list[str], list[str]]:
    """Returns the entries that `git ls-files` gives, and the folders below `root` that it could not open."""
    done = _run_git(root, ("ls-files", "-z", *options), search_above=True, settings=None)
    if unopened := _UNOPENED.findall(os.fsdecode(done.stderr)):  # These start at the top of the repository.
        prefix = ask_git(root, "rev-parse", "--show-prefix").removesuffix("\n")
        unopened = [folder.removeprefix(prefix) for folder in unopened if folder.startswith(prefix)]
    return os.fsdecode(done.stdout).split("\0")[:-1], unopened


def ask_at_once(ask: Callable[[Question], Answer], questions: Iterable[Question]) -> list[Answer]:
    """Maps a function that runs git over some questions, in threads that work for the current client."""
    with ThreadPoolExecutor(_GITS_AT_ONCE, initializer=work_for, initargs=(current_requester(),)) as pool:
        return list(pool.map(ask, questions))


def _run_git(
    root: str, words: Sequence[str], search_above: bool, settings: Mapping[str, str] | None, given: str = ""
) -> subprocess.CompletedProcess[bytes]:
    inherited = {
        name: value
        for name, value in environment().items()
        if not name.startswith("GIT_") or name in _INHERITED
    }
    ceiling = {} if search_above else {"GIT_CEILING_DIRECTORIES": os.path.dirname(root)}
    # Unlike `-c`, the environment can carry a key that holds `=`.
    configured = {"GIT_CONFIG_COUNT": str(len(settings or {}))}
    for number, (key, value) in enumerate((settings or {}).items()):
        configured |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    overrides = [word for override in _OVERRIDES for word in ("-c", override)]
    variables = inherited | _ENVIRONMENT | ceiling | configured | {"LC_ALL": "C"}
    try:
        return run_program(
            ["git", "--no-pager", "-C", root, *overrides, *words], variables, _TIMEOUT, given=given
        )
    except ProgramFailedError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            raise ProgramError("git is not installed") from None
        raise
