"""Presents a toolbox as an MCP server, for any transport."""

from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from elbowroom.native.real_paths import real_home
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.requester import current_requester, on_behalf_of
from elbowroom.protocol.text import quoted
from elbowroom.protocol.wire import RELEASE, Json
from elbowroom.services.mcp.apps import client_name, data_result, is_from_host, offer_app, tool_meta
from elbowroom.services.mcp.instructions import instructions_for
from elbowroom.services.mcp.prompts import procedures_for
from elbowroom.services.mcp.reply_limits import reply_limit_of
from elbowroom.services.mcp.workspace import open_folders
from elbowroom.services.toolkit.gate import for_model
from elbowroom.services.toolkit.tool import Effect, Tool
from elbowroom.services.toolkit.toolbox import Toolbox


def build_server(toolbox: Toolbox) -> Server[Any]:
    procedures = procedures_for(toolbox.toolsets)
    app, tools = toolbox.app, list(toolbox.tools.values())
    started_at_home = contains_path(toolbox.client.cwd, real_home())

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        if app and is_from_host(context):
            offered = [*tools, app.data_tool]
            return types.ListToolsResult(tools=[define(tool, tool_meta(app, tool)) for tool in offered])
        return types.ListToolsResult(tools=[define(tool) for tool in tools])

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        async def report(done: float, message: str) -> None:
            await context.session.report_progress(done, message=message)

        answering, is_data = toolbox, False
        if app and is_from_host(context):
            is_data = request.name == app.data_tool.name
            answering = toolbox.beside_app([app.data_tool] if is_data else tools)
        if request.name not in answering.tools:
            raise MCPError(types.INVALID_PARAMS, answering.describe_unknown(request.name))
        limit = None if is_data else reply_limit_of(client_name(context))
        # A server that was started in the home folder has no project, unless its editor names one.
        lacks_project = answering.tools[request.name].toolset == "code" and started_at_home
        folders = await open_folders(context, request) if lacks_project else ()
        if isinstance(folders, types.InputRequiredResult):
            return folders
        with on_behalf_of(current_requester()._replace(reply_limit=limit, folders=folders)):
            outcome = await answering.call(request.name, request.arguments, report)
        if is_data and not outcome.is_error:
            return data_result(outcome.text)
        # Text alone: some clients drop the text when structured content comes with it.
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=outcome.text)], is_error=outcome.is_error
        )

    async def list_prompts(context: ServerRequestContext[Any], _: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(name=name, title=procedure.heading, description=procedure.description)
                for name, procedure in procedures.items()
            ]
        )

    async def get_prompt(
        context: ServerRequestContext[Any], request: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if request.name not in procedures:
            message = f"Unknown prompt {quoted(request.name)}. Prompts: {', '.join(procedures)}."
            raise MCPError(types.INVALID_PARAMS, for_model(message))
        content = types.TextContent(type="text", text=for_model(procedures[request.name].text()))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    server: Server[Any] = Server(
        "elbowroom",
        version=RELEASE,
        instructions=instructions_for(toolbox.toolsets),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    if app:
        offer_app(server, app)
    return server


def define(tool: Tool, meta: Json | None = None) -> types.Tool:
    if tool.effect is Effect.READS:
        annotations = types.ToolAnnotations(read_only_hint=True)
    else:
        annotations = types.ToolAnnotations(
            read_only_hint=False, destructive_hint=tool.effect is Effect.REMOVES
        )
    annotations.open_world_hint = tool.toolset == "tabs"
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=annotations,
        _meta=meta,
    )
