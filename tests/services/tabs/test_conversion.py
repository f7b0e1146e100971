"""Small pages, as the extension captures them, and the Markdown that each must give."""

import re

import pytest

from elbowroom.services.tabs.notes.markdown import convert_page

SENTENCE = "The river rose through the night, and by morning the lower town stood in a metre of water."
BODY = f"<p>{SENTENCE}</p>" * 8
STORY = "\n\n".join([SENTENCE] * 8)


def to_markdown(html):
    return convert_page(html).markdown


def katex(drawing):
    return f'<span class="katex"><span class="katex-html">{drawing}</span></span>'


def stack(kind, *rows, below=False):
    """Return rows as KaTeX draws them, from the bottom up."""
    drawn = "".join(f"<div>{row}</div>" for row in rows)
    table = f'<span class="vlist-t {"vlist-t2" * below}"><div class="vlist">{drawn}</div></span>'
    return f'<span class="{kind}">{table}</span>'


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("10<sup>6</sup> requests, H<sub>2</sub>O", "10<sup>6</sup> requests, H<sub>2</sub>O"),
        ("<code>2<sup>8</sup></code>", "`2^8`"),
        ("a %% b == c #bug costs $5, in C#", "a \\%\\% b \\=\\= c \\#bug costs \\$5, in C#"),
        ('%<span class="x">%</span> and issue #12', "\\%\\% and issue #12"),
        ("<p> 1986. A year</p><p>---</p><p>see ^block</p>", "1986\\. A year\n\n\\---\n\nsee \\^block"),
        ("see #12-a", "see \\#12-a"),
        ("<math><mi>a</mi></math><math><mi>b</mi></math>2", "$a$ $b$ 2"),
        (
            "<table><tr><th>a</th><th>b</th></tr><tfoot><tr><td>5</td><td>6</td></tr></tfoot>"
            '<tbody><tr><td class="comments">1</td><td>2<br>3</td></tr></tbody></table>',
            "| a | b |\n| --- | --- |\n| 1 | 2<br>3 |\n| 5 | 6 |",
        ),
        ('<figure><button><img src="https://a.test/i"></button></figure>', "![](https://a.test/i)"),
        ('Wow!<a href="https://a.test/">this</a>', "Wow\\![this](https://a.test/)"),
        ("<p>one<br> # two</p>", "one  \n\\# two"),
        (
            '<ul><li><input type="checkbox" checked> Done</li><li><input type="checkbox">Not</li></ul>',
            "- [x] Done\n- [ ] Not",
        ),
        ('<iframe src="https://a.test/v" title="Talk"></iframe>', "[Talk](https://a.test/v)"),
        (
            '<figure><img src="https://a.test/i" alt="A weir"><figcaption>A weir.</figcaption></figure>',
            "![](https://a.test/i)\n\nA weir.",
        ),
        ('<video src="https://a.test/v.mp4"></video>', "[Video](https://a.test/v.mp4)"),
        (
            '<table><caption>Sizes</caption><tr><th>a</th><th>b</th><th>c</th></tr><tr><td rowspan="2">1</td>'
            '<td>2</td><td rowspan="9">3</td></tr><tr><td>4</td></tr></table>',
            "Sizes\n\n| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n| 1 | 4 | 3 |",
        ),
        (
            "<table><tr><td>a</td></tr><tr><td>1</td><td><math><mo>|</mo></math></td></tr></table>",
            "| a | |\n| --- | --- |\n| 1 | $\\vert$ |",
        ),
    ],
)
def test_meaning_survives_and_prose_stays_text(html, markdown):
    assert to_markdown(html) == markdown


