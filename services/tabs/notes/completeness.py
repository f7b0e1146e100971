"""Holds a note to account for its page, so that a tab closes only if nothing of the page would be lost.

All text is counted before any rule drops some, shown or folded. Each passage must then be in the note, or be
excused: a rule removed it on evidence, or it lies outside what the page calls its content.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import frozen
from bs4 import Tag

from elbowroom.services.tabs.notes.article import Article
from elbowroom.services.tabs.notes.boilerplate import reads_as_notice
from elbowroom.services.tabs.notes.elements import BLOCKS, attribute, children_of, elements_in, new_element
from elbowroom.services.tabs.notes.labels import reads_as_byline
from elbowroom.services.tabs.notes.obstacles import without_destinations
from elbowroom.services.tabs.notes.weights import PROSE_LENGTH, length_of, reads_as_prose

# In characters. No more than a caption or two may lie outside the article, nor this share of a short one.
_MOST_MISSING = 300
_MOST_MISSING_SHARE = 0.04
# Clutter that weighs this much beside the note may be the real text, whatever it looks like.
_RIVAL_SHARE = 0.5
_SHORTEST_RIVAL = 400
# A frame or canvas is the page's point if it covers this share of the window, beside so little text.
_LARGE_AREA = 0.3
_LITTLE_TEXT = 1200

# A long line without one is a date, a trail of breadcrumbs or a teaser.
_FULL_STOP = re.compile(r"\.(?!\w)|。")
_ITEMS = frozenset({"p", "li", "dd", "dt", "td", "pre"})


class Passage(NamedTuple):
    """The text that one block, or one fold within a block, holds itself."""

    holder: Tag
    text: str
    is_folded: bool


def passages_in(page: Tag) -> list[Passage]:
    """Returns the page's prose, list items, cells and code, but none that is mostly links."""
    passages = []

    def collect(element: Tag, pieces: list[tuple[str, bool]], *, in_link: bool, is_folded: bool) -> None:
        in_link = in_link or (element.name == "a" and element.has_attr("href"))
        is_folded = is_folded or element.has_attr("hidden")
        is_holder = element.name in BLOCKS or element.has_attr("hidden")
        own = [] if is_holder else pieces
        for child in element.children:
            if not isinstance(child, Tag):
                own.append((str(child), in_link))
            elif child.name != "formula":
                own.append((" " * (child.name in BLOCKS or child.name == "br"), False))
                collect(child, own, in_link=in_link, is_folded=is_folded)
        if is_holder and (text := " ".join("".join(piece for piece, _ in own).split())):
            linked = sum(len(piece.strip()) for piece, is_link in own if is_link)
            is_content = element.name in _ITEMS or is_folded or reads_as_prose(text)
            if is_content and linked <= 0.6 * len(text):
                passages.append(Passage(element, text, is_folded))

    collect(page, [], in_link=False, is_folded=False)
    return passages


@frozen
class Account:
    """The passages that a note owes and lacks, and what else bears on whether it can stand for its page."""

    missing: Sequence[Passage]
    rival: int
    has_large_embed: bool
    is_cut_short: bool

    @classmethod
    def of(
        cls, passages: Sequence[Passage], article: Article, footnotes: Sequence[Tag], cuts: Sequence[Tag]
    ) -> "Account":
        """Sorts the passages, once the rules have removed what they show to be clutter."""
        markers = (one for part in [*article.parts, *footnotes] for one in part.find_all("footnote"))
        cited = [footnotes[index] for index in {int(attribute(marker, "note")) for marker in markers}]
        written = {id(one) for part in [*article.parts, *cited] for one in _shown_in(part)}
        owed = {
            id(one)
            for part in [article.region, *article.parts, *footnotes]
            for one in [part, *elements_in(part)]
        }
        said = {passage.text for passage in passages if id(passage.holder) in written}
        unwritten = {one.text: one for one in passages if id(one.holder) in owed and one.text not in said}
        missing = [passage for text, passage in unwritten.items() if not reads_as_notice(text)]
        areas = (attribute(one, "data-area") for one in article.region.find_all(["iframe", "canvas"]))
        has_large_embed = any(float(area or 0) >= _LARGE_AREA for area in areas)
        return cls(missing, article.rival, has_large_embed, any(id(cut) in written for cut in cuts))

    def strays(self) -> list[Tag]:
        """Returns as paragraphs the missing sentences that the page shows, such as a picture's caption."""
        shown = (one for one in self.missing if not one.is_folded and reads_as_prose(one.text))
        sentences = (one for one in shown if one.holder.name == "figcaption" or _FULL_STOP.search(one.text))
        paragraphs = (new_element("p", sentence.text) for sentence in sentences)
        return [paragraph for paragraph in paragraphs if not reads_as_byline(paragraph)]

    def shortfall(self, markdown: str) -> str:
        """Returns a clause that says what the note lacks, or "" if it accounts for the page."""
        length = length_of(without_destinations(markdown))
        lost = sum(length_of(passage.text) for passage in self.missing)
        if self.has_large_embed and length < _LITTLE_TEXT:
            return "most of the page is a frame or canvas, which cannot be read"
        is_stray = lost < PROSE_LENGTH and all(passage.is_folded for passage in self.missing)
        if lost > min(_MOST_MISSING, _MOST_MISSING_SHARE * length) and not is_stray:
            if 2 * sum(length_of(passage.text) for passage in self.missing if passage.is_folded) > lost:
                return "part of the page's text is folded away or hidden"
            return f"only {length * 100 // (length + lost)}% of the page's main text was captured"
        if self.is_cut_short:
            return 'the page has yet to fetch some of its text, as behind a "Read more"'
        if self.rival > max(_RIVAL_SHARE * length, _SHORTEST_RIVAL):
            return "much text was left out as a sidebar, comments or the like"
        return ""


def _shown_in(element: Tag) -> Iterator[Tag]:
    waiting = [element]
    while waiting:
        if not (element := waiting.pop()).has_attr("hidden"):
            yield element
            waiting += children_of(element)
