"""Whole pages, captured in Chromium: each note holds all of its page's prose, or says that it does not."""

import pytest

from elbowroom.services.tabs.notes.markdown import convert_page
from tests.support.capture import capturing

SHOWN = [
    f"Paragraph {number} tells how the kiln is loaded, fired and left to cool overnight."
    for number in range(4)
]
REST = [
    f"Part {number} explains why a glaze crawls when the bisque was dusty or still damp."
    for number in range(8)
]
PANEL = [f"Note {number}: the cones must stand where the spy hole shows them to you." for number in range(2)]
DISHES = ["Duck confit 24", "Leek tart 11", "Plum sorbet 7"]
REVIEWS = [f"<a href=/x>The complete book of clay and glazes</a> {text}" for text in REST]
SOURCES = [f"<a href=/x#y>{text}</a>" for text in REST]
REPLIES = [f"<p>{text}</p><button>Up</button>" for text in REST]
LINKS = [f"<a href=/x>{dish}</a>" for dish in DISHES]


def each(tag, texts, attributes=""):
    return "".join(f"<{tag} {attributes}>{text}</{tag}>" for text in texts)


INTRO = f"<h1>Kilns</h1>{each('p', SHOWN)}"
PROSE = each("p", REST)
MORE = "<button>Read more</button>"
ACCORDION = "".join(
    f'<div class="accordion-item"><h2 class="accordion-header"><button class="accordion-button collapsed" '
    f'data-bs-target="#a{number}">Question {number}</button></h2><div id="a{number}" '
    f'class="accordion-collapse collapse"><div class="accordion-body">{answer}</div></div></div>'
    for number, answer in enumerate(REST)
)
TABS = each("div", [f'<a href="#{name}">{name}</a>' for name in ("one", "two")])


@pytest.fixture(scope="module")
def convert():
    with capturing() as capture:
        yield lambda body: convert_page(capture(f"<style>.collapse {{ display: none }}</style>{body}"))


@pytest.mark.parametrize("wrapper", ["<article>$</article>", "<main><div>$</div></main>", "$"])
@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        (f'<p>And so<span style="display: none"> {" ".join(REST)}</span></p>{MORE}', REST),
        (each("p", REST, "hidden") + MORE, REST),
        (f"<ol hidden>{each('li', REST)}</ol><a href='#'>Weiterlesen</a>", REST),
        (
            f'<button aria-controls="r">More</button><div id="r" class="read-more" hidden>{PROSE}</div>',
            REST,
        ),
        (f'<div style="visibility: hidden">{each("p", REST)}</div>{MORE}', REST),
        (f"<details><summary>Why?</summary>{each('p', REST)}</details>", ["Why?", *REST]),
        (ACCORDION, [*(f"Question {number}" for number in range(8)), *REST]),
        (f'{TABS}<p id="one">{REST[0]}</p><div id="two" hidden>{each("p", REST[1:])}</div>', REST),
        (f'<section class="recommendations"><h2>Advice</h2>{each("p", REST[:2])}</section>', REST[:2]),
        (f'<div id="cookies"><ul>{each("li", DISHES)}</ul><p>{REST[0]}</p></div>', [*DISHES, REST[0]]),
        (f'<div class="menu"><ul>{each("li", DISHES)}</ul></div>', DISHES),
        (f'<div class="comments"><h2>Comments in code</h2>{each("p", REST[:2])}</div>', REST[:2]),
        (f"<aside>{each('p', REST[:2])}</aside><p>{REST[2]}</p>", REST[:3]),
        (
            each("div", [f'<div class="menu-title">{dish}</div>' for dish in DISHES], 'class="menu-item"'),
            DISHES,
        ),
        (each("p", REST[:1], 'class="recommended"'), REST[:1]),
        (
            f'<div class="related"><h2>Books</h2>{each("p", REVIEWS)}</div>',
            REST,
        ),
        (
            f'<button>Glazes</button><div style="max-height: 0; overflow: hidden">{PROSE}</div>',
            ["Glazes", *REST],
        ),
        (f'<button aria-controls="open">Glazes</button><div id="open">{PROSE}</div>', ["Glazes", *REST]),
    ],
    ids=range(18),
)
def test_text_that_is_folded_or_named_like_clutter_goes_into_the_note(convert, wrapper, html, wanted):
    page = convert(f"<nav><a href='/'>Home</a></nav>{wrapper.replace('$', INTRO + html)}")
    assert [text for text in [*SHOWN, *wanted] if text not in page.markdown] == []
    assert (page.shortfall, "Read more" in page.markdown, "Home" in page.markdown) == ("", False, False)


