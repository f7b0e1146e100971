"""An inverted index from search terms to documents, and BM25 scores over it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.tables import Numbers, Weights, pair_keys, starts_of, totals
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.parse.terms import TERM_BYTES

# BM25's usual constants: how soon repeats of a term stop counting, and how far length is discounted.
_SATURATION = 1.2
_LENGTH_DISCOUNT = 0.75

_HIGHEST_COUNT = 255


@frozen(eq=False)
class Hits:
    """A table with one row for each sought term in each document, ordered by term and then document."""

    term: Numbers  # A position in the list of terms that was sought.
    document: Numbers
    count: Numbers | Weights
    lengths: Numbers | Weights  # How many terms each document has. It has one row for each document.

    def grouped(self, group_of: Numbers) -> "Hits":
        """Returns the same hits in larger documents. `group_of` must not decrease."""
        group = group_of[self.document]
        first = np.flatnonzero(np.diff(self.term, prepend=-1) | np.diff(group, prepend=-1))
        count = np.add.reduceat(self.count, first, dtype=np.int32)
        return Hits(self.term[first], group[first], count, totals(group_of, self.lengths.astype(np.float64)))

    def rarity(self, terms: int) -> Weights:
        """Returns the inverse document frequency of each of the `terms` that were sought."""
        return inverse_frequency(np.bincount(self.term, minlength=terms), len(self.lengths))

    def scores(self, weights: Weights) -> Weights:
        """Returns each document's BM25 score. `weights` has one entry for each term, its rarity included."""
        relative = self.lengths / (self.lengths.sum() / max(len(self.lengths), 1) or 1)
        damping = _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * relative)
        share = self.count / (self.count + damping[self.document])
        return totals(self.document, weights[self.term] * share, len(self.lengths))

    def coverage(self, weights: Weights) -> Weights:
        """Returns, for each document, the total weight of the terms that it holds at all."""
        return totals(self.document, weights[self.term], len(self.lengths))


@frozen(eq=False)
class Postings:
    """A table with one row for each term of each document. `starts` gives the rows of each of `terms`."""

    terms: Numbers
    starts: Numbers
    document: Numbers
    count: Numbers
    lengths: Numbers

    @cached_property
    def rarity_held(self) -> Weights:
        """For each document, the total inverse frequency of its terms."""
        holding = np.diff(self.starts)
        return totals(
            self.document, inverse_frequency(holding, len(self.lengths)).repeat(holding), len(self.lengths)
        )

    def find(self, sought: Numbers) -> Hits:
        first, end = (self.starts[np.searchsorted(self.terms, sought, side)] for side in ("left", "right"))
        offsets = starts_of(end - first)
        term = np.arange(len(sought), dtype=np.int32).repeat(end - first)
        rows = np.arange(offsets[-1], dtype=np.int32) + (first - offsets[:-1])[term]
        return Hits(term, self.document[rows], self.count[rows], self.lengths)


@frozen(eq=False)
class PatchedPostings:
    """Postings that are partly out of date, with those of the documents that changed since."""

    base: Postings
    renumbering: Numbers  # What each document of `base` is numbered now, or `NONE`.
    patch: Postings  # It numbers documents as they are now, and takes those of `base` for empty.
    lengths: Numbers

    def find(self, sought: Numbers) -> Hits:
        old, new = self.base.find(sought), self.patch.find(sought)
        renumbered = self.renumbering[old.document]
        kept = renumbered != NONE
        term = np.concatenate((old.term[kept], new.term))
        document = np.concatenate((renumbered[kept], new.document))
        order = np.argsort(pair_keys(term, document), kind="stable")
        count: Numbers = np.concatenate((old.count[kept], new.count), dtype=np.uint8)
        return Hits(term[order], document[order], count[order], self.lengths)


def inverse_frequency(holding: Numbers, documents: int) -> Weights:
    return np.log1p((documents - holding + 0.5) / (holding + 0.5))


def unpack(terms: bytes) -> Numbers:
    return np.frombuffer(terms, np.uint32)


def invert(packed: Sequence[bytes], lengths: Numbers | None = None) -> Postings:
    """Indexes packed terms. Each entry is one document, unless `lengths` divides them otherwise."""
    if lengths is None:
        lengths = np.array([len(terms) // TERM_BYTES for terms in packed], np.int32)
    # These are the largest arrays of a project, so a pair is one integer that is sorted in place.
    pairs = np.empty(int(lengths.sum()), "<u8")
    document, term = pairs.view("<u4").reshape(-1, 2).T
    document[:] = np.arange(len(lengths), dtype=np.uint32).repeat(lengths)
    term[:] = unpack(b"".join(packed))
    pairs.sort()
    edges = _run_edges(pairs)
    count = np.minimum(np.diff(edges), _HIGHEST_COUNT).astype(np.uint8)
    document, term = document[edges[:-1]].view("<i4"), term[edges[:-1]]
    starts = _run_edges(term)
    return Postings(term[starts[:-1]], starts, document, count, lengths)


def _run_edges(ordered: Numbers) -> Numbers:
    """Returns where each run of equal values starts, followed by where the last one ends."""
    is_edge = np.ones(len(ordered) + 1, np.bool_)
    is_edge[1:-1] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_edge).astype(np.int32)
