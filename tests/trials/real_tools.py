"""Runs real package managers and build tools in a private home, against a registry on loopback."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

from elbowroom.protocol.units import DAY
from tests.support.programs import lacks
from tests.trials.registries import crate, publish, write

PYTHON = shlex.quote(sys.executable)

NODE_PROJECT = {"package.json": {"name": "site", "version": "1.0.0", "dependencies": {"greet": "1.0.0"}}}

# Only a hung tool takes this long.
GIVE_UP = 280

# Maven runs offline, on Debian's builds of its plugins.
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
MAVEN_PLUGINS = ("resources", "compiler", "surefire", "jar")

# Where rustup keeps the real user's compilers. They are only read.
RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")


class CacheableFiles(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def served_registry(mebibytes=0):
    """Yields the address of every package manager's registry. Each package has this much data in it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(CacheableFiles, directory=folder)) as server,
    ):
        address = f"http://127.0.0.1:{server.server_port}"
        publish(Path(folder), address, mebibytes)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield address
        finally:
            server.shutdown()


@contextmanager
def tools_confined(registry):
    """Only these variables are set, so that no tool finds the real user's caches or registries."""
    here = Path.home()
    kept = {name: os.environ[name] for name in ("HOME", "ELBOWROOM_HOME")}
    commands = (
        ".local/bin",
        ".local/share/pnpm/bin",
        ".local/share/pnpm",
        ".yarn/bin",
        ".cargo/bin",
        "go/bin",
    )
    variables = {
        "PATH": os.pathsep.join([*(str(here / folder) for folder in commands), os.environ["PATH"]]),
        "LANG": "C.UTF-8",
        "PNPM_HOME": str(here / ".local/share/pnpm"),
        "pnpm_config_update_notifier": "false",
        "YARN_REGISTRY": f"{registry}/npm/",
        "YARN_DISABLE_SELF_UPDATE_CHECK": "true",
        "FAKEROOTKEY": "1",  # Without it, Yarn run by root keeps its files in /usr/local, not in the home.
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": f"{registry}/python",
        "PIP_TRUSTED_HOST": "127.0.0.1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "UV_NO_CONFIG": "1",
        "UV_DEFAULT_INDEX": f"{registry}/python",
        "UV_PYTHON_DOWNLOADS": "never",
        "POETRY_KEYRING_ENABLED": "false",
        "MAMBA_ROOT_PREFIX": str(here / "micromamba"),
        "MAMBA_NO_RC": "true",
        "RUSTUP_HOME": RUSTUP_HOME,
        "CARGO_REGISTRIES_TRIAL_INDEX": f"sparse+{registry}/cargo/",
        "GOPROXY": f"{registry}/go",
        "GOSUMDB": "off",
        "GOTOOLCHAIN": "local",
        "CGO_ENABLED": "0",
    }
    (here / ".npmrc").write_text(
        f"registry={registry}/npm/\naudit=false\nfund=false\nupdate-notifier=false\n"
    )
    with mock.patch.dict(os.environ, kept | variables, clear=True):
        yield


def shell(command, folder="."):
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=GIVE_UP,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def projects(registry):
    """For each tool: a project's files, the command that installs, builds and uses it, and its output."""
    requirements, use = {"requirements.txt": "greet\n"}, ".venv/bin/python -c 'import greet'"
    poetry = f"""
        [tool.poetry]
        package-mode = false
        dependencies = {{ python = "^3.9", greet = "1.0.0" }}
        source = [{{ name = "trial", url = "{registry}/python", priority = "primary" }}]
    """
    engine = crate("engine")
    engine["Cargo.toml"] += '[dependencies]\ngreet = { version = "1", registry = "trial" }\n'
    cmake = (
        "cmake_minimum_required(VERSION 3.10)\nproject(a C)\nconfigure_file(a.c a.h)\nadd_executable(a a.c)"
    )
    plugins = "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in maven_plugins().items()
    )
    pom = (
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>"
        "<version>1</version><properties><maven.compiler.source>8</maven.compiler.source>"
        "<maven.compiler.target>8</maven.compiler.target></properties>"
        f"<build><plugins>{plugins}</plugins></build></project>"
    )
    return {
        "npm": (
            NODE_PROJECT,
            "npm install && node_modules/.bin/greet && cd && npx --yes greet",
            "node_modules",
        ),
        "pnpm": (NODE_PROJECT, "pnpm install && node_modules/.bin/greet", "node_modules"),
        "yarn": (NODE_PROJECT, "yarn install && node_modules/.bin/greet", "node_modules"),
        "pip": (
            requirements,
            f"{PYTHON} -m venv --without-pip .venv && {PYTHON} -m pip --python .venv install greet && {use}",
            ".venv",
        ),
        "uv": (requirements, f"uv venv --python {PYTHON} && uv pip install greet && {use}", ".venv"),
        "poetry": (
            {"pyproject.toml": poetry, "poetry.toml": "virtualenvs.in-project = true"},
            f"poetry env use {PYTHON} && poetry install && {use}",
            ".venv",
        ),
        "micromamba": (
            {"environment.yml": "dependencies:\n  - greet\n"},
            f"micromamba create --yes -p ./env --override-channels -c {registry}/conda -f environment.yml",
            "env",
        ),
        "cargo": (engine, "cargo run && cargo check", "target"),
        "go": (
            {},
            "go telemetry off && go mod download example.test/greet@v1.0.0 && go build unicode/utf8",
            None,
        ),
        "cmake": (
            {"CMakeLists.txt": cmake, "a.c": "int main(void) { return 0; }"},
            "cmake -B build && cmake --build build && build/a",
            "build",
        ),
        "mvn": (
            {"pom.xml": pom, "src/main/java/A.java": "class A {}", "src/main/resources/a.txt": "a"},
            f"mvn --offline -Dmaven.repo.local={shlex.quote(str(MAVEN_REPOSITORY))} package",
            "target",
        ),
    }


def maven_plugins():
    """The version of each plugin that is installed. Its other versions' folders only point to that one."""
    folder = MAVEN_REPOSITORY / "org/apache/maven/plugins"
    return {
        name: jar.parent.name for name in MAVEN_PLUGINS for jar in folder.glob(f"maven-{name}-plugin/*/*.jar")
    }


def is_available(tool):
    if tool == "mvn" and len(maven_plugins()) < len(MAVEN_PLUGINS):
        return False
    return tool == "pip" or bool(shutil.which(tool))


def idle_project(registry, tool, folder, days=300):
    """Has a tool install, build and use a project, and then backdates its sources. Returns its output."""
    if not is_available(tool):
        lacks(tool)
    files, command, output = projects(registry)[tool]
    folder.mkdir(parents=True, exist_ok=True)
    write(folder, files)
    shell(command, folder)
    for path in folder.rglob("*"):
        if path.relative_to(folder).parts[0] != output:
            os.utime(path, (time.time() - days * DAY,) * 2)
    return output and folder / output
