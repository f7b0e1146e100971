"""Finds the signs that a page is not the text that its address stands for, or only the start of that text.

obstacles.py names the pages that are certainly in the way. These signs are weaker.
"""

import re
from collections.abc import Sequence

from attrs import frozen
from bs4 import Tag

from elbowroom.services.tabs.notes.elements import elements_in, names_of, text_of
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
_AGREES = re.compile(r"accep|akzep|acep|accet|aceit|agree|zustimm|einverst|akkoord|прин|同意|동의", re.I)

# In characters.
_BRIEF = 2000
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

    @classmethod
    def of(cls, page: Tag) -> "Demands":
        weights = Weights(page)
        shown = [element for element in elements_in(page) if weights[element].text]
        forms = (one for one in shown if one.name == "form" and "search" not in names_of(one))
        return cls(
            payment=any(_offers_the_rest(one, weights[one].text) for one in shown),
            consent=any(one.name == "button" and _AGREES.search(text_of(one)) for one in shown),
            form=any(not form.find_parent(["header", "footer", "nav", "aside"]) for form in forms),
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
    if demands.consent and len(without_destinations(markdown)) < _BRIEF and "cookie" in markdown.lower():
        return "the page may only be asking for consent to cookies"
    return "the page shows too little text to be sure that it has loaded" if is_notice else ""
