"""The composition root: every actor, tool, role and route, and what each is given."""

import secrets
from typing import Any

from starlette.routing import BaseRoute

from elbowroom.protocol.messages.code import CODE_INDEX
from elbowroom.protocol.messages.transport import Endpoint
from elbowroom.protocol.wire import Hello
from elbowroom.services.code.hosting import CodeHost
from elbowroom.services.code.tools import repo_map
from elbowroom.services.daemon.control import Control
from elbowroom.services.daemon.listener import Listener, Roles
from elbowroom.services.daemon.settings import SettingsFile
from elbowroom.services.disk import tools as disk_tools
from elbowroom.services.disk.history.actor import Snapshots
from elbowroom.services.disk.history.tools import growth
from elbowroom.services.disk.scan.scanner import Scanner
from elbowroom.services.disk.scan.state import TreeState
from elbowroom.services.disk.views.requests import MAP_VIEWS
from elbowroom.services.duplicates.actor import DuplicateFinder
from elbowroom.services.duplicates.tools import duplicates
from elbowroom.services.duplicates.views import DUPLICATE_VIEWS
from elbowroom.services.mcp.deferred import HttpSwitch, serve_mcp
from elbowroom.services.reclaim.actor import Reclaimer
from elbowroom.services.reclaim.views import RECLAIM_VIEWS
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.runtime.supervisor import Child, Supervisor
from elbowroom.services.serving.client_counter import ClientCounter
from elbowroom.services.setup.views import SETUP_VIEWS
from elbowroom.services.storage.home import Home
from elbowroom.services.tabs.browsers.gateway import extension_routes
from elbowroom.services.tabs.hub import Hub
from elbowroom.services.tabs.tools import TAB_TOOLS
from elbowroom.services.tabs.views import TAB_VIEWS
from elbowroom.services.toolkit.tool import Call, Tool
from elbowroom.services.toolkit.toolbox import Toolbox
from elbowroom.services.toolkit.view import ViewRequest
from elbowroom.services.verdicts.actor import Verdicts
from elbowroom.services.verdicts.tools import MARK_TOOLS
from elbowroom.services.verdicts.views import MARK_VIEWS
from elbowroom.services.views.requests import SCREEN_VIEWS
from elbowroom.services.views.screen import Screen
from elbowroom.services.views.session import Views
from elbowroom.services.web.chat import CHAT_MAP
from elbowroom.services.web.gateway import page_routes
from elbowroom.services.web.server import WebServer

TOOLS: list[Tool] = [
    *disk_tools.TOOLS,
    duplicates,
    growth,
    *MARK_TOOLS,
    repo_map,
    *TAB_TOOLS,
]

VIEW_REQUESTS: list[ViewRequest[Any]] = [
    *MARK_VIEWS,
    *RECLAIM_VIEWS,
    *DUPLICATE_VIEWS,
    *SCREEN_VIEWS,
    *MAP_VIEWS,
    *SETUP_VIEWS,
    *TAB_VIEWS,
]


class System:
    """The parts of one daemon, or of one standalone server, wired together."""

    def __init__(self, home: Home, mesh: Mesh, standalone_because: str | None = None) -> None:
        self.home = home
        self.mesh = mesh
        self.standalone_because = standalone_because
        self.supervisor = Supervisor(mesh)
        self.client_counter = ClientCounter()
        self.views = Views(mesh, VIEW_REQUESTS)

    def standalone_actors(self) -> list[Child]:
        """Returns the actors that can run without a daemon: they bind no socket and store no user data."""
        return [
            Child("settings", lambda: SettingsFile(self.home, self.mesh)),
            Child("scanner", lambda: Scanner(self.home, self.mesh)),
            Child("tree", lambda: TreeState(self.mesh, self.home, self.client_counter)),
            Child("duplicates", lambda: DuplicateFinder(self.home, self.mesh)),
            Child(CODE_INDEX, lambda: CodeHost(self.home, self.mesh)),
        ]

    def daemon_actors(self) -> list[Child]:
        """Returns every actor in starting order. The transports come last, so that they stop first."""
        settings, *measuring = self.standalone_actors()
        return [
            settings,
            Child("snapshots", lambda: Snapshots(self.home, self.mesh)),
            *measuring,
            Child("verdicts", lambda: Verdicts(self.home, self.mesh)),
            Child("reclaim", lambda: Reclaimer(self.home, self.mesh, self.client_counter)),
            Child("tabs", lambda: Hub(self.home, self.mesh)),
            Child("screen", lambda: Screen(self.home, self.mesh, self.views.page_counter)),
            Child("web", lambda: WebServer(self.home, self.routes)),
            Child("http", lambda: HttpSwitch(self.home, self.mesh, self.toolbox_for, self.client_counter)),
            Child(
                "socket",
                lambda: Listener(self.home.socket, self.roles(), self.client_counter),
                essential=True,
            ),
        ]

    def roles(self) -> Roles:
        return {
            "mcp": lambda channel, client: serve_mcp(channel, self.connected_toolbox(client)),
            "view": self.views.serve,
            "control": Control(self.supervisor, self.connected_toolbox).serve,
        }

    def routes(self, endpoint: Endpoint) -> list[BaseRoute]:
        return [
            *page_routes(self.views, self.client_counter, endpoint),
            *extension_routes(self.mesh, endpoint),
        ]

    def toolbox_for(self, client: Hello, connection: str = "") -> Toolbox:
        call = Call(self.mesh, client, standalone_because=self.standalone_because, connection=connection)
        return Toolbox(TOOLS, call, CHAT_MAP)

    def connected_toolbox(self, client: Hello) -> Toolbox:
        return self.toolbox_for(client, secrets.token_hex(16))
