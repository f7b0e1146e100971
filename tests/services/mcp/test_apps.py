"""What a host of MCP Apps gets from the server, and that no other client gets any of it."""

import json
import os
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.extension import advertise
from mcp.client.streamable_http import streamable_http_client
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from elbowroom.services.client.link import own_command
from elbowroom.services.daemon.system import VIEW_REQUESTS
from tests.support.agent import Agent
from tests.support.daemon import GIVE_UP, Daemon
from tests.support.fixtures import home_fixture
from tests.support.forest import MIB, plant
from tests.support.http import enable_http
from tests.support.view import View

pytestmark = pytest.mark.anyio

URI = "ui://elbowroom/map.html"
APPS = [advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})]

home = home_fixture("module")


@pytest.fixture(scope="module")
def connect(home):
    """`connect()` is a host's client. Its root is the home folder, over stdio or HTTP."""
    plant(Path.home(), {"films/holiday.mkv": 3 * MIB, "work/plan.pdf": MIB})
    entry = enable_http(home)

    @asynccontextmanager
    async def connect(*words, over="stdio", mode="auto", extensions=APPS, **options):
        program, *arguments = [*own_command(), "mcp", *map(str, words)]
        async with httpx2.AsyncClient(headers=entry["headers"], timeout=GIVE_UP, trust_env=False) as http:
            if over == "http":
                server = streamable_http_client(entry["url"], http_client=http)
            else:
                server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
            async with Client(server, mode=mode, extensions=extensions, **options) as client:
                yield client

    with Daemon(home):
        yield connect


async def data(host, request, **arguments):
    result = await host.call_tool("map_data", {"request": request, "arguments": json.dumps(arguments)})
    assert not result.is_error, result.content
    return json.loads(result.meta["elbowroom/data"])


@pytest.mark.parametrize(("name", "domains"), [("claude-ai", ["https://assets.claude.ai"]), ("other", None)])
async def test_the_map_may_load_only_its_own_hosts_fonts(connect, name, domains):
    async with connect(client_info=types.Implementation(name=name, version="1")) as host:
        (document,) = (await host.read_resource(URI)).contents
    assert document.meta["ui"].get("csp", {}).get("resourceDomains") == domains


async def steady_overview(client):
    """The whole result, less the free space and the scan's age, which change between two calls."""
    result = await client.call_tool("overview")
    lines = result.content[0].text.splitlines()
    steady = [line for line in lines if not line.startswith(("Its volume:", "This scan is"))]
    return steady, len(result.content), result.model_dump(exclude={"content"})


@pytest.mark.parametrize("over", ["stdio", "http"])
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_host_is_offered_the_map_and_another_client_sees_no_trace_of_it(connect, over, mode):
    async with connect(over=over, mode=mode) as host, connect(over=over, mode=mode, extensions=None) as plain:
        offered, usual = await Agent(host).tools(), await Agent(plain).tools()
        assert offered.pop("map_data").meta == {"ui": {"visibility": ["app"]}}
        shown = {name: uri for name, tool in offered.items() if (uri := tool.meta["ui"].get("resourceUri"))}
        assert shown == {"overview": URI, "focus": URI}
        assert all(tool.meta["ui"]["visibility"] == ["model"] for tool in offered.values())
        assert {name: tool.model_copy(update={"meta": None}) for name, tool in offered.items()} == usual

        assert EXTENSION_ID in host.server_capabilities.extensions
        (document,) = (await host.read_resource(URI)).contents
        assert document.mime_type == APP_MIME_TYPE
        assert str(Path.home()) not in document.text
        assert await steady_overview(host) == await steady_overview(plain)

        assert plain.server_capabilities.resources is None
        assert not plain.server_capabilities.extensions
        assert host.instructions.startswith(plain.instructions + "\n")
        with pytest.raises(MCPError) as refused:
            await plain.read_resource(URI)
        assert refused.value.code == types.METHOD_NOT_FOUND
        with pytest.raises(MCPError, match="Unknown tool"):
            await plain.call_tool("map_data", {"request": "scan"})


async def test_the_data_is_in_no_part_of_a_result_that_a_model_reads(connect):
    async with connect() as host:
        await host.call_tool("overview")
        result = await host.call_tool("map_data", {"request": "chart"})
        assert "holiday.mkv" in result.meta["elbowroom/data"]
        assert "holiday" not in result.model_dump_json(exclude={"meta"})


async def test_the_data_tool_refuses_every_request_that_the_map_does_not_read(connect, home):
    reading = {"scan", "chart", "find_folder", "describe", "marks"}
    others = {request.view.name for request in VIEW_REQUESTS} - reading
    assert {"set_mark", "clear_marks", "rescan", "show", "address"} < others
    async with connect() as host:
        for name in others:
            assert "only reads" in await Agent(host).refusal("map_data", request=name)
        assert "JSON object" in await Agent(host).refusal("map_data", request="chart", arguments="{")


async def test_the_map_is_confined_to_the_clients_root_and_toolsets(connect):
    async with connect(Path.home() / "work") as host:
        await host.call_tool("overview")
        assert (await data(host, "chart"))["path"] == str(Path.home() / "work")
        outside = json.dumps({"path": str(Path.home() / "films")})
        assert "outside" in await Agent(host).refusal("map_data", request="chart", arguments=outside)
    async with connect("--tools", "code") as host:
        assert list(await Agent(host).tools()) == ["repo_map"]
        assert host.server_capabilities.resources is None


async def test_the_versions_change_with_the_marks_and_the_tree_and_not_otherwise(connect, home):
    root = plant(Path.home() / "changing", {"a.iso": MIB})
    async with connect(root) as host:
        await host.call_tool("overview")
        first = await data(host, "versions")
        assert await data(host, "versions") == first
        with View(home, root) as view:
            view.ask("set_mark", path="a.iso", verdict="keep", reason="Mine")
        marked = await data(host, "versions")
        assert (marked["tree"], marked["marks"] != first["marks"]) == (first["tree"], True)
        (root / "a.iso").rename(root / "b.iso")
        await host.call_tool("rescan")
        assert (await data(host, "versions"))["tree"] != first["tree"]


async def test_a_standalone_server_shows_the_map_without_marks(connect):
    async with connect(Path.home() / "films", "--standalone") as host:
        await host.call_tool("overview")
        assert (await data(host, "versions"))["root"] == str(Path.home() / "films")
        assert (await data(host, "marks"))["marks"] == []
