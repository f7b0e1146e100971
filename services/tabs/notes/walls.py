"""Finds the signs that a page is not the text that its address stands for, or only the start of that text.

obstacles.py names the pages that are certainly in the way. These signs are weaker.
"""

import re
from collections.abc import Sequence

from attrs import frozen
from bs4 import Tag

from elbowroom.services.tabs.notes.boilerplate import is_comments, is_frame_of_site, is_suspect
from elbowroom.services.tabs.notes.elements import BLOCKS, elements_in, names_of, text_of
from elbowroom.services.tabs.notes.obstacles import without_destinations
from elbowroom.services.tabs.notes.weights import Weights

_PAYWALL = re.compile(
    r"""(subscribe|(sign|log)\ ?(in|up)|register|account|upgrade)\b[^.]{0,40}
        \ to\ ((continue|keep)\ reading|(read|unlock)\ (the\ (full|rest)|this\ (article|story|post)))
    | to\ (continue|keep)\ reading\b[^.]{0,40}\b(subscribe|(sign|log)\ ?(in|up)|register)
    | this\ (post|article|story)\ is\ (only\ )?for\ (pa\w+\ )?(subscribers|members)""",
    re.IGNORECASE | re.VERBOSE,
)
_PAYWALL_NAME = re.compile(r"\b(pay|reg) ?wall\b")
_PLACEHOLDER_NAME = re.compile(r"\b(sentinel|skeleton|load more|lazy (content|section|text))\b")
_LOADING = re.compile(r"loading( more)?\W*", re.IGNORECASE)
_MEDIA_NAME = re.compile(r"\b(img|image|photo|video|icon)\b")
_MEDIA = ("img", "iframe", "video", "canvas")
_AGREES = re.compile(r"accep|akzep|acep|accet|aceit|agree|zustimm|einverst|akkoord|прин|同意|동의", re.I)

# In characters.
_BRIEF = 2000
_LOADING_LENGTH = 20
_OFFER_LENGTH = 600
_PLEA_LENGTH = 200
_NOTICE_LENGTH = 500
_SHORTEST_PAGE = 100
# A notice has no more paragraphs than this, and none of these elements.
_NOTICE_PARAGRAPHS = 3
_SUBSTANCE = ("article", "pre", "table", "ol", "figure", "formula", "video")


@frozen
class Demands:
    """What a page asks of its reader. It is noted before the page's forms and buttons are removed."""

    payment: bool
    consent: bool
    form: bool
    next_page: bool
    scrolling: bool

    @classmethod
    def of(cls, page: Tag) -> "Demands":
        weights = Weights(page)
        elements = elements_in(page)
        shown = [element for element in elements if weights[element].text]
        forms = (one for one in shown if one.name == "form" and "search" not in names_of(one))
        return cls(
            payment=any(_offers_the_rest(one, weights[one].text) for one in shown),
            consent=any(one.name == "button" and _AGREES.search(text_of(one)) for one in shown),
            form=any(not form.find_parent(["header", "footer", "nav", "aside"]) for form in forms),
            next_page=any(one.has_attr("data-next-page") and not _is_beside_text(one) for one in elements),
            scrolling=any(_awaits_scrolling(one, weights) and not _is_beside_text(one) for one in elements),
        )


def _awaits_scrolling(element: Tag, weights: Weights) -> bool:
    """Says whether an element stands in for text that comes only when the reader scrolls to it."""
    if element.has_attr("data-unscrolled"):
        return not weights[element].is_mostly_links  # A script may stretch a menu to the page's height.
    if weights[element].text > _LOADING_LENGTH:
        return False
    is_named = _PLACEHOLDER_NAME.search(names := names_of(element)) and not _MEDIA_NAME.search(names)
    if not (is_named or element.name in BLOCKS) or element.find(_MEDIA):
        return False
    return bool(_LOADING.fullmatch(text) if (text := text_of(element)) else is_named)


def _is_beside_text(element: Tag) -> bool:
    """Says whether an element is hidden, or belongs to a picture, the comments or other boilerplate."""
    # A link to the next page stands in a menu of pages, so for that only the site's own frame counts.
    is_clutter = is_frame_of_site if element.has_attr("data-next-page") else is_suspect
    return any(
        (one.has_attr("hidden") or one.name == "figure" or is_comments(one) or is_clutter(one))
        and not one.find(["h1", "main"])
        for one in [element, *element.parents]
    )


def _offers_the_rest(element: Tag, length: int) -> bool:
    if length >= _OFFER_LENGTH:
        return False
    if element.name != "p" and _PAYWALL_NAME.search(names_of(element)) and element.find(["a", "button"]):
        return True
    return length < _PLEA_LENGTH and _PAYWALL.search(text_of(element)) is not None


def could_be_notice(parts: Sequence[Tag]) -> bool:
    """Says whether the main content is a few sentences, with nothing that shows them to be an article."""
    weighed = [(Weights(part), part) for part in parts]
    length = sum(weights[part].text for weights, part in weighed)
    paragraphs = sum(bool(weights[one].own_prose) for weights, part in weighed for one in elements_in(part))
    has_substance = any(
        part.name == "article" or part.find(_SUBSTANCE) or part.find_parent("article") for part in parts
    )
    is_brief = length < _NOTICE_LENGTH and paragraphs <= _NOTICE_PARAGRAPHS
    return length < _SHORTEST_PAGE or (is_brief and not has_substance)


def doubt_about(markdown: str, demands: Demands, *, is_notice: bool) -> str:
    """Returns a clause that says why a page may not be the whole of its text, or "" if nothing says so."""
    if demands.payment:
        return "the site asks for a subscription or a sign-in to show the rest"
    if demands.next_page:
        return "the text goes on in a next page"
    if demands.scrolling:
        return "the page shows more of its text only as you scroll"
    if demands.consent and len(without_destinations(markdown)) < _BRIEF and "cookie" in markdown.lower():
        return "the page may only be asking for consent to cookies"
    return "the page shows too little text to be sure that it has loaded" if is_notice else ""