@pytest.mark.parametrize(
    "html",
    [
        f'<button>Next</button><div style="position: absolute; left: -9999px">{PROSE}</div>',
        f'<button aria-controls="r">Lire la suite</button><div id="r" role="dialog" hidden>{PROSE}</div>',
        f"<button>Sources</button><ol hidden>{each('li', SOURCES)}</ol>",
        f'<iframe srcdoc="{PROSE}"></iframe>',
        f"<svg><foreignObject>{PROSE}</foreignObject></svg>",
        each("p", [f"{text} Copyright lasts for seventy years." for text in REST], "class=copyright"),
        f'<div class="comments"><h2>Comments in code</h2>{PROSE}<button>Copy</button></div>',
        f"<pre>start()<span hidden>{' '.join(REST)}</span></pre><button>Expand</button>",
    ],
    ids=range(8),
)
def test_text_in_an_odd_place_goes_into_the_note(convert, html):
    page = convert(f"<article>{INTRO}{html}</article>")
    assert ([text for text in REST if text not in page.markdown], page.shortfall) == ([], "")


@pytest.mark.parametrize(
    "html",
    [
        '<h3><button aria-expanded="false">Glazes</button></h3>',
        '<button aria-expanded="false" aria-controls="r">Alles</button><div id="r"></div>',
        '<a href="javascript:void(0)">Read more</a>',
        "<button>続きを読む</button>",
        '<div aria-busy="true"></div>',
    ],
    ids=range(5),
)
def test_text_that_is_still_to_be_fetched_keeps_the_tab_open(convert, html):
    assert "yet to fetch" in convert(f"<article>{INTRO}{html}</article>").shortfall


@pytest.mark.parametrize("attributes", ['style="position: fixed"', 'role="dialog"'])
@pytest.mark.parametrize("layout", ["<article>{}{}</article>", "<main>{}</main>{}"])
def test_a_panel_that_floats_over_the_page_goes_into_the_note(convert, layout, attributes):
    page = convert(layout.format(INTRO + PROSE, f"<div {attributes}>{each('p', PANEL)}</div>"))
    assert (page.markdown, page.shortfall) == ("\n\n".join(["# Kilns", *SHOWN, *REST, *PANEL]), "")


def test_a_caption_outside_the_article_goes_into_the_note(convert):
    long_text = each("p", [f"{number}: {text}" for number in range(5) for text in REST])
    links = each("div", LINKS * 9)
    page = convert(f"<main><figcaption>{PANEL[0]}</figcaption>{links}<div>{long_text}</div></main>")
    assert (page.markdown.endswith(PANEL[0]), page.shortfall) == (True, "")


@pytest.mark.parametrize(
    ("html", "doubt"),
    [
        ('<div id="sentinel"></div>', "scroll"),
        ('<div class="text-skeleton"><div></div></div>', "scroll"),
        ("<p>Loading…</p>", "scroll"),
        ('<div hx-get="/rest" hx-trigger="revealed"></div>', "scroll"),
        (f'<div style="height: 9000px"><p>{PANEL[0]}</p></div>', "scroll"),
        ('<nav><a href="?page=2">2</a></nav>', "next page"),
        ('<a href="/2/">Next</a>', "next page"),
        ('<a href="/glazes/2/">Glazes</a>', ""),
        ('<figure><div class="skeleton"></div></figure>', ""),
        ('<div id="comments"><p>Loading…</p></div>', ""),
    ],
    ids=range(10),
)
def test_a_page_that_goes_on_after_a_scroll_or_in_a_next_page_stays_open(convert, html, doubt):
    found = convert(f"<article>{INTRO}{PROSE}{html}</article>").doubt
    assert doubt in found if doubt else not found