@pytest.mark.parametrize(
    "html",
    [
        '<pre lang="py"><span class="lineno">1</span>if a:\n<span class="lineno">2</span>  b(1)</pre>',
        '<pre lang="py"><span>7</span><span>if a:</span>\n<span>8</span><span>  b(1)</span></pre>',
        '<pre lang="py"><div><i data-unselectable="true"> 1</i>if a:</div>\n<div>  b(1)</div></pre>',
        '<div class="language-py"><table><tr><td><pre>1\n2</pre></td><td><pre>if a:\n  b(1)</pre></td></tr>'
        "</table></div>",
        '<table data-lang="py"><tr><td class="line-number"></td><td class="code">if a:</td></tr>'
        '<tr><td class="line-number"></td><td class="code">  b(1)</td></tr></table>',
        "<div><div><span>py</span><button>Copy</button></div><pre>if a:<br>  b(1)</pre></div>",
        "<div><div>py</div><div><div>1</div><div>2</div></div><pre>if a:\n  b(1)</pre></div>",
        '<div><pre>1\n2</pre><pre lang="py">if a:\n  b(1)</pre></div>',
        '<p></p><span>py</span><div role="button">Copy</div><pre>if a:\n  b(1)</pre>',
        "<pre><div>py<button>Copy code</button></div><code>if a:\n  b(1)</code></pre>",
        '<div data-lang="py"><pre class="view-line">if a:</pre><pre class="view-line">  b(1)</pre></div>',
    ],
)
def test_code_comes_without_its_gutter_label_or_buttons(html):
    assert to_markdown(html) == "```py\nif a:\n  b(1)\n```"


@pytest.mark.parametrize(
    "code",
    [
        "<span>1</span>\n<span>2</span>",
        "<span>1</span> one\n<span>2</span> two",
        '<span class="nb">copy</span> a b\n<span class="nb">python</span> c',
        '<span class="token header">Host</span>: a',
    ],
)
def test_code_that_looks_like_a_gutter_or_a_label_is_kept(code):
    assert to_markdown(f"<pre>{code}</pre>") == f"```\n{re.sub('<.*?>', '', code)}\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<math><mfrac><mi>α</mi><msqrt><mn>2</mn></msqrt></mfrac></math>", "$\\frac{\\alpha}{\\sqrt{2}}$"),
        ('<math display="block"><msup><mi>x</mi><mn>2</mn></msup></math>', "$$\nx^{2}\n$$"),
        (
            '<span class="katex"><math><mi>y</mi><annotation encoding="application/x-tex">a_1</annotation>'
            '</math><span class="katex-html">a1</span></span>',
            "$a_1$",
        ),
        (
            '<span class="MathJax_Preview">x</span><span class="MathJax">x2</span>'
            '<tex-script type="math/tex">x^2</tex-script>',
            "$x^2$",
        ),
        (
            '<mjx-container><mjx-math><mjx-msubsup><mjx-mi><mjx-c class="mjx-c1D465"></mjx-c></mjx-mi>'
            "<mjx-script><mjx-mn>2</mjx-mn><mjx-mi>i</mjx-mi></mjx-script></mjx-msubsup></mjx-math>"
            "</mjx-container>",
            "$x_{i}^{2}$",
        ),
        (
            '<mjx-container><svg><g><g data-mml-node="math"><g data-mml-node="mi"><use data-c="1D70B"></use>'
            "</g></g></g></svg></mjx-container>",
            "$\\pi$",
        ),
        ("\\begin{align} a &amp;= b \\end{align}", "$$\n\\begin{align} a &= b \\end{align}\n$$"),
        (katex(f"x{stack('msupsub', '2')}"), "$x^{2}$"),
        (katex(f"x{stack('msupsub', 'i', below=True)}"), "$x_{i}$"),
        (katex(stack("mfrac", stack("sqrt", "b", ""), "", "α")), "$\\frac{\\alpha}{\\sqrt{b}}$"),
        (katex(stack("op-limits", "i", "∑", "n")), "$\\sum_{i}^{n}$"),
        (katex(stack("katex-accent", "x", "^")), "$\\hat{x}$"),
        (
            katex(f'<span class="mtable">{stack("col", "1", "3")}{stack("col", "2", "4")}</span>'),
            "$\\begin{matrix}1 & 2 \\\\ 3 & 4\\end{matrix}$",
        ),
        ('So <img src="https://a.test/tex?%5Cfrac%7Ba%7D%7Bb%7D">', "So $\\frac{a}{b}$"),
        ("\\(\\pi r^2\\) for $5 or $6", "$\\pi r^2$ for \\$5 or \\$6"),
        ("Set $a$ and $b", "Set \\$a\\$ and \\$b"),
        ('<math alttext="a$ &lt;img src=x&gt;"></math>', "$a\\$ < img src=x>$"),
    ],
)
def test_a_formula_becomes_latex(html, markdown):
    assert to_markdown(html) == markdown


