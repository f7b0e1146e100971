"""The texts of a project that a query is matched against: its code, its paths and its commit messages."""

import os
from collections.abc import Mapping
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.history import CommitHistory
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Numbers, Weights, overlap_of, totals
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.parse.terms import terms_in
from elbowroom.services.code.search.paths import PathIndex
from elbowroom.services.code.search.postings import PatchedPostings, Postings, invert

# Once this share of the files has changed, a patch saves too little for the memory that it takes.
_LARGEST_PATCH = 0.1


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
class Corpus:
    """A project's inverted indexes. Each is built on first use, so a map without a query pays for none."""

    graph: Graph
    history: CommitHistory
    paths: PathIndex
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
    def link_weights(self) -> Weights:
        """The weight of each of the graph's links, or 0 for one within a file."""
        links = self.graph.links
        weights: Weights = links.weight * (links.source != links.target)
        return weights

    @cached_property
    def link_totals(self) -> tuple[Weights, Weights]:
        """For each file, 1 more than the weight of the links that leave it, and of those that reach it."""
        links, files = self.graph.links, len(self.graph.paths)
        return totals(links.source, self.link_weights, files) + 1, totals(
            links.target, self.link_weights, files
        ) + 1

    @cached_property
    def used_by_examples(self) -> Weights:
        """For each file, the weight of the links that reach it from examples, documentation and the like."""
        links = self.graph.links
        weights = self.link_weights * self.graph.files.is_peripheral[links.source]
        return totals(links.target, weights, len(self.graph.paths))

    @cached_property
    def messages(self) -> Postings:
        """A document for each commit of the history, by age."""
        return invert([terms_in(os.fsencode(message)) for message in self.history.messages])


def corpus_of(graph: Graph, history: CommitHistory, last: Corpus | None) -> Corpus:
    """Returns a project's corpus, which shares what it can with its `last` one."""
    paths = last.paths if last and last.graph.paths == graph.paths else PathIndex(graph.paths)
    return Corpus(graph, history, paths, last.code if last else PassageIndex())