def test_replies_that_far_outweigh_a_short_text_keep_the_tab_open(convert):
    replies = f'<div class="replies">{each("div", REPLIES * 2)}</div>'
    assert "comments" in convert(f"<main><div>{INTRO}</div>{replies}</main>").shortfall


def test_short_lines_count_when_they_are_hidden(convert):
    verse = each("div", [f"The {number}th line of a poem" for number in range(9)])
    assert "hidden" in convert(f"<article>{INTRO}<div hidden>{verse}</div></article>").shortfall


@pytest.mark.parametrize(
    "style", ["body { visibility: hidden }", "html { display: none }", "div { opacity: 0 }"]
)
def test_a_page_that_a_script_has_yet_to_reveal_is_saved_whole(convert, style):
    page = convert(f"<style>{style}</style><div>{INTRO}</div>")
    assert (page.markdown, page.shortfall) == ("\n\n".join(["# Kilns", *SHOWN]), "")


@pytest.mark.parametrize("attributes", ["hidden", 'class="promo" hidden', 'style="opacity: 0"'])
def test_hidden_text_that_nothing_opens_is_not_shown_but_keeps_the_tab_open(convert, attributes):
    page = convert(f"<article>{INTRO}<div {attributes}>{each('p', REST)}</div></article>")
    assert "glaze" not in page.markdown
    assert "folded away or hidden" in page.shortfall


def test_read_more_keeps_the_tab_open_only_if_its_text_is_still_to_be_fetched(convert):
    assert "yet to fetch" in convert(f"<article>{INTRO}{MORE}</article>").shortfall
    cropped = f'<div style="height: 20px; overflow: hidden">{PROSE}</div>'
    assert convert(f"<article>{INTRO}{cropped}{MORE}</article>").shortfall == ""


def test_entries_that_look_like_teasers_are_not_lost_in_silence(convert):
    entries = each("div", [f'<h2><a href="/{len(text)}">A glaze</a></h2><p>{text}</p>' for text in REST])
    page = convert(f"<article>{INTRO}{entries}</article>")
    assert page.shortfall or all(text in page.markdown for text in REST)


@pytest.mark.parametrize(
    "clutter",
    [
        f'<div class="menu">{"".join(LINKS)}</div>',
        '<div id="cookies">We use cookies to remember your choices and to measure how this site is used, '
        "as our policy explains at some length.</div>",
        f"<button>Sections</button><ul hidden>{each('li', LINKS)}</ul>",
        f'<button>Settings</button><div role="dialog" hidden>{each("p", REST[:2])}</div>',
        f"{MORE}<div hidden>{each('p', SHOWN[:1])}</div>",
        f'<div style="position: fixed">Wir nutzen Cookies. {REST[0]} {REST[1]}<button>OK</button></div>',
    ],
    ids=range(6),
)
def test_what_is_shown_to_be_clutter_is_left_out_and_the_tab_can_close(convert, clutter):
    page = convert(f"<article>{INTRO}{clutter}</article>")
    assert page.markdown.removesuffix("\n\nSettings") == "\n\n".join(["# Kilns", *SHOWN])
    assert page.shortfall == ""


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<pre>2<sup>31</sup> x<sub>i+1</sub></pre>", "```\n2^31 x_(i+1)\n```"),
        ("<ol reversed><li>b</li><li>a</li></ol>", "- 2\\. b\n- 1\\. a"),
        ("<ol type=a><li>x</li><li>y</li></ol>", "- a. x\n- b. y"),
        ('<ol start=4 style="list-style: upper-roman"><li>x</li></ol>', "- IV. x"),
        ("<ruby>漢字<rp>（</rp><rt>かんじ</rt><rp>）</rp></ruby>です", "漢字(かんじ)です"),
        ("<strong>注意：</strong>窑温", "<strong>注意：</strong>窑温"),
        ("<code>$= dv.run()</code> <code>= this.a</code>", "\\$\\= dv\\.run\\(\\) \\= this\\.a"),
        ("<pre>=SUM(A1) &lt; 2</pre>", "<pre>=SUM(A1) &lt; 2</pre>"),
        ("<h1> </h1><p>Text</p>", "Text"),
    ],
)
def test_the_note_says_what_the_page_shows_and_runs_nothing(convert, html, markdown):
    assert convert(html).markdown == markdown
