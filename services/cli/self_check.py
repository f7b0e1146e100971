"""`elbowroom health --check`: tries the main jobs through the real commands, on files of its own."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from elbowroom.protocol.errors import Refusal
from elbowroom.services.client.link import own_command

_COMMAND_DEADLINE = 60.0
_DRAFT = b"A draft.\n" * 250_000


class Outcome(NamedTuple):
    job: str
    ok: bool
    detail: str


def try_jobs() -> Iterator[Outcome]:
    """Yields each job's outcome as it is known. A private daemon does them, so the user's is undisturbed."""
    # The folder is in the home folder, since that is the volume whose Trash the user needs.
    with tempfile.TemporaryDirectory(prefix="elbowroom-check-", dir=Path.home()) as folder:
        trial = _Trial(Path(folder).resolve())
        try:
            for job in (trial.scan, trial.map, trial.trash, trial.restore):
                try:
                    yield Outcome(job.__name__, True, job())
                except (Refusal, OSError, subprocess.TimeoutExpired) as error:
                    yield Outcome(job.__name__, False, str(error))
        finally:
            with suppress(Refusal, subprocess.TimeoutExpired):
                trial.run("stop")


class _Trial:
    """A small folder, and the jobs that are tried on it. Each returns what it saw, or raises `Refusal`."""

    def __init__(self, folder: Path) -> None:
        self._root = folder / "files"
        self._draft = self._root / "drafts" / "draft.txt"
        self._draft.parent.mkdir(parents=True)
        self._draft.write_bytes(_DRAFT)
        (self._root / "shop").mkdir()
        (self._root / "shop" / "cart.py").write_text("def check_out(cart):\n    return cart\n")
        private = ("ELBOWROOM_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR")
        self._variables = os.environ | {name: str(folder / name.lower()) for name in private}

    def run(self, *words: object) -> str:
        result = subprocess.run(
            [*own_command(), *map(str, words)],
            cwd=self._root,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_COMMAND_DEADLINE,
        )
        if result.returncode != 0:
            raise Refusal(" ".join((result.stderr or result.stdout).split()))
        return result.stdout

    def scan(self) -> str:
        found = json.loads(self.run("scan", ".", "--json"))
        real = sum(path.lstat().st_blocks * 512 for path in (self._root, *self._root.rglob("*")))
        if (found["files"], found["bytes"]) != (2, real):
            raise Refusal(f"it found {found['bytes']:,} bytes in {found['files']} files, not {real:,} in 2")
        self.run("call", "overview", "--root", ".")
        actors = json.loads(self.run("health", "--json"))["actors"]
        (scanner,) = (actor for actor in actors if actor["name"] == "scanner")
        how = (f"{key}={scanner[key]}" for key in ("walker", "listing", "because") if key in scanner)
        return "  ".join(["the sizes agree with stat", *how])

    def map(self) -> str:
        if "def check_out(cart)" not in self.run("call", "repo_map", "project=shop"):
            raise Refusal("the map lacks the one function")
        return "a function was found"

    def trash(self) -> str:
        self.run("call", "annotate", "path=drafts", "verdict=safe", "reason=A check.", "--root", ".")
        self.run("clean", ".", "--only", "drafts", "--yes")
        if self._draft.exists():
            raise Refusal("the folder is still there")
        return "a folder went to the Trash"

    def restore(self) -> str:
        if self._draft.exists():
            raise Refusal("not tried, since nothing went to the Trash")
        self.run("clean", ".", "--restore", "last", "--yes")
        if self._draft.read_bytes() != _DRAFT:
            raise Refusal("the file came back changed")
        return "it came back whole"
