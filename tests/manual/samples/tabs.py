import time
from contextlib import contextmanager
from pathlib import Path

from elbowroom.protocol.units import DAY
from tests.support.daemon import Daemon, eventually
from tests.support.fake_browser import FakeBrowser, linked

TABS = [
    ("https://example.org/kilns", "Firing a kiln", 3),
    ("https://www.google.com/search?q=css+grid&ei=x", "css grid - Google Search", 12),
    ("https://docs.example/d/1BxiMVs0XRA5nFMdKvBdBZjg/edit?u=hunter2", "Budget", 20),
]


@contextmanager
def sample(home):
    (Path.home() / "Notes").mkdir()
    home.config_file.write_text('[tabs]\nvault = "~/Notes"')
    browser = FakeBrowser(product="Firefox")
    for url, title, days in TABS:
        browser.open(url, title=title, lastAccessed=(time.time() - (days + 0.1) * DAY) * 1000, discarded=True)
    with Daemon(home) as daemon, linked(home, browser):
        eventually(lambda: daemon.actor("tabs")["browsers"])
        yield Path.home()
