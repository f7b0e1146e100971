"""The texts of a project that a query is matched against: its code, its paths and its commit messages."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.history import CommitHistory
from elbowroom.services.code.graph.modules import FOLDER_STEMS
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Numbers, Weights, overlap_of
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.parse.terms import term_of, terms_in, words_in
from elbowroom.services.code.search.postings import PatchedPostings, Postings, invert

# Once this share of the files has changed, a patch saves too little for the memory that it takes.
_LARGEST_PATCH = 0.1

# Files that use all the words of the code that runs, and are seldom what is asked for.
_ROLES = {
    "declaration": re.compile(r"\.d\.[cm]?ts$|\.pyi$|\.flow\.js$|(^|/)(typings|flow-typed|externs)/"),
    "header": re.compile(r"\.h$"),
    "build script": re.compile(
        r"^(scripts?|tools?|tasks|build|config|ci|\.\w+)/|^packages/[^/]+/(scripts|tools|tasks)/|(^|/)\.[^/]+$"
        r"|(^|/)((gulp|grunt|make)file|setup|noxfile)\.\w+$|\.conf(ig)?(\.\w+)?\.[cm]?[jt]s$",
        re.IGNORECASE,
    ),
    "showcase": re.compile(r"[.-]stor(y|ies)\.|(^|/)(stories|\.?storybook|website|playground|sandbox)/"),
    "bundle": re.compile(r"[.-](min|bundle|umd|esm)\.[cm]?js$|(^|/)dist/"),
}


class _Inverted(NamedTuple):
    outlines: Mapping[str, Outline]
    file_of_passage: Numbers
    postings: Postings


class PassageIndex:
    """The postings of one version of some files, which later versions share and patch."""

    def __init__(self) -> None:
        self._base: _Inverted | None = None

    def postings_of(
        self, outlines: Mapping[str, Outline], file_of_passage: Numbers
    ) -> Postings | PatchedPostings:
        lengths = np.frombuffer(b"".join([outline.passages for outline in outlines.values()]), np.int32)
        if base := self._base:
            overlap = overlap_of(base.outlines, outlines)
            if max(
                np.count_nonzero(~overlap.before), np.count_nonzero(~overlap.after)
            ) <= _LARGEST_PATCH * len(outlines):
                changed = compress(outlines.values(), (~overlap.after).tolist())
                patch = invert(
                    [outline.terms for outline in changed], lengths * ~overlap.after[file_of_passage]
                )
                renumbering = overlap.renumbering(base.file_of_passage, file_of_passage)
                return PatchedPostings(base.postings, renumbering, patch, lengths)
        self._base = base = None  # Frees the old postings before the new ones are made.
        postings = invert([outline.terms for outline in outlines.values()], lengths)
        self._base = _Inverted(outlines, file_of_passage, postings)
        return postings


@frozen(eq=False)
class _PathIndex:
    """What depends on a project's paths alone, and so outlasts an edit."""

    paths: list[str]

    @cached_property
    def postings(self) -> Postings:
        """A document for each file, of the words of its path."""
        return invert([terms_in(os.fsencode(os.path.splitext(path)[0])) for path in self.paths])

    @cached_property
    def _names(self) -> list[list[str]]:
        """The words of each file's name. A file such as `index.js` goes by its folder's."""
        parts = (path.split("/") for path in self.paths)
        stems = ((folders[-1:], os.path.splitext(name)[0]) for *folders, name in parts)
        return [words_in(folder[0] if folder and stem in FOLDER_STEMS else stem) for folder, stem in stems]

    @cached_property
    def name_words(self) -> Postings:
        """A document for each file, of the words of its name."""
        return invert([b"".join(map(term_of, words)) for words in self._names])

    @cached_property
    def whole_names(self) -> Postings:
        """A document for each file, of its name as one word."""
        return invert([term_of("".join(words)) for words in self._names])

    @cached_property
    def whole_folders(self) -> Postings:
        """A document for each file, of the name of each folder above it as one word."""
        of_folder = cache(
            lambda folder: b"".join(term_of("".join(words_in(each))) for each in folder.split("/"))
        )
        return invert([of_folder(path.rpartition("/")[0]) for path in self.paths])

    @cached_property
    def roles(self) -> dict[str, Weights]:
        """For each role, 1 for the files whose paths say that they have it."""
        return {
            role: np.array([bool(pattern.search(path)) for path in self.paths], np.float64)
            for role, pattern in _ROLES.items()
        }

    @cached_property
    def files_by_stem(self) -> dict[str, list[int]]:
        """The files that have each name, without its extension."""
        found = defaultdict(list)
        for file, path in enumerate(self.paths):
            found[os.path.splitext(path)[0].rpartition("/")[2]].append(file)
        return dict(found)


@frozen(eq=False)
class Corpus:
    """A project's inverted indexes. Each is built on first use, so a map without a query pays for none."""

    graph: Graph
    history: CommitHistory
    paths: _PathIndex
    code: PassageIndex

    @cached_property
    def passages(self) -> Postings | PatchedPostings:
        """The code. Each file gives a document for each of its symbols, and then one for the rest of it."""
        return self.code.postings_of(self.graph.outlines, self.file_of_passage)

    @cached_property
    def file_of_passage(self) -> Numbers:
        return np.arange(len(self.graph.paths), dtype=np.int32).repeat(
            np.diff(self.graph.files.first_symbol) + 1
        )

    @cached_property
    def passage_of_symbol(self) -> Numbers:
        return np.arange(len(self.graph.symbols.file)) + self.graph.symbols.file

    @cached_property
    def top_level_passage(self) -> Numbers:
        return self.graph.files.first_symbol[1:] + np.arange(len(self.graph.paths))

    @cached_property
    def messages(self) -> Postings:
        """A document for each commit of the history, by age."""
        return invert([terms_in(os.fsencode(message)) for message in self.history.messages])


def corpus_of(graph: Graph, history: CommitHistory, last: Corpus | None) -> Corpus:
    """Returns a project's corpus, which shares what it can with its `last` one."""
    paths = last.paths if last and last.graph.paths == graph.paths else _PathIndex(graph.paths)
    return Corpus(graph, history, paths, last.code if last else PassageIndex())
