"""Recognises what surrounds an article, such as menus, adverts and comments.

A name only raises the suspicion, since a recipe can be `#cookies` and a review can have a `.menu`. What an
element holds, or where it stands, must then confirm it.
"""

import re
from itertools import islice

from bs4 import Tag

from elbowroom.services.tabs.notes.elements import (
    BLOCKS,
    HEADINGS,
    attribute,
    children_of,
    elements_in,
    names_of,
    text_of,
    words_in,
)
from elbowroom.services.tabs.notes.weights import Weights, length_of

_NAVIGATION_ROLES = frozenset({"navigation", "search", "menu", "menubar", "toolbar", "listbox"})
_FLOATING_ROLES = frozenset({"dialog", "alertdialog", "tooltip"})
# These belong to the site unless they stand within its content.
_LANDMARKS = frozenset({"header", "footer", "aside", "banner", "contentinfo", "complementary"})
_CELLS = frozenset({"td", "th"})
_NAMES = re.compile(
    r"""\b(
    nav | navbar | navigation | menu | bread\ ?crumbs? | pagination | pager | toolbar | toc | skip | sidebar
    | footer | masthead | related\w* | recommend(ed|ations)? | recirc\w* | popular | trending | promo
    | teasers? | more\ (stories|from|news|articles|posts|on) | (read|up)\ (more|next|also)
    | most\ (read|viewed) | (next|prev|previous)\ (post|article|story)
    | ads? | advert\w* | sponsor\w* | outbrain | taboola | newsletter | subscribe | subscription | sign\ ?up
    | share(s|bar|box|daddy|this|tools)? | sharing | social | cookies? | consent | gdpr | modal | popup | cta
    | tags | tagcloud | author\ (bio|box|info|card|description|profile|details) | about\ (the\ )?author | bio
    | copyright | noprint | noscript | print\ (only|header|footer|block) | (post|entry|article)\ meta\w*
    | news\ ?ticker | breaking\ news | latest\ (news|posts|stories|articles)
    | overlay | thumbs | (photo|image|img|media)\ (embed\ )?credits?
    )\b""",
    re.VERBOSE,
)
_LAYOUT_NAMES = re.compile(r"\b(sidebar|rail|footer|masthead|print|bio)\b")
# These are boilerplate even in the middle of a sentence.
_INLINE_NAMES = re.compile(
    r"\b(sr only|off ?screen|screen reader|visually ?hidden|edit ?section"
    r"|(hover|rollover \w+) ?(card|block))\b"
)
_COMMENTS = re.compile(r"\b(comments?|commentlist|disqus|respond|replies)\b")
_HEADLINE = re.compile(r"\b(headline|(article|entry|post|story) title)\b")
_SUMMARY = re.compile(r"\b(standfirst|dek|deck|lede|lead|summary|subtitle|sub ?head(ing|line)?|abstract)\b")
_CORRECTION = re.compile(
    r"(corrections?|corrected|clarification|erratum|update|editor[’']?s[’']? note)\b[^.]{0,40}[:.]"
    r"|this (article|story|post) (was|has been) (amended|corrected|updated)"
    r"|(an earlier|a previous|the original) version",
    re.IGNORECASE,
)
# Classes that say what an element has or is filed under, and not what it is.
_INCIDENTAL = re.compile(r"(?<!\S)(has|with|no|is|tag|category)[-_]\S+|\S*[\[:]\S*")
# What a site says about itself.
_SITE_WORDING = re.compile(
    r"""\b(sign\ (up|in) | (we\ use|uses|accept)\ (all\ )?cookies | all\ rights\ reserved | copyright\ \d+
    | subscribe | follow\ (us|her|him|me) | (getty|ap)\ (images|photo))\b | ©""",
    re.IGNORECASE | re.VERBOSE,
)
# An article can be about these too. A notice speaks of them to its reader.
_SITE_TOPIC = re.compile(
    r"\b(subscri(ption|ber)s?|newsletters?|inbox|privacy (policy|notice)|copyright|advertisements?)\b",
    re.IGNORECASE,
)
_TO_READER = re.compile(r"\b(we|our|your?|please)\b", re.IGNORECASE)

# In characters. A label says too little to be missed, and a notice is a paragraph or two.
_LABEL_LENGTH = 100
_NOTICE_LENGTH = 600
_LABEL_WORDS = 4
_ENTRIES = ("li", "td", "dd")
# An author's prose seldom has more than this share of its text in links.
_LINKED_SHARE = 0.25


def looks_like_clutter(element: Tag, weights: Weights) -> bool:
    """Says whether what an element holds confirms it as boilerplate: links, a label, or a site's notice."""
    weight = weights[element]
    if _floats(element) or element.name == "button" or weight.is_mostly_links:
        return True
    if _is_navigation(element) and weight.prose < _NOTICE_LENGTH / 2:
        return True
    is_section = weight.headings and weight.prose > _NOTICE_LENGTH / 2
    if weight.links > _LINKED_SHARE * weight.text and not is_section:
        return True
    text = text_of(element)  # With what is folded away, which weighs nothing.
    is_notice = reads_as_notice(text) and (
        not is_section or element.find(["a", "button", "form"]) is not None
    )
    return is_notice or (length_of(text) < _LABEL_LENGTH and _is_label(element, text))


