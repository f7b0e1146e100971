"""The official MCP client, on the real relay."""

import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from elbowroom.services.client.link import own_command


class Agent:
    def __init__(self, client):
        self.client = client

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}

    async def call(self, tool, **arguments):
        return await self._text(tool, arguments, is_error=False)

    async def refusal(self, tool, **arguments):
        return await self._text(tool, arguments, is_error=True)

    async def _text(self, tool, arguments, is_error):
        result = await self.client.call_tool(tool, arguments)
        (block,) = result.content
        assert result.is_error == is_error, block.text
        assert result.structured_content is None
        return block.text


@asynccontextmanager
async def agent(*words, cwd=None, mode="auto", **options):
    """An agent on `elbowroom mcp WORDS`. Mode "legacy" uses the initialize handshake."""
    program, *arguments = [*own_command(), "mcp", *map(str, words)]
    relay = StdioServerParameters(command=program, args=arguments, env=dict(os.environ), cwd=cwd)
    async with Client(relay, mode=mode, **options) as client:
        yield Agent(client)
