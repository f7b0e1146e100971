"""Recognises by their shape and words the teasers, appeals and labels that no markup gives away."""

import re
from collections import Counter
from itertools import takewhile

from bs4 import Tag
from bs4.element import PageElement

from elbowroom.services.tabs.notes.elements import (
    BLOCKS,
    HEADINGS,
    attribute,
    children_of,
    elements_in,
    filled,
    is_within,
    name_of,
    text_of,
)
from elbowroom.services.tabs.notes.weights import Weights

_PROMOTION = re.compile(
    r"(related|recommended|trending|popular|most (read|popular)|more (from|on|in|stories|like)|also read"
    r"|more( \w+){0,2} (stories|articles|news)|explore (further|more)|up next|watch more"
    r"|(read|see) more|read (next|also)|you (may|might)|don[’']t miss|share)\b",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"\b(subscribe (to|now|today)|sign up (to|for)|follow [@\w ]{1,50} on|like us on)\b"
    r".*\b(newsletters?|magazine|twitter|facebook|instagram|youtube|inbox)\b",
    re.IGNORECASE,
)
_PLEA = re.compile(
    r"(liked?|enjoy(ed)?|loved?) (this|what you)\b.{0,25}\? (please )?(share|subscribe|sign up)"
    r"|(click|tap) here (to|for) (subscribe|sign up|get the|follow|more news)",
    re.IGNORECASE,
)
# The classes with which WordPress and the hAtom microformat mark a post.
_POST_CLASSES = ("hentry", "type-post")
_SITE = re.compile(r"https?://[^/]+/")

# In characters: a teaser is a title and a paragraph, an appeal a sentence or two, and a label a few words.
# The text opens with the first paragraph that is longer than a byline.
_TEASER_LENGTH = 900
_APPEAL_LENGTH = 250
_OPENING_LENGTH = 120
_LABEL_LENGTH = 40
_HEADLINE_WORDS = 5


def own_site(page: Tag) -> str:
    """Returns how the addresses of the page's own site start, taking it to be the one most linked to."""
    sites = Counter(
        site for link in page.find_all("a") for site in _SITE.findall(attribute(link, "href"))[:1]
    )
    return max(sites, key=sites.__getitem__, default="")


def find_teasers(page: Tag, site: str, weights: Weights) -> list[Tag]:
    """Returns the cards that advertise other pages of the site: each is titled by a link to one."""
    cards: dict[int, dict[int, Tag]] = {}
    for heading in page.find_all(HEADINGS - {"h1"}):
        link = heading.find("a") or heading.find_parent("a")
        if not link or not weights[heading].is_mostly_links:
            continue
        if _leads_to_another_page(link, site) or heading.find_parent("aside"):
            for card in heading.parents:
                if weights[card].text > _TEASER_LENGTH or card.find(["pre", "table", "h1"]):
                    break
                cards.setdefault(id(card.parent), {})[id(card)] = card
    return [
        card for group in cards.values() for card in group.values() if card.name == "aside" or len(group) > 1
    ]


def find_other_posts(page: Tag) -> list[Tag]:
    """Returns the whole posts that a blog prints beside the one that has the headline."""
    posts = page.find_all(class_=_POST_CLASSES)
    titled = [post for post in posts if post.find("h1")]
    others = [post for post in posts if len(titled) == 1 and not is_within(post, titled[0])]
    # One alone may be the text, which some themes wrap apart from its headline.
    return others if len(others) > 1 else []


def remove_promotions(root: Tag, site: str, weights: Weights) -> None:
    """Removes from an article the links to other stories, rows of buttons, and appeals."""
    elements = elements_in(root)
    before_text = takewhile(lambda one: weights[one].own_prose <= _OPENING_LENGTH, elements)
    after_text = takewhile(lambda one: not weights[one].prose, reversed(elements))
    outside_text = {id(one) for one in [*before_text, *after_text]}
    for element in elements:
        weight = weights[element]
        if element.name not in BLOCKS - {"h1"} or not 0 < weight.text <= weights[root].text / 2:
            continue
        if weight.text > _TEASER_LENGTH and not weight.is_mostly_links:
            continue
        if element.find_parent(["table", "li", "blockquote", "figcaption"]) or element.find(["h1", "pre"]):
            continue
        is_button_row = id(element) in outside_text and _is_button_row(element, site, weights)
        if is_button_row or _is_appeal(element, weights):
            element.extract()
        elif weight.links and (weight.prose < weight.text / 3 or _is_list_of_stories(element, site)):
            _remove_if_promotion(element, site, weights)


def _is_appeal(element: Tag, weights: Weights) -> bool:
    weight = weights[element]
    if weight.text >= _APPEAL_LENGTH:
        return False
    text = text_of(element)
    return bool(_PLEA.match(text) or (weight.links and _APPEAL.search(text)))


def _is_list_of_stories(element: Tag, site: str) -> bool:
    """Says whether each item of a list is one line that links to another page of the site."""
    return element.name == "ul" and all(
        any(_leads_to_another_page(link, site) for link in item.find_all("a")) and not item.find("code")
        for item in children_of(element)
    )


def _is_button_row(element: Tag, site: str, weights: Weights) -> bool:
    """Says whether a block is only short links within the site, such as categories or "Sign in"."""
    return (
        element.name == "div"
        and weights[element].is_mostly_links
        and not element.find([*HEADINGS, "p", "li", "img"])
        and all(_leads_to_another_page(link, site) for link in element.find_all("a"))
    )


def _remove_if_promotion(links: Tag, site: str, weights: Weights) -> None:
    """Removes a block of links that is labelled as a promotion, or is headlines that nothing introduces."""
    title = next(filled(links.previous_siblings), None)
    if title and len(text_of(title)) < _LABEL_LENGTH and _PROMOTION.match(text_of(title)):
        title.extract()
        links.extract()
        return
    weight = weights[links]
    anchors = [link for link in links.find_all("a") if text_of(link)]
    is_headlines = weight.links > 0.9 * weight.text and all(
        _leads_to_another_page(link, site) and len(text_of(link).split()) >= _HEADLINE_WORDS
        for link in anchors
    )
    if (
        _PROMOTION.match(text_of(links))
        or (
            weight.is_mostly_links
            and (links.name == "aside" or (text_of(links).isupper() and weight.text > 30))
        )
        or (anchors and is_headlines and links.name != "li" and not _introduces(title))
    ):
        links.extract()


def _introduces(node: PageElement | None) -> bool:
    """Says whether the links after a node are the author's: it is their heading, or leads up to them."""
    return node is None or name_of(node) in HEADINGS or text_of(node).endswith(":")


def _leads_to_another_page(link: Tag, site: str) -> bool:
    address = attribute(link, "href")
    return bool(site) and address.startswith(site) and not re.search(r"#|\.(pdf|zip|gz|csv)$", address)
