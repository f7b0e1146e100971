"""Tells which tabs no agent may read: those of the sites in `[tabs] hide`, and Elbowroom's own page."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

from attrs import evolve, frozen

from elbowroom.protocol.messages.tabs import Tab
from elbowroom.protocol.sites import HOST, sites_covering

HIDDEN = "on a site that the user hides from agents"

_MAX_DECODINGS = 6
# A host follows a scheme, starts a path, or is a value: `/2020/bank.example/bills`, `?to=bank.example`.
_HOST_IN_ADDRESS = re.compile(rf"(?:(?<=[:=])//(?:[^/?#]*@)?|=|(?:[/:\s]|^)(?=[\w.-]++/)){HOST}")
# What a page opens at such an address, it fills itself, and nothing then says which page that was.
_WITHOUT_SITE = ("about:blank", "about:srcdoc", "data:", "blob:null", "javascript:")

_LOOPBACK_PORT = re.compile(r"http://(?:127\.0\.0\.1|localhost|\[::1\]):(\d+)/")
# The page's body has this id, on whatever address a tunnel or another daemon serves it.
_OWN_BODY = re.compile(r'<\w+ [^>]*\bid="elbowroom-page"')


@frozen
class HiddenSites:
    """The sites that the user hides, each with its subdomains and on every port."""

    sites: frozenset[str] = frozenset()

    def covering(self, url: str) -> str | None:
        """Returns the hidden site that an address is on, or that it names.

        An archived copy, a `view-source:` tab and a sign-in page each hold the address of another site.
        """
        if not self.sites:
            return None
        return next((site for site in _sites_in(url) if site in self.sites), None)

    def covering_tab(self, url: str, title: str) -> str | None:
        """Returns the hidden site that a tab is on, or that its title says it is on the way to."""
        # Until a page arrives, Firefox gives its address only as the title, and without the scheme.
        return self.covering(url) or self.covering(
            f"https://{title}" if url in ("", "about:blank") else title
        )

    def for_agent(self, tabs: Sequence[Tab]) -> list[Tab]:
        """Returns the tabs that an agent may see, with no title or group's name that tells of the rest."""
        if not self.sites:
            return list(tabs)
        telling = {(tab.session, tab.group.id) for tab in tabs if tab.group and tab.hidden_site}
        shown = []
        for tab in tabs:
            if tab.group and ((tab.session, tab.group.id) in telling or self._is_named_in(tab.group.title)):
                tab = tab._replace(group=evolve(tab.group, title=""))
            if self.may_have_opened(tab.url):
                tab = tab._replace(title="", url=tab.url.partition(",")[0])
            if not tab.hidden_site:
                shown.append(tab)
        return shown

    def may_have_opened(self, url: str) -> bool:
        """Says whether a hidden site could have made the page at an address, as a statement's print view."""
        return bool(self.sites) and url.startswith(_WITHOUT_SITE)

    def _is_named_in(self, title: str) -> bool:
        words = set(re.findall(r"[\w-]+", title.lower()))
        return any(words & set(site.split(".")[:-1] or [site]) for site in self.sites)


def is_own_address(url: str, port: int | None) -> bool:
    """Says whether an address is on the daemon's own port."""
    match = _LOOPBACK_PORT.match(url)
    return match is not None and match[1] == str(port)


def is_own_page(html: str) -> bool:
    """Says whether a capture is of Elbowroom's page, which shows hidden sites and real addresses."""
    return _OWN_BODY.match(html) is not None


@lru_cache(maxsize=32768)
def _sites_in(url: str) -> tuple[str, ...]:
    """Returns every host in an address, however deeply encoded, each followed by its parent domains."""
    hosts = _HOST_IN_ADDRESS.findall(url.lower())
    for _ in range(_MAX_DECODINGS):
        if "%" in url:
            url = unquote(url)
            hosts += _HOST_IN_ADDRESS.findall(url.lower())
    return tuple(site for host in dict.fromkeys(hosts) for site in sites_covering(host))
