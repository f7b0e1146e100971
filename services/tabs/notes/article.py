"""Picks a page's main content.

The *core* is the element that directly holds the most prose. Boilerplate around it is removed. The article is
then the ancestor of the core that adds more prose than clutter, with its headline, summary and corrections.
"""

from collections import defaultdict

from attrs import frozen
from bs4 import Tag

from elbowroom.services.tabs.notes.boilerplate import (
    is_comments,
    is_correction,
    is_frame_of_site,
    is_headline,
    is_summary,
    is_suspect,
    looks_like_clutter,
    looks_like_comments,
)
from elbowroom.services.tabs.notes.elements import BLOCKS, attribute, elements_in, is_within, text_of
from elbowroom.services.tabs.notes.labels import reads_as_byline, remove_labels
from elbowroom.services.tabs.notes.promotions import (
    find_other_posts,
    find_teasers,
    own_site,
    remove_promotions,
)
from elbowroom.services.tabs.notes.weights import PROSE_LENGTH, Weights

# With less prose than this, a page is a listing, a thread or an application, and all of it matters.
_ARTICLE_LENGTH = 400
# A text that is shorter, and is far outweighed by its replies, may be the question of a thread.
_QUESTION_LENGTH = 600
# Prose within boilerplate is taken for the core only if it outweighs the rest tenfold.
_BOILERPLATE_DISCOUNT = 0.1
# A wider element must bring this much prose for each character of links and labels that it brings.
_CLUTTER_COST = 2.0
# A summary or a correction is a paragraph or two.
_FRAMING_LENGTH = 1000
_GROUPINGS = frozenset({"tr", "tbody", "thead", "ul", "ol", "li", "dl", "dd"})


@frozen
class Article:
    """The elements to write, in order, and what they were picked from.

    `region` is what the page calls its content, without its boilerplate. `rival` is the most prose that any
    one piece of boilerplate held, or all of it within the core, or all that lies outside both the article and
    the region. Comments count only if they far outweigh a short text.
    """

    parts: list[Tag]
    region: Tag
    rival: int


def keep_article(page: Tag, panels: list[Tag]) -> Article:
    """Removes what is shown to be boilerplate, and returns the page's main content, with these panels."""
    weights = Weights(page)
    elements = elements_in(page)
    site = own_site(page)
    suspects = list(filter(is_suspect, elements))
    comments = list(filter(is_comments, elements))
    # These surround an article, but are the point of a thread or an index.
    teasers = find_teasers(page, site, weights)
    other_pages = [*teasers, *find_other_posts(page)]
    core = _core(page, weights, suspects + comments + other_pages)
    scope = _main_region(page, core, weights)
    headline = _headline(elements, core, weights)
    region = _declared_region(scope, core, headline)

    def is_confirmed(suspect: Tag) -> bool:
        is_beside = not is_within(suspect, core if is_frame_of_site(suspect) else region)
        return is_beside or looks_like_clutter(suspect, weights)

    boilerplate = list(filter(is_confirmed, suspects))
    comments = [one for one in comments if is_confirmed(one) or looks_like_comments(one)]
    responses = comments + other_pages
    in_responses = {id(one) for element in responses for one in [element, *elements_in(element)]}
    own_prose = sum(
        weights[one].own_prose for one in [core, *elements_in(core)] if id(one) not in in_responses
    )
    replies = max((weights[one].prose for one in comments if is_within(one, region)), default=0)
    is_article = id(core) not in in_responses and own_prose >= _ARTICLE_LENGTH / 2

    corrections = [
        element
        for element in elements
        if 0 < weights[element].own_prose < _FRAMING_LENGTH
        and id(element) not in in_responses
        and is_correction(element)
    ]
    framing = [headline, *_summaries(headline, weights), *corrections] if headline else corrections
    framing += (panel for panel in panels if is_within(panel, page) and not is_within(core, panel))
    # Within the text itself, what looks like teasers can be the entries of a "ten best".
    cards = {id(one) for card in teasers if is_within(card, core) for one in [card, *elements_in(card)]}
    teased = sum(weights[one].own_prose for one in elements if id(one) in cards)
    near = [one for one in boilerplate if is_within(one, scope) or not looks_like_clutter(one, weights)]
    _remove(boilerplate + responses if is_article else boilerplate, core, framing, weights)
    removed = (one for one in near if not is_within(one, page) and id(one) not in in_responses)
    rival = max((weights[one].prose for one in removed if one.name != "footer"), default=0)

    if is_article and own_prose < min(_QUESTION_LENGTH, replies / 2):
        rival = max(rival, replies)

    weights = Weights(page)
    rival = max(rival, own_prose + teased - weights[core].prose)
    root = scope
    if is_article and weights[scope].prose >= max(_ARTICLE_LENGTH, weights[scope].text / 8):
        root = _widen(core, weights)
    if is_article:
        remove_promotions(root, site, weights)
        remove_labels(root, framing, weights)
    if is_within(root, region):
        rival = max(rival, weights[page].prose - weights[region].prose)
    parts = [root]
    for part in framing:
        if not any(is_within(part, other) or is_within(other, part) for other in parts):
            parts.append(part)
    order = {id(element): place for place, element in enumerate(elements)}
    return Article(sorted(parts, key=lambda part: order.get(id(part), -1)), region, rival)