def _is_label(element: Tag, text: str) -> bool:
    """Says whether a short element is neither a sentence nor among entries, as a menu's dishes are."""
    near = [*islice(element.parents, 2), element, *children_of(element)]
    is_sentence = text.endswith((".", "。")) and len(text.split()) > _LABEL_WORDS
    has_entries = element.name in _ENTRIES or element.find(_ENTRIES) or any(map(_has_twin, near))
    return not text or not (is_sentence or has_entries)


def _has_twin(element: Tag) -> bool:
    """Says whether an element is named as boilerplate, and a neighbour has the same classes."""
    twins = (element.find_previous_sibling(), element.find_next_sibling())
    is_alike = any(twin and attribute(twin, "class") == attribute(element, "class") for twin in twins)
    return is_alike and _NAMES.search(words_in(attribute(element, "class"))) is not None


def reads_as_notice(text: str) -> bool:
    """Says whether a short text is the site's own, such as a plea to subscribe or a notice of cookies."""
    if (length := length_of(text)) >= _NOTICE_LENGTH:
        return False
    is_own_topic = _SITE_TOPIC.search(text) and (length < _LABEL_LENGTH or _TO_READER.search(text))
    return bool(is_own_topic or _SITE_WORDING.search(text))


def open_panels(page: Tag) -> list[Tag]:
    """Returns the fixed panels and dialogs that are on screen, and hold prose that is not the site's own."""
    weights = Weights(page)

    def has_own_text(panel: Tag) -> bool:
        weight = weights[panel]
        if weight.prose < _LABEL_LENGTH or weight.links > _LINKED_SHARE * weight.text:
            return False
        text = text_of(panel)
        asks_consent = "cookie" in text.lower() and panel.find(["a", "button"]) is not None
        return not (asks_consent or reads_as_notice(text))

    return [element for element in elements_in(page) if _floats(element) and has_own_text(element)]


def is_frame_of_site(element: Tag) -> bool:
    """Says whether an element is marked as a part of the layout, which no article's own section would be."""
    is_landmark = _LANDMARKS & {element.name, attribute(element, "role")}
    return bool(is_landmark or _LAYOUT_NAMES.search(_own_names(element)))


def looks_like_comments(element: Tag) -> bool:
    """Says whether an element has what readers' comments have: a form, buttons, or entries with a link."""
    if element.name == "form" or element.find("form") or len(element.find_all("button", limit=2)) > 1:
        return True
    entries = [element.find_previous_sibling(), element.find_next_sibling(), *elements_in(element)]
    return element.find(["a", "img"]) is not None and any(is_comments(one) for one in entries if one)


def _is_navigation(element: Tag) -> bool:
    return element.name == "nav" or attribute(element, "role") in _NAVIGATION_ROLES


def _floats(element: Tag) -> bool:
    return attribute(element, "role") in _FLOATING_ROLES or element.has_attr("data-fixed")


def is_suspect(element: Tag) -> bool:
    """Says whether an element's tag, role or names are those of boilerplate other than comments."""
    role = attribute(element, "role")
    if _is_navigation(element) or _floats(element):
        return True
    if element.name in _CELLS:  # Without one, the rest of its row would slide under other headings.
        return False
    if element.name == "form":
        return not element.find(["input", "table", "pre"])
    if element.name == "button":
        is_question = text_of(element).endswith("?")  # The title of a folded answer.
        is_content = is_question or _is_within_text(element) or _enlarges_picture(element)
        return text_of(element).lower().startswith("copy") or not is_content
    if _LANDMARKS & {element.name, role} and not any(map(_is_content, element.parents)):
        return True
    names = _own_names(element)
    if _INLINE_NAMES.search(names):
        return True
    named = {match[0] for match in _NAMES.finditer(names)}
    is_quoted_post = named == {"social"} and element.find("blockquote")
    return bool(named) and not is_quoted_post and not _is_within_text(element)


def is_comments(element: Tag) -> bool:
    return element.name in BLOCKS - _CELLS and _COMMENTS.search(_own_names(element)) is not None


def is_headline(element: Tag) -> bool:
    return _HEADLINE.search(names_of(element)) is not None


def is_summary(element: Tag) -> bool:
    return _SUMMARY.search(names_of(element)) is not None


def is_correction(element: Tag) -> bool:
    is_named = any("correction" in names_of(one) for one in (element, element.parent) if one)
    return is_named or _CORRECTION.match(text_of(element)) is not None


def _enlarges_picture(button: Tag) -> bool:
    return button.find("img") is not None and button.find_parent("figure") is not None


def _is_content(element: Tag) -> bool:
    return element.name in ("article", "main", "section") or attribute(element, "role") == "main"


def _own_names(element: Tag) -> str:
    """Returns the words of an element's classes, and of its id unless that is an anchor for its title."""
    classes, name = _INCIDENTAL.sub("", attribute(element, "class")), attribute(element, "id")
    return words_in(f"{classes} {name}" if name and not _is_titled(element) else classes)


def _is_titled(element: Tag) -> bool:
    """Says whether an element is a title, or a section of a manual: their ids are the title's words."""
    if element.name in HEADINGS | {"dt"} or (element.parent and element.parent.name in HEADINGS):
        return True
    is_section = element.name == "section" or "section" in attribute(element, "class").split()
    return is_section and not _COMMENTS.fullmatch(attribute(element, "id")) and bool(element.find(HEADINGS))


def _is_within_text(element: Tag) -> bool:
    """Says whether an element is words of a sentence or a heading, or part of a table."""
    is_block = element.name in BLOCKS - {"td", "th", "tr"}
    return not is_block and element.find_parent([*HEADINGS, "p", "table", "code"]) is not None
