"""Turns the extension's capture of a page into Markdown, and says if that lacks part of the main text.

This module loads the HTML libraries, so import it only when a page is to be converted.
"""

from attrs import frozen
from bs4 import BeautifulSoup

from elbowroom.services.tabs.notes.article import keep_article
from elbowroom.services.tabs.notes.boilerplate import open_panels
from elbowroom.services.tabs.notes.code_blocks import clean_code_blocks
from elbowroom.services.tabs.notes.completeness import Account, passages_in
from elbowroom.services.tabs.notes.folds import places_cut_short, unfold
from elbowroom.services.tabs.notes.footnotes import lift_footnotes
from elbowroom.services.tabs.notes.formulas import mark_formulas
from elbowroom.services.tabs.notes.tables import unwrap_layout_tables
from elbowroom.services.tabs.notes.walls import Demands, could_be_notice, doubt_about
from elbowroom.services.tabs.notes.writer import write_markdown


@frozen
class Conversion:
    """A page as Markdown.

    `shortfall` says what main text it lacks, and is empty if it holds nearly all. `doubt` says why the page
    itself may not be the whole text, as behind a paywall.
    """

    markdown: str
    shortfall: str
    doubt: str
    is_only_form: bool


def convert_page(html: str) -> Conversion:
    """Converts a captured page. Code, formulas and footnotes come first, while their markup is whole."""
    page = BeautifulSoup(html, "html.parser")
    clean_code_blocks(page)
    mark_formulas(page)
    passages = passages_in(page)
    footnotes = lift_footnotes(page)
    panels = open_panels(page)
    unfold(page)
    cuts = places_cut_short(page)
    unwrap_layout_tables(page)
    demands = Demands.of(page)
    article = keep_article(page, panels)
    is_notice = could_be_notice(article.parts)
    account = Account.of(passages, article, footnotes, cuts)
    markdown = write_markdown(article.parts, footnotes)
    doubt = doubt_about(markdown, demands, is_notice=is_notice)
    if not (shortfall := account.shortfall(markdown)) and (strays := account.strays()):
        markdown += f"\n\n{write_markdown(strays, [])}"
    return Conversion(markdown, shortfall, doubt, is_notice and demands.form)
