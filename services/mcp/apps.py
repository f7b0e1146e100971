"""Serves the MCP Apps extension to the clients that declare it, and hides every trace of it from the rest."""

from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp_types.methods import validate_client_request

from elbowroom.protocol.text import quoted
from elbowroom.protocol.wire import Json
from elbowroom.services.toolkit.app import App
from elbowroom.services.toolkit.tool import Tool

# Before 2026-07-28 a client declares extensions only in its handshake, and the HTTP server remembers nothing.
# A host is therefore given a session id that begins so, which it repeats in every request.
HOST_SESSION_PREFIX = "apps-"

DATA_KEY = "elbowroom/data"

# A host lets an app load only from the domains that it names, and that goes for the host's own fonts too.
# Claude's are here. Any other host is given no domain, and so allows no network.
_CLAUDE_FONTS = "https://assets.claude.ai"


def declares_apps(handshake: object) -> bool:
    """Says whether the parameters of an `initialize` request, valid or not, declare the extension."""
    for key in ("capabilities", "extensions", EXTENSION_ID, "mimeTypes"):
        handshake = handshake.get(key) if isinstance(handshake, dict) else None
    return isinstance(handshake, list) and APP_MIME_TYPE in handshake


def client_name(context: ServerRequestContext[Any]) -> str:
    """Returns the name that the client gave. Over HTTP no handshake is kept, so a header stands in."""
    if handshake := context.session.client_params:
        return handshake.client_info.name
    return str(context.request.headers.get("user-agent", "")) if context.request is not None else ""


def is_from_host(context: ServerRequestContext[Any]) -> bool:
    """Says whether a request comes from a client that can show an app."""
    if context.method == "initialize":
        return declares_apps(context.params)
    if (capabilities := context.session.client_capabilities) is not None:
        return declares_apps({"capabilities": {"extensions": capabilities.extensions}})
    session: str = context.request.headers.get(MCP_SESSION_ID_HEADER, "") if context.request else ""
    return session.startswith(HOST_SESSION_PREFIX)


def tool_meta(app: App, tool: Tool) -> Json:
    """Returns a tool's `_meta` for a host, which lets the app call its data tool and no other."""
    if tool is app.data_tool:
        return {"ui": {"visibility": ["app"]}}
    shown = {"resourceUri": app.uri} if tool in app.shown_beside else {}
    return {"ui": {**shown, "visibility": ["model"]}}


def _resource_meta(context: ServerRequestContext[Any]) -> Json:
    is_claude = client_name(context).lower().startswith("claude")
    policy = {"csp": {"resourceDomains": [_CLAUDE_FONTS]}} if is_claude else {}
    return {"ui": {"prefersBorder": True, **policy}}


def data_result(data: str) -> types.CallToolResult:
    """Puts the data in `_meta`, since some hosts give a model the structured content too."""
    note = types.TextContent(type="text", text="This reply is for the map, and holds nothing for a model.")
    return types.CallToolResult(content=[note], _meta={DATA_KEY: data})


def offer_app(server: Server[Any], app: App) -> None:
    """Adds the app's resource to a server, for hosts alone."""

    async def list_resources(context: ServerRequestContext[Any], _: object) -> types.ListResourcesResult:
        resource = types.Resource(
            uri=app.uri, name=app.title, mime_type=APP_MIME_TYPE, _meta=_resource_meta(context)
        )
        return types.ListResourcesResult(resources=[resource])

    async def list_templates(
        context: ServerRequestContext[Any], _: object
    ) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        context: ServerRequestContext[Any], request: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if request.uri != app.uri:
            raise MCPError(
                types.INVALID_PARAMS, f"Unknown resource {quoted(request.uri)}. Resources: {app.uri}."
            )
        html = await anyio.to_thread.run_sync(app.document)
        contents = types.TextResourceContents(
            uri=app.uri, mime_type=APP_MIME_TYPE, text=html, _meta=_resource_meta(context)
        )
        return types.ReadResourceResult(contents=[contents])

    added = ("resources/list", "resources/templates/list", "resources/read")
    server.add_request_handler(added[0], types.PaginatedRequestParams, list_resources)
    server.add_request_handler(added[1], types.PaginatedRequestParams, list_templates)
    server.add_request_handler(added[2], types.ReadResourceRequestParams, read_resource)

    async def negotiate(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        if ctx.method in added and not is_from_host(ctx):
            # These are the SDK's own two answers to a method that has no handler.
            validate_client_request(ctx.method, ctx.protocol_version, ctx.params)
            raise MCPError(types.METHOD_NOT_FOUND, "Method not found", ctx.method)
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            if is_from_host(ctx):
                result["capabilities"]["extensions"] = {EXTENSION_ID: {}}
                result["instructions"] += f"\n{app.instructions}"
            else:
                del result["capabilities"]["resources"]
        return result

    server.middleware.append(negotiate)