def _declared_region(scope: Tag, core: Tag, headline: Tag | None) -> Tag:
    """Returns what the page calls its content: its `main`, or else the `article` with the headline."""
    articles = [one for one in [core, *core.parents] if one.name == "article"]
    if scope.parent is None and articles and not articles[-1].find_next_sibling("article"):
        return articles[-1] if headline and is_within(headline, articles[-1]) else scope
    return scope


def _main_region(page: Tag, core: Tag, weights: Weights) -> Tag:
    """Returns the region that the page calls main, unless its text is elsewhere."""
    for element in [core, *core.parents]:
        if element.name == "main" or attribute(element, "role") == "main":
            return element
    main = page.find("main") or page.find(role="main")
    is_sparse = weights[core].prose < _ARTICLE_LENGTH or (
        main and weights[main].prose > 0.9 * weights[core].prose
    )
    return main if main and is_sparse and weights[main].text >= weights[page].text / 10 else page


def _core(page: Tag, weights: Weights, boilerplate: list[Tag]) -> Tag:
    """Returns the element whose children, and less so whose grandchildren, hold the most prose."""
    # A wrapper named for the sidebar that it makes room for still holds the headline.
    marked = {id(element) for element in boilerplate if not element.find(["h1", "main"])}
    scores: defaultdict[int, float] = defaultdict(float)
    holders = {}
    for element in [page, *elements_in(page)]:
        if prose := weights[element].own_prose:
            lineage = [element, *element.parents]
            discount = _BOILERPLATE_DISCOUNT ** sum(id(one) in marked for one in lineage)
            holds_paragraphs = element is page or (element.name == "div" and element.find("br"))
            above = lineage if holds_paragraphs else lineage[1:]
            candidates = (one for one in above if one.name in BLOCKS and one.name not in _GROUPINGS)
            for holder, share in zip(candidates, (1, 0.5, 0.25), strict=False):
                holders[id(holder)] = holder
                scores[id(holder)] += prose * share * discount
    return holders[max(scores, key=scores.__getitem__)] if scores else page


def _headline(elements: list[Tag], core: Tag, weights: Weights) -> Tag | None:
    """Returns the last `h1` before the core's first prose, or else an `h2` that is named as the headline.

    A short `h1` that is a link is the site's name.
    """
    headline = lesser = None
    for element in elements:
        if element.name == "h1" and weights[element].text:
            is_logo = weights[element].is_mostly_links and weights[element].text < 30
            headline = headline if is_logo else element
        elif element.name == "h2" and is_headline(element) and not weights[element].is_mostly_links:
            lesser = element
        elif weights[element].own_prose and is_within(element, core):
            break
    return headline or lesser


def _summaries(headline: Tag, weights: Weights) -> list[Tag]:
    """Returns the summary that follows a headline, known by its name or by standing beside it."""
    following = [one for one in headline.find_all_next(True, limit=25) if not is_within(one, headline)]
    named = [one for one in following if is_summary(one) and 0 < weights[one].text < _FRAMING_LENGTH]
    beside = [one for one in headline.find_next_siblings(True, limit=2) if one.name in ("p", "h2")]
    if not named and (header := headline.find_parent("header")):
        sentences = (one for one in following if weights[one].own_prose and text_of(one).endswith("."))
        named = [one for one in sentences if is_within(one, header) and not one.find_parent("figure")]
    return [
        one
        for one in [*named[:1], *beside]
        if not (
            weights[one].is_mostly_links
            or is_suspect(one)
            or (weights[one].text < PROSE_LENGTH and reads_as_byline(one))
        )
    ]


def _remove(boilerplate: list[Tag], core: Tag, spared: list[Tag], weights: Weights) -> None:
    """Removes boilerplate, but none that holds the core or is most of it. What is spared takes its place."""
    untouched = {id(one) for one in [core, *core.parents, *spared]}
    for element in boilerplate:
        is_body = _is_most_of(core, element, weights)
        if id(element) not in untouched and element.parent and not (is_body and not is_comments(element)):
            element.replace_with(*{id(one): one for one in spared if is_within(one, element)}.values(), "")


def _is_most_of(core: Tag, element: Tag, weights: Weights) -> bool:
    if not weights[core].prose:  # Such a page may be one form, or one fixed panel.
        return element.name != "nav" and weights[element].text > 0.8 * weights[core].text
    return weights[element].prose > weights[core].prose / 2 and is_within(element, core)


def _widen(core: Tag, weights: Weights) -> Tag:
    """Returns the core, or the ancestor that adds the rest of a text which is split into sections."""

    def worth(element: Tag) -> float:
        weight = weights[element]
        return weight.prose - _CLUTTER_COST * (weight.text - weight.prose - weight.headings)

    best = core
    for ancestor in core.parents:
        is_declared = ancestor.name == "article" and weights[ancestor].prose > weights[best].prose * 1.1
        adds_only_text = weights[ancestor].links == weights[best].links and ancestor.parent is not None
        if is_declared or adds_only_text or worth(ancestor) > worth(best) + 0.1 * weights[best].prose:
            best = ancestor
    return best