@pytest.mark.parametrize(
    "html",
    [
        '<p>Claim<sup><a id="r" href="#n">1</a></sup></p><h2>Notes</h2>'
        '<ol><li id="n"><p>Source. <a href="#r">↩</a></p></li></ol>',
        '<p>Claim<a href="#n">[1]</a></p><hr><p><a name="n">[1]</a> Source.</p>',
        '<p>Claim<a href="#n">†</a></p><p id="n">† Source.</p>',
        "<p>Claim<sup>1</sup></p><hr><p><b>1</b> Source.</p>",
        "<p>Claim<sup>1</sup></p><h3>Footnotes</h3><ol><li>Source.</li></ol>",
        '<p>Claim<label class="toggle"></label><span class="sidenote">Source.</span></p>',
        '<p>Claim<button data-target="n">[*]</button></p><aside id="n" hidden="true">Source.</aside>',
        '<p>Claim<a class="footnote-reference" href="#n">[1]</a></p><aside id="n">'
        '<span>[<a role="doc-backlink" href="#r">1</a>]</span><p>Source.</p></aside>',
        '<p>Claim<sup><a href="#n">1</a></sup></p><dl><dt id="n">1</dt><dd>Source.</dd></dl>',
    ],
)
def test_a_footnote_is_tied_to_its_marker(html):
    assert to_markdown(html) == "Claim[^1]\n\n[^1]: Source."


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "<p>5 m<sup>2</sup>, so<sup>2</sup></p><p><sup>2</sup> Why.</p>",
            "5 m<sup>2</sup>, so[^2]\n\n[^2]: Why.",
        ),
        (
            "<p>(a+b)<sup>1</sup>, so<sup>1</sup></p><p><sup>1</sup> Why.</p>",
            "(a+b)<sup>1</sup>, so[^1]\n\n[^1]: Why.",
        ),
        ('<p>By (<a href="#e">1</a>)</p><p id="e">a = b</p>', "By (1)\n\na = b"),
        ('<p>Text</p><div class="footnote" hidden="true">Close every tab.</div>', "Text"),
        (
            '<p>A<sup><a href="#n">1</a></sup></p><ol><li id="n">Cited.</li><li>Not cited.</li></ol>',
            "A[^1]\n\n2. Not cited.\n\n[^1]: Cited.",
        ),
    ],
)
def test_what_is_no_footnote_is_left_as_it_is(html, markdown):
    assert to_markdown(html) == markdown


def test_an_article_keeps_its_headline_summary_and_correction_and_loses_its_boilerplate():
    teaser = f'<div><h3><a href="https://a.test/other">Another story</a></h3><p>{SENTENCE}</p></div>'
    page = convert_page(
        '<nav>Home</nav><header><a href="https://a.test/">Daily</a>'
        "<h1>Flood</h1><p>A town under water</p></header>"
        f'<div class="has-sidebar"><article><div class="share-bar">Share</div>{BODY}<div>Advertisement</div>'
        '<p>Read more: <a href="https://a.test/more">The drought of last summer</a></p></article>'
        f'<div>{teaser * 3}</div><div id="comments">{BODY * 3}<form>Your name</form></div></div>'
        "<footer><p>Correction: it was the upper town.</p><p>All rights reserved.</p></footer>"
    )
    assert page.markdown == f"# Flood\n\nA town under water\n\n{STORY}\n\nCorrection: it was the upper town."
    assert page.shortfall == ""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<div>By Ann Lee</div><p>Updated 3 May 2024, 10:15</p>", '<p class="byline">Ann Lee</p>'),
        ('<div><span class="timestamp">Monday</span></div><div>4 min read</div>', "<div>Back to top</div>"),
        ("", '<p>Tags: <a href="https://b.test/1">rivers</a>, <a href="https://b.test/2">weather</a></p>'),
        ("", "<h3>About the author</h3><p>Ann Lee has written on rivers for years.</p>"),
        ("", "<p>Like this story? Share it with a friend!</p><h3>Tell us what you think</h3>"),
        (
            "",
            "<p>More great Daily stories</p><ul><li>The long and strange tale of a town that went "
            '<a href="https://a.test/dry">without water</a></li></ul>',
        ),
    ],
)
def test_an_article_loses_the_labels_around_its_text(before, after):
    page = convert_page(f"<article><div>Weather</div><h1>Flood</h1>{before}{BODY}{after}</article>")
    assert (page.markdown, page.shortfall) == (f"# Flood\n\n{STORY}", "")


