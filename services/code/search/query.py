"""Reads a query, which may be a few words or a whole issue with code and stack traces."""

import math
import re
from array import array
from collections import Counter
from typing import NamedTuple

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.tables import Numbers, Weights
from elbowroom.services.code.parse.terms import phrases_in, term_of, terms_in, words_in
from elbowroom.services.code.search.boilerplate import prose_of, without_boilerplate
from elbowroom.services.code.search.postings import unpack

# The first line of an issue or a commit message says what it is about.
_TITLE_LENGTH = 200

# Code seldom holds these, so they would pass for rare and telling.
_STOP_WORDS = """
    a about actually after again also am an and any anything are as at be because been before being believe
    both but by can cannot could currently did didn do does doesn doing don each either else even for from
    had has have having he hello here hi his how however i if in instead into is isn it its just ll maybe me
    might more much my no nor not now of on only or other our please probably quite rather re really same
    see seems she should shouldn since so some something still such than thank thanks that the their them
    then there these they think this those though to too us ve very was wasn we were what when where whether
    which while who why will with won would you your
"""
_STOP_TERMS = frozenset(array("I", terms_in(_STOP_WORDS.encode())))

# A word of the title counts this much more than another.
_TITLE_EMPHASIS = 3

# A query with no more terms than the first is a question, and one with as many as the second is a report.
_QUESTION_TERMS = 10
_REPORT_TERMS = 25

# Words in a row may be one name in the code, as `signature help` is `SignatureHelp`.
_LONGEST_COMPOUND = 4
_WORDS_JOINED = 150

# Names that lose their meaning with their punctuation, and how files and identifiers spell them.
_SPELLED = {"c++": "cpp", "c#": "csharp", "f#": "fsharp"}
_LANGUAGE_NAME = re.compile(r"\b(?:c\+\+|[cf]#)(?!\w)", re.IGNORECASE)

# As in `[Table] …`, `fix(parser): …`, `Visual Basic: …` and `Select - …`.
_TAG = re.compile(r"[\[(【`<]([\w ./-]{1,40})[\])】`>]|^\W*([\w./-]+(?: [\w./-]+)?)(?::| - )")

_NAME = re.compile(r"(?<![\w$])[^\W\d][\w$]*+(?:(?:\.|::|#|->)[^\W\d][\w$]*+)*+")
_QUALIFIER = re.compile(r"\.|::|#|->")
_CODE_SPELLING = re.compile(r"[_.:#>\d]|.[A-Z]")

# A path and its line, as Python, pytest, Node, Go, Rust, the JVM, .NET, PHP, compilers and GitHub write them.
_PLACE = re.compile(
    r"(?<![\w./\\@+-])(?P<path>[\w./\\@+-]{1,300}\.[A-Za-z]\w{0,6})\b"
    r"""(?:(?:["']?,? (?:on )?line |:line |#L|[:(])(?P<line>\d{1,7}))?"""
)


class Place(NamedTuple):
    """Something in a query that may be a file's path. `line` is 0 if none is given."""

    path: str
    line: int
    names: list[str]  # The names on the same line of the query, one of which a trace's frame is in.


