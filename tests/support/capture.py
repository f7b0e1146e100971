"""Captures pages with the extension's own code, in Chromium, with their scripts and network off."""

from contextlib import contextmanager
from importlib import resources

from playwright.sync_api import sync_playwright

from elbowroom.services.tabs.notes.reading import MAX_PAGE_CHARACTERS
from tests.support.programs import installed
from tests.support.real_browser import Chromium

ADDRESS = "http://page.localhost/"


@contextmanager
def capturing():
    """Yield a function that returns the extension's capture of a page's HTML."""
    source = (resources.files("elbowroom.services.tabs") / "extension/extract.js").read_text()
    script = f"() => {{ {source.replace('export ', '')}; return extractPage({MAX_PAGE_CHARACTERS}).html }}"
    headers = {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=installed(*Chromium.programs), args=Chromium.loopback_only
        )
        page = browser.new_page()

        def capture(html):
            page.route(ADDRESS, lambda route: route.fulfill(body=html, headers=headers), times=1)
            page.goto(ADDRESS, wait_until="domcontentloaded")
            return page.evaluate(script)

        yield capture
