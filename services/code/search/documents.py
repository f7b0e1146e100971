"""Ranks a project's documents for a query: its schemas, configuration, templates, SQL, styles and prose."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.tables import Mask, Numbers, Weights, greatest, starts_of, totals
from elbowroom.services.code.parse.documents import PASSAGE_LINES, PROSE, syntax_of
from elbowroom.services.code.parse.languages import DOCUMENT, is_test
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.parse.terms import TERM_BYTES, term_of, terms_in, words_in
from elbowroom.services.code.search.corpus import PassageIndex
from elbowroom.services.code.search.postings import Hits, PatchedPostings, Postings, inverse_frequency, invert
from elbowroom.services.code.search.query import Query

# A word counts this much if it is only elsewhere in the file, and the file's name adds as much again as this.
_ELSEWHERE = 0.25
_IN_NAME = 0.6

# The title spells the file's whole name, as `schema` does that of `schema.json`.
_NAMED = 1.2

# Prose mentions everything. Samples and lists of past changes mention it too, and are seldom what is sought.
_PROSE = 0.8
_ASIDE = 0.5
_ASIDE_PATH = re.compile(
    r"(^|/)(examples?|samples?|demos?|vendor|releases|changelogs?|issue_template)/"
    r"|(^|/)(change(s|log)|history|news|release|upgrad)[^/]*$",
    re.IGNORECASE,
)

# A document must fit at least this well beside the best code to be shown, and this well to go before it.
_RELEVANT = 0.85
_LEADING = 1.25

# The best lines are looked for in this many of a file's passages.
_PASSAGES_READ = 12
_MOST_DOCUMENTS = 12


@frozen(eq=False)
class Documents:
    """A project's documents in path order. Their inverted indexes are built on first use."""

    outlines: Mapping[str, Outline]
    skipped: Mapping[str, str]  # The reason, by path.
    text: PassageIndex

    @cached_property
    def paths(self) -> list[str]:
        return list(self.outlines)

    @cached_property
    def first_passage(self) -> Numbers:
        return starts_of([len(outline.passages) // TERM_BYTES for outline in self.outlines.values()])

    @cached_property
    def file_of_passage(self) -> Numbers:
        return np.arange(len(self.paths), dtype=np.int32).repeat(np.diff(self.first_passage))

    @cached_property
    def passages(self) -> Postings | PatchedPostings:
        return self.text.postings_of(self.outlines, self.file_of_passage)

    @cached_property
    def names(self) -> Postings:
        """The words of each file's name, with its extension and its folder."""
        return invert([terms_in(os.fsencode("/".join(path.split("/")[-2:]))) for path in self.paths])

    @cached_property
    def whole_names(self) -> Postings:
        """Each file's name, without its extension, as one word."""
        stems = (os.path.splitext(path.rpartition("/")[2])[0] for path in self.paths)
        return invert([term_of("".join(words_in(stem))) for stem in stems])

    @cached_property
    def standing(self) -> Weights:
        """How much each file's matches count."""
        is_aside = [is_test(DOCUMENT, path) or bool(_ASIDE_PATH.search(path)) for path in self.paths]
        is_prose = [syntax_of(path) in PROSE for path in self.paths]
        return np.where(is_aside, _ASIDE, 1) * np.where(is_prose, _PROSE, 1)


class DocumentMatch(NamedTuple):
    path: str
    lines: list[range]  # Where the query's words are, counting from 1.
    is_relevant: bool  # It fits about as well as the best code does.
    is_leading: bool  # It fits clearly better.


class DocumentMatches(NamedTuple):
    """The best documents in order, and which of the query's terms any document holds."""

    best: list[DocumentMatch]
    total: int  # How many documents match at all.
    is_known: Mask
    coverage: float  # The share of the query's terms, by rarity, that the best one holds in one place.


def gather_documents(
    outlines: Mapping[str, Outline], skipped: Mapping[str, str], last: Documents | None
) -> Documents:
    """Returns a project's documents, which share what they can with its `last` ones."""
    if last and (last.outlines, last.skipped) == (outlines, skipped):
        return last
    return Documents(dict(sorted(outlines.items())), skipped, last.text if last else PassageIndex())


def search_documents(documents: Documents, query: Query, in_code: Hits, excluded: Mask) -> DocumentMatches:
    """Ranks documents by the share of the query that one passage holds, with the help of its file and name.

    `in_code` is where the query's terms are in the passages of code, whose best sets the standard.
    """
    terms = query.sought
    text, names = documents.passages.find(terms), documents.names.find(terms)
    holding = np.bincount(np.concatenate((text.term, names.term)), minlength=len(terms))
    if not holding.any():
        return DocumentMatches([], 0, holding > 0, 0)
    everywhere = holding + np.bincount(in_code.term, minlength=len(terms))
    passages = len(text.lengths) + len(in_code.lengths) + len(documents.paths)
    weights = query.emphasis * inverse_frequency(everywhere, passages)
    weights /= weights.sum()

    file_of, files = documents.file_of_passage, len(documents.paths)
    near = text.coverage(weights)
    in_file = text.grouped(file_of).coverage(weights)
    held = (1 - _ELSEWHERE) * greatest(file_of, near, files) + _ELSEWHERE * in_file
    named = names.coverage(weights)
    fit = (held + (1 + _IN_NAME) * named - np.minimum(held, named) * held) * documents.standing * ~excluded
    fit[documents.whole_names.find(query.in_title).document] *= _NAMED
    # Among equals, the file that dwells on the words is the one that is about them.
    fit *= 1 + 0.1 * np.tanh(totals(file_of, near**2, files))

    standard = float(in_code.coverage(weights).max(initial=0))
    # An issue quotes configuration far more often than it is about it.
    may_lead = query.wordiness < 1 and not np.isclose(standard, 1)
    best = []
    for file in np.argsort(-fit, kind="stable")[: min(np.count_nonzero(fit), _MOST_DOCUMENTS)].tolist():
        own = near[slice(*documents.first_passage[file : file + 2])]
        chosen = np.argsort(-own, kind="stable")[: min(np.count_nonzero(own), _PASSAGES_READ)]
        lines = [range(at + 1, at + 1 + PASSAGE_LINES) for at in (np.sort(chosen) * PASSAGE_LINES).tolist()]
        is_relevant = fit[file] >= _RELEVANT * max(standard, fit.max())
        is_leading = (
            is_relevant and may_lead and fit[file] > _LEADING * standard and documents.standing[file] == 1
        )
        best.append(DocumentMatch(documents.paths[file], lines, bool(is_relevant), bool(is_leading)))
    return DocumentMatches(best, int(np.count_nonzero(fit)), holding > 0, float((held * ~excluded).max()))
