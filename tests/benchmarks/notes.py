"""How faithful notes are: `python -m tests.benchmarks.notes --articles DIR --fixtures DIR`. Needs Chromium.

`--articles` is a checkout of scrapinghub/article-extraction-benchmark, and `--fixtures` one of
kepano/defuddle. Each page is captured by the extension's own code, with its scripts and network off.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from html import escape
from pathlib import Path
from statistics import mean

from markdown_it import MarkdownIt

from elbowroom.services.tabs.notes.markdown import convert_page
from tests.benchmarks.measure import print_table
from tests.support.capture import capturing

_FORMULA = re.compile(r"(?<!\\)\$\$?((?:\\.|[^$\\])+)\$\$?", re.DOTALL)


def words(markdown):
    """Count the words that a reader sees: not addresses, images' descriptions or tags."""
    shown = re.sub(
        r"!\[(?:\\.|[^]\\])*\]\(\S*?\)|(?<=\])\(\S*?\)|</?(?:su[bp]|br|strong|em|pre)>", "", markdown
    )
    return Counter(re.findall(r"\w+", shown.lower()))


def precision_and_recall(markdown, truth):
    """Compare the note's words with the article's, counting repeats."""
    found, wanted = words(markdown), words(truth)
    shared = (found & wanted).total()
    return shared / max(found.total(), 1), shared / max(wanted.total(), 1)


def code_blocks(markdown):
    return [token.content.strip("\n") for token in MarkdownIt().parse(markdown) if token.type == "fence"]


def same_code(markdown, expected):
    return code_blocks(markdown) == code_blocks(expected)


def same_formula_count(markdown, expected):
    """Two converters spell one formula differently, so only their number can be compared."""
    return len({*map(len, map(_FORMULA.findall, map(without_code, (markdown, expected))))}) == 1


def without_code(markdown):
    return re.sub(r"(?s)(?<!\\)(`+).*?\1", "", markdown)


def same_footnotes(markdown, expected):
    """Check for as many markers and notes as expected, each note with 90% of its first line's words."""

    def footnotes(text):
        return len(re.findall(r"\[\^\w+\](?!:)", text)), re.findall(r"^\[\^\w+\]:(.*)", text, re.MULTILINE)

    (markers, notes), (wanted_markers, wanted) = footnotes(markdown), footnotes(expected)
    return (markers, len(notes)) == (wanted_markers, len(wanted)) and all(
        precision_and_recall(note, truth.replace(" <su", "<su"))[1] >= 0.9
        for note, truth in zip(notes, wanted, strict=True)
    )


CHECKS = {"code": same_code, "math": same_formula_count, "footnotes": same_footnotes}


def articles(folder):
    """Return the name, HTML and known text of each article, in the order of their names."""
    truths = json.loads((folder / "ground-truth.json").read_text())
    found = []
    for name, truth in sorted(truths.items()):
        # The base makes relative links lead where they did on the site. Nothing is fetched from it.
        base = f'<base href="{escape(truth["url"])}">'.encode()
        html = gzip.decompress((folder / f"html/{name}.html.gz").read_bytes())
        found.append((name, html + base, truth["articleBody"]))
    return found


def fixtures(folder, kind):
    """Return the name, HTML and expected Markdown of each fixture of a kind."""
    return [
        (
            path.stem,
            path.read_bytes(),
            (folder / f"tests/expected/{path.stem}.md").read_text().split("```", 2)[2],
        )
        for path in sorted(folder.glob(f"tests/fixtures/{kind}*.html"))
    ]


def article_rows(folder, capture):
    pages = [(convert_page(capture(html)), truth) for _, html, truth in articles(folder)]
    scores = [
        (*precision_and_recall(page.markdown, truth), not (page.shortfall or page.doubt))
        for page, truth in pages
    ]
    tuned_on = [score for place, score in enumerate(scores) if place % 4 != 3]
    for name, part in (("Tuned on", tuned_on), ("Held out", scores[3::4])):
        precisions, recalls, closing = zip(*part, strict=True)
        wrongly = sum(closes and recall < 0.95 for _, recall, closes in part)
        yield [name, len(part), f"{mean(precisions):.3f}", f"{mean(recalls):.3f}", sum(closing), wrongly]


def fixture_rows(folder, capture):
    for kind, check in CHECKS.items():
        pages = fixtures(folder, kind)
        wrong = [
            name for name, html, wanted in pages if not check(convert_page(capture(html)).markdown, wanted)
        ]
        yield [kind, f"{len(pages) - len(wrong)} of {len(pages)}", ", ".join(wrong)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=Path)
    parser.add_argument("--fixtures", type=Path)
    arguments = parser.parse_args()
    with capturing() as capture:
        if arguments.articles:
            headings = [
                "Articles",
                "Pages",
                "Precision",
                "Recall",
                "Would close",
                "Of those, recall under 0.95",
            ]
            print_table("Articles", headings, list(article_rows(arguments.articles, capture)))
        if arguments.fixtures:
            print_table(
                "Markup", ["Pages", "Right", "Wrong"], list(fixture_rows(arguments.fixtures, capture))
            )


if __name__ == "__main__":
    main()
