"""Unfolds the text that a reader could open with a click, as behind "Read more" or in an accordion.

Hidden text with nothing to open it stays hidden, since no reader was meant to see it. completeness.py then
counts it as missing.
"""

import re
from itertools import islice

from bs4 import Tag

from elbowroom.services.tabs.notes.elements import HEADINGS, attribute, elements_in, text_of
from elbowroom.services.tabs.notes.weights import Weights

_CONTINUATIONS = (
    r"(continue|keep) reading|read (more|on)|(read|show|see|view|load) (the )?(full|rest|whole)[\w ]{0,20}"
    r"|show more|weiterlesen|mehr (lesen|anzeigen)|(lire|voir) (la suite|plus)|(leer|ver) más|seguir leyendo"
    r"|(leia|ler|ver) mais|continua a leggere|leggi (tutto|di più)|lees (meer|verder)"
    r"|читать (далее|полностью)|続きを読む|もっと見る|(展开|阅读|查看)(全文|更多)|더 ?보기"
)
_CONTINUES = re.compile(rf"\W*({_CONTINUATIONS})\W*", re.IGNORECASE)
_MORE = re.compile(
    rf"\W*({_CONTINUATIONS}|(read|show|see|view|load) (more|less|all)|more|less|expand)\W*",
    re.IGNORECASE,
)
# An opener stands within this many elements of its fold, or of one of the fold's nearest wrappers.
_NEIGHBOURS = 2
_WRAPPERS = 2
_SEARCHED_NODES = 50
# An accordion's question.
_OPENER_LENGTH = 300
# A menu's links are shorter than this, and the titles in a list of sources are longer.
_TITLE_LENGTH = 30


def unfold(page: Tag) -> None:
    """Shows each hidden element that has an opener, unless it is a menu or repeats what is shown."""
    elements = elements_in(page)
    weights = Weights(page)
    # Some scripts hide the whole page while they prepare it.
    is_blank = weights[page].text == 0
    shown = {text_of(element) for element in elements if weights[element].own_prose}
    filled = {attribute(element, "id") for element in elements if element.has_attr("id") and text_of(element)}
    controls = {
        target: control
        for control in elements
        for target in attribute(control, "data-control").split()
        if target in filled
    }
    openers = _Openers()
    for element in elements:
        opener = controls.get(attribute(element, "id"))
        if element.has_attr("hidden"):
            opener = opener or openers.beside(element)
            if not (is_blank or opener) or text_of(element) in shown or _is_menu(element):
                continue
            del element["hidden"]
            if opener and attribute(element, "role") == "dialog" and _CONTINUES.fullmatch(text_of(opener)):
                element.attrs = {}  # It is the rest of the text, and no longer looks like a pop-up.
        elif not weights[element].prose:
            continue
        if opener and opener.name == "button" and not _MORE.fullmatch(text_of(opener)):
            # It is the title of what it opens, as an accordion's question is.
            opener.name = "span" if opener.find_parent(["p", *HEADINGS]) else "div"
    for opener in [*openers.found, *controls.values()]:
        if opener.parent and _MORE.fullmatch(text_of(opener)):
            opener.extract()


def places_cut_short(page: Tag) -> list[Tag]:
    """Returns the holders of each "Read more", tab or question that has yet to fetch its text."""
    elements = elements_in(page)
    # A question with nothing under it is dropped, so its holder is the element around its heading.
    awaited = (one.find_parent(HEADINGS) or one for one in elements if one.has_attr("data-awaited"))
    awaiting = [one.parent for one in awaited if one.parent]
    controls = (one for one in elements if one.name == "button" or one.has_attr("data-control"))
    idle = (control for control in controls if _CONTINUES.fullmatch(text_of(control)))
    holders = (list(islice(control.parents, _WRAPPERS + 1)) for control in idle)
    # Text that a style only crops is all there.
    return awaiting + [near[0] for near in holders if near and not near[-1].select_one("[data-cropped]")]


class _Openers:
    """Finds the controls beside folds. A run of hidden siblings shares one, which is looked for once."""

    def __init__(self) -> None:
        self.found: list[Tag] = []
        self._of_fold: dict[int, Tag | None] = {}

    def beside(self, fold: Tag) -> Tag | None:
        before = fold.find_previous_sibling()
        if id(before) in self._of_fold:
            opener = self._of_fold[id(before)]
        else:
            opener = _opener_near(fold)
            self.found += [opener] if opener else []
        self._of_fold[id(fold)] = opener
        return opener


def _opener_near(fold: Tag) -> Tag | None:
    """Returns a control nearby that offers more, or else one that stands alone beside the fold."""
    holders = [fold, *islice(fold.parents, _WRAPPERS)]
    near = (one for holder in holders for one in _neighbours(holder, _NEIGHBOURS))
    controls = (control for one in near for control in _controls_in(one))
    if saying_more := next((one for one in controls if _MORE.fullmatch(text_of(one))), None):
        return saying_more
    for neighbour in (one for holder in holders[:2] for one in _neighbours(holder, 1)):
        for control in _controls_in(neighbour):
            is_alone = 0 < len(label := text_of(control)) < _OPENER_LENGTH and label == text_of(neighbour)
            if is_alone and (control.name == "button" or control.has_attr("data-control")):
                return control
    return None


def _neighbours(element: Tag, count: int) -> list[Tag]:
    """Returns the nearest elements that are shown on either side, those before first."""
    sides = (element.previous_siblings, element.next_siblings)
    shown = ((one for one in side if isinstance(one, Tag) and not one.has_attr("hidden")) for side in sides)
    return [one for side in shown for one in islice(side, count)]


def _controls_in(element: Tag) -> list[Tag]:
    inside = [one for one in islice(element.descendants, _SEARCHED_NODES) if isinstance(one, Tag)]
    return [one for one in [element, *inside] if one.name in ("a", "button") or one.has_attr("data-control")]


def _is_menu(fold: Tag) -> bool:
    lengths = [len(text_of(link)) for link in fold.find_all("a")]
    return 0.6 * len(text_of(fold)) < sum(lengths) < _TITLE_LENGTH * len(lengths)
