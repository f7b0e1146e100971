"""Declares the requests about what is on screen, and those that connect an agent."""

from attrs import frozen

from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages.screen import Shown
from elbowroom.protocol.views import Nothing, View, optional
from elbowroom.protocol.views.disk import VolumeSize


@frozen
class ScreenState(Shown):
    home: str
    desktop: bool
    """This says whether the daemon can open windows."""


@frozen
class ListedVolume(VolumeSize):
    path: str


@frozen
class Volumes:
    volumes: list[ListedVolume]


@frozen
class Address:
    url: str
    """The page's address, with the token."""
    once: str
    """The same with a ticket, which works one time."""


@frozen
class ShowArguments:
    path: str = argument("A folder, an ncdu export or an ssh:// address.")


@frozen
class ShownRoot:
    root: str
    refresh_failure: str | None = optional()
    """This says why only an old tree can be shown."""


@frozen
class CrossMountsArguments(ShowArguments):
    enabled: bool | None = argument(default=None)
    """By default the configuration decides."""


@frozen
class MarkedOnlyArguments:
    on: bool


@frozen
class Versions:
    """Digests of the scan and of the marks. A chat window gets no events, so its map polls for these."""

    root: str
    home: str
    tree: str
    marks: str


@frozen
class Setup:
    """What `elbowroom setup` would do for Claude Code."""

    state: list[str]
    connected: bool
    """This is true if nothing is left to do."""
    registered: bool
    """This is true if the agent can reach this installation, even though its skill may be out of date."""
    running: bool
    """This is true while a `set_up` is under way."""
    preview: str
    by_hand: str
    """These commands are left to the user, because the agent's own program was not found."""
    reconnect: str


@frozen
class SetUpArguments:
    preview: str
    """The preview that the user approved. It must still be the plan."""


SCREEN = View("screen", Nothing, ScreenState)
LIST_VOLUMES = View("list_volumes", Nothing, Volumes)
ADDRESS = View("address", Nothing, Address)
SHOW = View("show", ShowArguments, ShownRoot)
CROSS_MOUNTS = View("cross_mounts", CrossMountsArguments, Nothing)
GO_HOME = View("go_home", Nothing, Nothing)
MARKED_ONLY = View("marked_only", MarkedOnlyArguments, Nothing)
VERSIONS = View("versions", Nothing, Versions)
SETUP_PLAN = View("setup_plan", Nothing, Setup)
SET_UP = View("set_up", SetUpArguments, Nothing)
