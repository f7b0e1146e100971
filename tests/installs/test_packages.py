"""Each host's package passes its maker's validator, installs from this machine, and answers."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from elbowroom.protocol.wire import RELEASE
from elbowroom.services.cli.health import examine
from tests.support.agent import Agent
from tests.support.daemon import elbowroom
from tests.support.manual import CHECKOUT
from tests.support.programs import installed

BUNDLE = CHECKOUT / f"dist/elbowroom-{RELEASE}.mcpb"

# A first start compiles the walker and installs every dependency.
GIVE_UP = 600


@pytest.fixture(autouse=True)
def user(home, monkeypatch):
    """A user with a project, and a cache of uv's that the tests share."""
    installed("uvx")
    monkeypatch.setenv("UV_CACHE_DIR", os.environ.get("UV_CACHE_DIR", str(CHECKOUT / "build/uv-cache")))
    monkeypatch.setenv("UV_PYTHON", str(Path(sys.executable).resolve()))
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.setenv("MCP_TIMEOUT", str(GIVE_UP * 1000))
    (Path.home() / "shop").mkdir()
    (Path.home() / "shop/cart.py").write_text("def check_out(cart): pass")
    (Path.home() / "film.iso").write_bytes(bytes(2_000_000))


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source") / "elbow room"
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, folder], check=True)
    return folder


@pytest.fixture
def git_url(clone):
    """The clone, served by git's HTTP protocol, since Claude Code takes no `file://` address."""

    class Git(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer("advertisement", b"001e# service=git-upload-pack\n0000", "--advertise-refs")

        def do_POST(self):
            self.answer("result", b"")

        def answer(self, kind, opening, *options):
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            command = ["git", "upload-pack", "--stateless-rpc", *options, clone]
            reply = subprocess.run(command, input=request, stdout=subprocess.PIPE).stdout
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
            self.end_headers()
            self.wfile.write(opening + reply)

    with HTTPServer(("127.0.0.1", 0), Git) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/elbowroom.git"
        server.shutdown()


def run(program, *words):
    options = {"cwd": Path.home(), "stdin": subprocess.DEVNULL, "text": True, "timeout": GIVE_UP}
    result = subprocess.run([installed(program), *words], capture_output=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


async def converse(command, args, env=None, cwd="/", **_):
    """Uses a server as its host would start it, and returns the names of its tools."""
    server = StdioServerParameters(command=command, args=args, env=os.environ | (env or {}), cwd=cwd)
    async with Client(server, mode="legacy", read_timeout_seconds=GIVE_UP) as client:
        assert "film.iso" in await Agent(client).call("find", pattern="film*")
        assert "check_out" in await Agent(client).call("repo_map", project=str(Path.home() / "shop"))
        return [tool.name for tool in (await client.list_tools()).tools]


def test_claude_code_validates_the_plugin_installs_it_from_git_and_connects(home, clone, git_url):
    run("claude", "plugin", "validate", "--strict", clone)
    run("claude", "plugin", "marketplace", "add", git_url)
    run("claude", "plugin", "install", "elbowroom@elbowroom")
    assert "Skills (1)" in run("claude", "plugin", "details", "elbowroom")
    (line,) = (line for line in run("claude", "mcp", "list").splitlines() if "elbowroom" in line)
    assert line.endswith("Connected")
    assert examine(home)["release"] == RELEASE
    assert "Nothing to do" in elbowroom("setup").stdout


@pytest.mark.anyio
async def test_codex_installs_the_agent_plugins_layout_and_its_server_answers(clone):
    run("codex", "plugin", "marketplace", "add", clone)
    run("codex", "plugin", "add", "elbowroom@elbowroom")
    (server,) = json.loads(run("codex", "mcp", "list", "--json"))
    assert await anyio.Path(server["transport"]["cwd"], "skills/elbowroom/SKILL.md").is_file()
    await converse(**server["transport"])
    assert "Nothing to do" in elbowroom("setup", "codex", "--yes").stdout


@pytest.mark.anyio
async def test_the_bundle_validates_and_serves_the_tools_that_it_lists(home, tmp_path):
    folder = tmp_path / "Claude Extensions"
    run("mcpb", "unpack", BUNDLE, folder)
    run("mcpb", "validate", folder / "manifest.json")
    manifest = json.loads((folder / "manifest.json").read_text().replace("${__dirname}", str(folder)))
    assert await converse(**manifest["server"]["mcp_config"]) == [tool["name"] for tool in manifest["tools"]]
    assert any(actor.get("walker") == "native" for actor in examine(home)["actors"])


def test_the_registry_entry_names_the_bundle_and_its_checksum(tmp_path):
    for built in (CHECKOUT / "dist").glob(f"elbowroom-{RELEASE}*"):
        shutil.copy(built, tmp_path)
    command = [sys.executable, "-m", "deploy.packages", "bundle", tmp_path, "--repository", "OWNER/NAME"]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    entry = json.loads((tmp_path / "server.json").read_text())
    (package,) = entry["packages"]
    assert (entry["name"], entry["version"]) == ("io.github.OWNER/elbowroom", RELEASE)
    assert len(entry["description"]) <= 100, "the registry's limit"
    assert package["identifier"].endswith(f"/OWNER/NAME/releases/download/v{RELEASE}/{BUNDLE.name}")
    assert package["fileSha256"] == hashlib.sha256(BUNDLE.read_bytes()).hexdigest()


@pytest.mark.anyio
@pytest.mark.parametrize("from_git", [False, True])
async def test_uvx_runs_it_and_sets_up_a_command_that_outlives_the_cache(clone, from_git):
    uvx = ("uvx", "--quiet", "--from", f"git+{CHECKOUT.as_uri()}" if from_git else clone, "elbowroom")
    assert json.loads(run(*uvx, "scan", ".", "--json"))["walker"] == "native"
    entry = json.loads(run(*uvx, "setup", "claude-desktop"))["mcpServers"]["elbowroom"]
    assert os.environ["UV_CACHE_DIR"] not in json.dumps(entry)
    await converse(**entry)
