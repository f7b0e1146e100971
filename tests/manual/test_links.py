"""Each relative link of the README, the manual and the skill leads to a file, and to a heading in it."""

import re

from tests.support.manual import CHECKOUT, DOCS, README, prose

PAGES = [README, *sorted(DOCS.glob("*.md")), *sorted((CHECKOUT / "skills").rglob("*.md"))]


def links_in(page):
    outside_code = re.sub(r"`[^`\n]*`", "", prose(page))
    return re.findall(r"\]\((?![a-z]+:)([^)]+)\)", outside_code)


def anchors_in(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in links_in(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            yield link


def test_every_link_leads_somewhere():
    assert [(page.name, link) for page in PAGES for link in broken_links(page)] == []


def test_the_readme_links_to_every_page_of_the_manual():
    assert {f"docs/{page.name}" for page in DOCS.glob("*.md")} <= set(links_in(README))


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## The `open` page\n[a](#the-open-page) [b](page.md#gone) ![c](gone.png) `[d](code)`\n")
    assert list(broken_links(page)) == ["page.md#gone", "gone.png"]
