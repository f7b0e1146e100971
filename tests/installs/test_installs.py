"""Each way to install does the whole job, away from the checkout. `make test-installs` runs these."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters

from elbowroom.services.code.parse.languages import languages
from tests.support.agent import Agent
from tests.support.daemon import GIVE_UP, elbowroom
from tests.support.programs import installed
from tests.support.pseudo_terminal import PseudoTerminal

CHECKOUT = Path(__file__).parents[2]
DIST = CHECKOUT / "dist"

# pip needs the real home, for its settings and its cache.
REAL_ENVIRONMENT = dict(os.environ)


def built(pattern):
    (path,) = DIST.glob(pattern)
    return path


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """Installs into one environment, so that the dependencies are installed once."""
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "--quiet"]

    def run(source, **settings):
        options = {"cwd": venv, "env": REAL_ENVIRONMENT | settings, "check": True}
        subprocess.run([*pip, "uninstall", "--yes", "elbowroom"], **options)
        subprocess.run([*pip, "install", "--no-compile", source], **options)
        return venv / "bin/elbowroom"

    return run


@pytest.fixture
def program(request, install, tmp_path):
    match request.param:
        case "binary":
            return Path(shutil.copy(built("elbowroom"), tmp_path / "elbow room"))
        case "wheel":
            return install(built("*.whl"))
        case "git":
            return install(f"git+{CHECKOUT.as_uri()}")
        case "uv-tool":
            folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
            command = [installed("uv"), "tool", "install", "--quiet", f"git+{CHECKOUT.as_uri()}"]
            subprocess.run(command, cwd=tmp_path, env=REAL_ENVIRONMENT | folders, check=True)
            return (tmp_path / "bin/elbowroom").resolve()
        case "sdist":
            return install(built("*.tar.gz"), PIP_NO_CACHE_DIR="1")
        case "no-compiler":
            return install(built("*.tar.gz"), PIP_NO_CACHE_DIR="1", CC=str(tmp_path / "no-such-compiler"))


@pytest.fixture
def project():
    """A file in every language, and one large file."""
    folder = Path.home() / "project"
    folder.mkdir()
    for key, language in languages().items():
        sample = CHECKOUT / f"tests/services/code/fixtures/{key}.txt"
        shutil.copy(sample, folder / f"sample{language.extensions[0]}")
    (folder / "film.iso").write_bytes(bytes(2_000_000))
    return folder


def bare_environment():
    """No Python, nor anything else, on PATH."""
    return {"PATH": "/nonexistent", **{name: os.environ[name] for name in ("HOME", "ELBOWROOM_HOME")}}


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("program", "walker"),
    [
        ("binary", "native"),
        ("wheel", "native"),
        ("git", "native"),
        ("uv-tool", "native"),
        ("sdist", "native"),
        ("no-compiler", "python"),
    ],
    indirect=["program"],
)
async def test_an_installation_scans_maps_and_serves(program, walker, project):
    async def run(*words):
        with anyio.fail_after(GIVE_UP):
            options = {"cwd": project, "env": bare_environment(), "check": False}
            result = await anyio.run_process([program, *words], stdin=subprocess.DEVNULL, **options)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode()

    totals = json.loads(await run("scan", ".", "--json"))
    assert (totals["walker"], totals["files"]) == (walker, len(languages()) + 1)
    assert "~.iso" in await run("scan", ".")

    outline = await run("map", "--budget", "20000")
    for language in languages().values():
        assert f"sample{language.extensions[0]}: " in outline

    entry = json.loads(await run("setup", "cursor"))["mcpServers"]["elbowroom"]
    assert entry["command"] == str(program)
    relay = StdioServerParameters(**entry | {"env": bare_environment(), "cwd": project})
    async with Client(relay) as client:
        assert "film.iso" in await Agent(client).call("find", pattern="*.iso")
        assert await Agent(client).call("cleanup_targets")
        assert "sample" in await Agent(client).call("repo_map"), "the index has a process of its own"
        assert "annotate" in (await client.get_prompt("free_space")).messages[0].content.text

    assert (await run("health")).startswith("ok"), "the daemon outlives the relay that started it"
    address = (await run("open", "--no-browser")).strip()
    async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
        assert "<title>Elbowroom" in (await browser.get(address)).text
    with PseudoTerminal(program, "browse", project, environment=bare_environment()) as terminal:
        terminal.seconds_until("film.iso")
    await run("extension", "../extension")
    assert (Path.home() / "extension/manifest.json").is_file()
    assert await run("stop") == "Stopped.\n"


def test_the_wheel_holds_every_file_of_the_packages():
    expected = {
        f"elbowroom/{path}"
        for source in ("native", "protocol", "services", "skills")
        for path in subprocess.check_output(["git", "ls-files", source], cwd=CHECKOUT, text=True).splitlines()
        if not path.endswith((".c", ".h", ".d.ts"))
    }
    assert len(expected) > 100
    assert expected - set(zipfile.ZipFile(built("*.whl")).namelist()) == set()


def test_the_wheel_and_the_binary_hold_every_c_module():
    """A build succeeds without them, and the program then only runs more slowly."""
    expected = {
        f"elbowroom/native/_{path.parent.name}.abi3.so" for path in CHECKOUT.glob("native/*/module.c")
    }
    assert expected
    assert expected <= set(zipfile.ZipFile(built("*.whl")).namelist())
    (frozen,) = CHECKOUT.glob("build/binary/*/_internal")
    assert [name for name in expected if not (frozen / name).is_file()] == []


def test_first_starts_in_the_same_instant_share_one_copy_and_retire_an_unused_build(home):
    unused = home.config / "unpacked/unused"
    unused.mkdir(parents=True)
    os.utime(unused, (0, 0))
    options = {"env": bare_environment(), "stdout": subprocess.PIPE, "text": True}
    starts = [subprocess.Popen([built("elbowroom"), "--version"], **options) for _ in range(3)]
    assert [start.communicate(timeout=GIVE_UP)[0] for start in starts] == [elbowroom("--version").stdout] * 3
    (kept,) = unused.parent.iterdir()
    assert kept != unused


def test_a_binary_with_nowhere_to_unpack_names_the_folder(tmp_path):
    (tmp_path / "file").touch()
    environment = {"XDG_CACHE_HOME": str(tmp_path / "file")}
    result = subprocess.run(
        [built("elbowroom"), "--version"], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert f"could not unpack itself into {tmp_path}/file/elbowroom/unpacked" in result.stderr
