"""Measures how much prose, link text and other text each element of a page holds."""

import re

from attrs import define
from bs4 import Tag

from elbowroom.services.tabs.notes.elements import BLOCKS, HEADINGS, elements_in

# A block shorter than this is a label, a date or a menu's entry more often than a sentence.
PROSE_LENGTH = 60
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]?$")
# A character of these scripts says about as much as three Latin letters.
_DENSE_SCRIPT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


@define
class Weight:
    """Counts of characters in an element and below it. `own_prose` leaves out the blocks within it."""

    text: int = 0
    links: int = 0
    prose: int = 0
    own_prose: int = 0
    headings: int = 0

    @property
    def is_mostly_links(self) -> bool:
        return self.links > 0.6 * self.text


class Weights:
    """The weight of each element of a page, as the page was when measured. Hidden elements weigh nothing."""

    def __init__(self, page: Tag) -> None:
        self._weights = {id(element): Weight() for element in [page, *elements_in(page)]}
        self._measure(page, in_link=False, in_data=False)

    def __getitem__(self, element: Tag) -> Weight:
        return self._weights[id(element)]

    def _measure(self, element: Tag, *, in_link: bool, in_data: bool) -> tuple[str, int]:
        """Weighs an element. Returns the text that it adds to the enclosing block, and how much is linked."""
        weight = self[element]
        in_link = in_link or (element.name == "a" and element.has_attr("href"))
        in_data = in_data or element.name in ("pre", "table")
        pieces, linked = [], 0
        for child in element.children:
            if not isinstance(child, Tag):
                length = length_of(str(child))
                pieces.append(str(child))
                weight.text += length
                weight.links += length * in_link
                linked += length * in_link
            elif not child.has_attr("hidden"):
                text, links = self._measure(child, in_link=in_link, in_data=in_data)
                pieces.append(text)
                linked += links
                weight.text += self[child].text
                weight.links += self[child].links
                weight.prose += self[child].prose
                weight.headings += self[child].headings
        text = "".join(pieces)
        if element.name not in BLOCKS:
            return text, linked
        length = length_of(text)
        if element.name in HEADINGS:
            weight.headings = weight.text - weight.links
        elif (in_data or _is_sentence(text, length)) and linked <= 0.6 * length:
            weight.own_prose = length
            weight.prose += length
        return "", 0


def reads_as_prose(text: str) -> bool:
    return _is_sentence(text, length_of(text))


def _is_sentence(text: str, length: int) -> bool:
    return length >= PROSE_LENGTH or (length >= 20 and _SENTENCE_END.search(text.strip()) is not None)


def length_of(text: str) -> int:
    """Returns a text's length, counting a character of a dense script, such as Chinese, as three."""
    return len(" ".join(text.split())) + (0 if text.isascii() else 2 * len(_DENSE_SCRIPT.findall(text)))
