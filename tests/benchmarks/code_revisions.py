"""Indexes any commit of a clone, which may be bare. Commits share the parses of the files that they share."""

import subprocess
import tempfile
from pathlib import Path

from elbowroom.services.code.files.git import recent_commits
from elbowroom.services.code.files.sources import MAX_FILE_BYTES, list_sources
from elbowroom.services.code.index import build_index
from elbowroom.services.code.parse.documents import syntax_of
from elbowroom.services.code.parse.extract import extract
from elbowroom.services.code.parse.file_names import named_after
from elbowroom.services.code.parse.languages import by_extension, extension_of
from tests.benchmarks.code_cases import git


class Revisions:
    """One folder of a clone, and a copy of its files at the commit that was last indexed.

    Ask for commits in order of date.
    """

    def __init__(self, clone, folder=""):
        self._clone = clone
        self._prefix = f"{folder}/" if folder else ""
        self._scratch = tempfile.TemporaryDirectory()
        self._root = Path(self._scratch.name).resolve()
        self._blobs = {}
        self._outlines = {}
        self._index = None

    def index_at(self, commit):
        self._check_out(dict(self._files(commit)))
        listing = list_sources(str(self._root), self._blobs)
        for path in listing.sources.keys() - self._outlines.keys():
            outline = extract(listing.sources[path].language, (self._root / path).read_bytes())
            self._outlines[path] = named_after(path, outline)
        self._index = build_index(listing, self._outlines.copy(), self._history(commit), self._index, True)
        return self._index

    def _history(self, commit):
        start = len(self._prefix)
        return [
            each._replace(paths=[path[start:] for path in each.paths if path.startswith(self._prefix)])
            for each in recent_commits(str(self._clone), commit)
        ]

    def _files(self, commit):
        for entry in (
            git(self._clone, "ls-tree", "-rlz", f"{commit}:{self._prefix}").decode().split("\0")[:-1]
        ):
            details, _, path = entry.partition("\t")
            mode, _, blob, size = details.split()
            is_small_file = mode.startswith("100") and size.isdigit() and int(size) <= MAX_FILE_BYTES
            is_read = extension_of(path) in (*by_extension(), ".gitattributes") or syntax_of(path)
            if is_small_file and is_read:
                yield path, blob

    def _check_out(self, blobs):
        for path, _ in self._blobs.items() - blobs.items():
            (self._root / path).unlink()
            self._outlines.pop(path, None)
        new = dict(blobs.items() - self._blobs.items())
        for path, content in zip(new, self._contents(new.values()), strict=True):
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            (self._root / path).write_bytes(content)
        self._blobs = blobs

    def _contents(self, blobs):
        command = ["git", "-C", self._clone, "cat-file", "--batch"]
        output = subprocess.check_output(command, input="".join(f"{blob}\n" for blob in blobs).encode())
        end = -1
        for _ in blobs:
            start = output.index(b"\n", end + 1) + 1
            end = start + int(output[end + 1 : start].split()[-1])
            yield output[start:end]
