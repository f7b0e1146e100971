import socket
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from elbowroom.protocol.wire import MAX_LINE_BYTES
from elbowroom.services.serving.loopback import HOST, remembered_loopback
from tests.support.agent import Agent, agent
from tests.support.daemon import GIVE_UP, Daemon, elbowroom, eventually
from tests.support.http import enable_http

PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'


@asynccontextmanager
async def http_agent(entry, mode):
    async with (
        httpx2.AsyncClient(headers=entry["headers"], timeout=GIVE_UP, trust_env=False) as http,
        Client(streamable_http_client(entry["url"], http_client=http), mode=mode) as client,
    ):
        yield Agent(client)


@pytest.mark.anyio
@pytest.mark.parametrize("backend", ["asyncio", "trio"])
async def test_http_gives_the_same_tools_and_bytes_as_stdio_across_a_restart(home, backend):
    (Path.home() / "film.iso").write_bytes(bytes(2_000_000))
    entry = enable_http(home)
    with Daemon(home, backend) as daemon:
        async with agent() as stdio, http_agent(entry, "legacy") as old, http_agent(entry, "auto") as new:
            expected = await stdio.call("types")
            assert ".iso" in expected
            assert await old.tools() == await new.tools() == await stdio.tools()
            assert await old.call("types") == await new.call("types") == expected
            daemon.restart()
            await old.call("rescan")  # Or the answers would come from the snapshot, and say so.
            assert await old.call("types") == await new.call("types") == expected


def test_only_a_local_client_with_the_token_is_served(home):
    entry = enable_http(home)
    token = entry["headers"]["Authorization"].split()[1]

    def status(body=PING, **headers):
        headers |= {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        options = {"headers": headers, "timeout": GIVE_UP, "trust_env": False}
        return httpx2.post(entry["url"], content=body, **options).status_code

    with Daemon(home):
        assert status(Authorization=f"bearer  {token}") == 200
        assert status() == 401
        assert status(Authorization=b"Bearer caf\xe9") == 401
        assert status(Authorization=f"Bearer {remembered_loopback(home).token}") == 401
        assert status(Origin="https://example.org", **entry["headers"]) == 403
        assert status(Host="example.org", **entry["headers"]) == 421
        assert status(b"{", **entry["headers"]) == 400
        assert status(PING.ljust(MAX_LINE_BYTES + 1), **entry["headers"]) == 413


def test_http_is_off_until_the_user_turns_it_on(daemon):
    assert daemon.actor("http")["enabled"] is False
    assert "enabled = true" in elbowroom("setup", "http").stderr


def test_a_taken_port_shows_in_health_while_the_rest_serves(home):
    with socket.create_server((HOST, 0)) as taken:
        enable_http(home, f"port = {taken.getsockname()[1]}")
        with Daemon(home) as daemon:
            assert "in use" in eventually(lambda: daemon.actor("http").get("last_error"))
            assert daemon.health()["status"] == "degraded"
            assert daemon.call("overview")


def test_an_impossible_port_is_refused_by_name(home):
    home.config_file.write_text("[http]\nenabled = true\nport = 70000")
    assert "http: port: must be from 1 to 65535" in elbowroom("serve").stderr
