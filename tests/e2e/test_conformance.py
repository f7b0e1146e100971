"""The MCP project's own conformance suite and Inspector, against both transports."""

import json
import subprocess
from pathlib import Path

import anyio
import pytest

from elbowroom.services.daemon.system import TOOLS, System
from elbowroom.services.mcp.address import PATH
from elbowroom.services.mcp.http import HttpTransport
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.serving.hosting import listen_on_loopback
from elbowroom.services.serving.loopback import HOST
from tests.support.daemon import GIVE_UP, Daemon, elbowroom
from tests.support.http import enable_http
from tests.support.programs import installed

# The others need the suite's own example tools and prompts, sessions, or capabilities not declared.
GENERAL_SCENARIOS = (
    "server-initialize",
    "ping",
    "tools-list",
    "prompts-list",
    "dns-rebinding-protection",
)


class WithToken(HttpTransport):
    """The suite has no option for a header."""

    async def __call__(self, scope, receive, send):
        headers = [*scope["headers"], (b"authorization", b"Bearer secret")]
        await super().__call__(scope | {"headers": headers}, receive, send)


@pytest.mark.anyio
async def test_the_general_conformance_scenarios_pass(home, tmp_path):
    suite = installed("conformance")
    system = System(home, Mesh())
    transport = WithToken("secret", system.toolbox_for, system.client_counter)
    checks = []
    with listen_on_loopback(0) as listener:
        url = f"http://{HOST}:{listener.getsockname()[1]}{PATH}"
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(transport.serve, listener)
            for scenario in GENERAL_SCENARIOS:
                results = tmp_path / scenario
                words = ["server", "--url", url, "--scenario", scenario, "--output-dir", results]
                await anyio.run_process([suite, *words], check=False)
                (report,) = results.rglob("checks.json")
                checks += json.loads(report.read_text())
            tasks.cancel_scope.cancel()
    assert len(checks) >= len(GENERAL_SCENARIOS)
    assert [check for check in checks if check["status"] not in ("SUCCESS", "INFO")] == []


@pytest.mark.parametrize(("transport", "era"), [("stdio", "legacy"), ("stdio", "modern"), ("http", "modern")])
def test_the_inspector_finds_the_schemas_portable_and_calls_a_tool(
    home, tmp_path, monkeypatch, transport, era
):
    inspector = installed("mcp-inspector")
    monkeypatch.setenv("MCP_INSPECTOR_SECRET_STORE", "memory")  # Not the developer's keychain.
    (Path.home() / "film.iso").write_bytes(bytes(2_000_000))
    if transport == "http":
        entry = enable_http(home)
    else:
        entry = json.loads(elbowroom("setup", "claude-desktop").stdout)["mcpServers"]["elbowroom"]
    settings = tmp_path / "servers.json"
    settings.write_text(json.dumps({"mcpServers": {"elbowroom": entry}}))

    def inspect(method, *words):
        target = ["--config", settings, "--server", "elbowroom", "--protocol-era", era]
        command = [inspector, "--cli", *target, "--method", method, *words]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIVE_UP)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    with Daemon(home):
        assert len(inspect("tools/list", "--strict")["tools"]) == len(TOOLS)
        called = inspect("tools/call", "--tool-name", "find", "--tool-arg", "pattern=*.iso")
        assert "film.iso" in called["content"][0]["text"]