@frozen
class Query:
    """What a query says. The weights are higher for what is repeated, and for what its title holds."""

    text: str
    terms: dict[int, float]
    title_terms: frozenset[int]
    prose_terms: frozenset[int]  # Those outside code blocks.
    compounds: Numbers  # The terms of words in a row, joined.
    title_compounds: Numbers
    identifiers: Numbers  # The terms of the compound names that the title spells, such as `dry_run`.
    tags: Numbers  # The terms of what the title starts with in brackets or before a colon, each as one word.
    phrases: list[int]
    names: dict[tuple[str, ...], float]  # Each name as its parts, such as `("Cart", "total")`.
    places: list[Place]  # The innermost frame of a trace comes first.

    @property
    def sought(self) -> Numbers:
        return np.array(list(self.terms), np.uint32)

    @property
    def in_title(self) -> Numbers:
        """The terms of the title's words, alone and joined."""
        return np.union1d(self.sought[self.among(self.title_terms) > 0], self.title_compounds)

    @property
    def emphasis(self) -> Weights:
        """Each term's weight, with more for those of the title."""
        weights = np.array(list(self.terms.values()))
        return np.where(self.among(self.title_terms), _TITLE_EMPHASIS * weights, weights)

    @property
    def wordiness(self) -> float:
        """0 for a short question, 1 for a whole issue, and in between for a query that could be either."""
        return float(np.interp(len(self.terms), (_QUESTION_TERMS, _REPORT_TERMS), (0, 1)))

    def among(self, terms: frozenset[int]) -> Weights:
        """Returns 1 for each of the query's terms that is one of `terms`, and 0 for the others."""
        return np.array([term in terms for term in self.terms], np.float64)


def read_query(text: str) -> Query:
    places = _places_in(text)
    text = _LANGUAGE_NAME.sub(lambda name: _SPELLED[name[0].lower()], without_boilerplate(text) or text)
    prose = prose_of(text)
    title = text.partition("\n")[0][:_TITLE_LENGTH]
    counts = Counter(_terms(text))
    # A query that has nothing but stop words may mean them.
    telling = {term: count for term, count in counts.items() if term not in _STOP_TERMS} or counts
    return Query(
        text=text,
        terms={term: 1 + math.log(count) for term, count in telling.items()},
        title_terms=frozenset(_terms(title)),
        prose_terms=frozenset(_terms(prose)),
        compounds=_compounds_in(prose),
        title_compounds=_compounds_in(title),
        identifiers=_identifiers_in(title),
        tags=_tags_in(title),
        phrases=list(dict.fromkeys(array("I", phrases_in(text.encode(errors="replace"))))),
        names=_names_in(text, len(title)),
        places=places,
    )


def _terms(text: str) -> "array[int]":
    return array("I", terms_in(text.encode(errors="replace")))


def _compounds_in(text: str) -> Numbers:
    words = words_in(text)[:_WORDS_JOINED]
    runs = (words[at : at + length] for length in range(2, _LONGEST_COMPOUND + 1) for at in range(len(words)))
    return np.unique(unpack(b"".join(term_of("".join(run)) for run in runs if len(run) > 1)))


def _identifiers_in(title: str) -> Numbers:
    names = map(words_in, re.findall(r"\w+", title))
    return np.unique(unpack(b"".join(term_of("".join(words)) for words in names if len(words) > 1)))


def _tags_in(title: str) -> Numbers:
    tags = ("".join(words_in("".join(groups))) for groups in _TAG.findall(title))
    return np.unique(unpack(b"".join(map(term_of, tags))))


def _names_in(text: str, title_length: int) -> dict[tuple[str, ...], float]:
    """Weighs each word as the name of a symbol, by how much it is written like code."""
    names: dict[tuple[str, ...], float] = {}
    for match in _NAME.finditer(text):
        start, end = match.span()
        is_code = _CODE_SPELLING.search(match[0]) or text[end : end + 1] in ("(", "`") or match[0] == text
        weight = (1 if is_code else 0.5 if match[0][0].isupper() else 0.2) * (
            2 if start < title_length else 1
        )
        parts = tuple(_QUALIFIER.split(match[0]))
        names[parts] = max(names.get(parts, 0), weight)
    return names


def _places_in(text: str) -> list[Place]:
    lines = text.splitlines()
    if "most recent call last" in text or re.search(r"\.py:\d+: in ", text):
        lines.reverse()
    places = []
    for line in dict.fromkeys(lines):
        for match in _PLACE.finditer(line):
            around = (
                line[max(match.start() - 200, 0) : match.start()]
                + " "
                + line[match.end() : match.end() + 100]
            )
            names = re.findall(r"\w+", around) if match["line"] else []
            places.append(Place(match["path"].replace("\\", "/"), int(match["line"] or 0), names))
    return places