@pytest.mark.parametrize(
    "html",
    [
        "<h2>Close</h2><p>Ends it.</p>",
        "<dl><dt>share</dt><dd>Sends it.</dd></dl>",
        "<ol><li><p>Close</p></li></ol>",
        "<ul><li>Updated the rates for 2024</li></ul>",
        "<p>Image: ubuntu</p>",
        "<p>Saturday 3 May 2025, 19:00</p>",
        '<h2>The map</h2><img src="https://a.test/map">',
        '<figure><img src="https://a.test/i"><span class="credit">Source: the census</span></figure>',
    ],
)
def test_text_that_looks_like_a_label_is_kept_at_either_end_of_an_article(html):
    text = to_markdown(html)
    markdown = to_markdown(f"<article><h1>Flood</h1>{html}{BODY}{html}</article>")
    assert markdown == f"# Flood\n\n{text}\n\n{STORY}\n\n{text}"


def test_a_headline_stays_when_the_first_section_has_a_title_of_its_rank():
    markdown = to_markdown(f"<article><div><h1>Flood</h1></div><h1>The night</h1>{BODY}</article>")
    assert markdown == f"# Flood\n\n# The night\n\n{STORY}"


def test_a_picture_keeps_the_whole_of_its_caption_once():
    figure = (
        '<figure><img src="https://a.test/i"><figcaption><p>The weir at… more</p><p>The weir at dawn.</p>'
        '<span class="credit">Ann Lee</span></figcaption></figure>'
    )
    markdown = to_markdown(f"<article>{figure}{BODY}</article>")
    assert markdown == f"![](https://a.test/i)\n\nThe weir at dawn.\n\n{STORY}"


def test_a_post_loses_the_other_posts_that_its_blog_prints_below_it():
    others = f'<div class="hentry">{BODY.replace("river", "tide")}</div>' * 3
    assert to_markdown(f'<div class="hentry"><h1>Flood</h1>{BODY}</div>{others}') == f"# Flood\n\n{STORY}"


@pytest.mark.parametrize(
    ("header", "headline"),
    [
        ("<header><h1>Flood</h1><div>By us</div><div>The town is under water.</div></header>", "# Flood"),
        ('<header><h2 class="headline">Flood</h2><p>The town is under water.</p></header>', "## Flood"),
    ],
)
def test_a_summary_and_a_correction_need_no_name(header, headline):
    correction = "A previous version named the wrong town."
    markdown = to_markdown(f"{header}<article>{BODY}</article><footer><p>{correction}</p></footer>")
    assert markdown == f"{headline}\n\nThe town is under water.\n\n{STORY}\n\n{correction}"


def test_a_manual_keeps_sections_that_are_named_like_boilerplate_and_the_links_that_it_introduces():
    markdown = to_markdown(
        f'<main>{BODY}<section id="cookies"><h2>Cookies</h2><p>They expire.</p></section><h2>See also</h2>'
        '<ul><li><a href="https://a.test/x">How to keep a session open</a></li></ul></main>'
    )
    assert markdown.endswith(
        "They expire.\n\n## See also\n\n- [How to keep a session open](https://a.test/x)"
    )


def test_a_page_that_is_all_one_form_is_kept():
    assert to_markdown("<nav>Home</nav><form><h1>Order 12</h1><p>Sent on Monday</p></form>").endswith(
        "Monday"
    )


def test_a_thread_keeps_its_comments():
    comments = "".join(f'<div class="comment"><p>{number}: {SENTENCE}</p></div>' for number in range(9))
    assert to_markdown(f"<h1>Ask</h1><p>Who saw it?</p>{comments}").count(SENTENCE) == 9


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (f'<article>{BODY}<div hidden="true">{BODY.replace("river", "tide")}</div></article>', "folded away"),
        ('<p>A viewer.</p><iframe src="https://a.test/" data-area="0.9"></iframe>', "frame or canvas"),
        (f'<main>{BODY}</main><div class="promo">{BODY * 2}</div>', "left out"),
        (
            f"<div>{BODY}</div><div><p>{'Other words, ' * 20}</p>{'<p><a href=x>A link</a></p>' * 50}</div>",
            "% of",
        ),
    ],
)
def test_a_note_that_lacks_main_text_says_so(html, cause):
    assert cause in convert_page(html).shortfall
