"""The `.mcpb` bundle for Claude Desktop, and the `server.json` that lists it in the MCP registry."""

import hashlib
import json
import re
import zipfile
from pathlib import Path

import tomli_w

from deploy.packages.description import ANY_PROJECT, CHECKOUT, NAME, PROJECT, TITLE, identity, prompts, tools
from elbowroom.protocol.wire import RELEASE, Json

_SERVER_SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"

_ENTRY_POINT = f"""import sys

from elbowroom.services.cli.main import main

sys.argv[1:] = {["mcp", *ANY_PROJECT]!r}
main()
"""


def write_bundle(folder: Path) -> Path:
    """Packs this release's wheels and sdist, which are in `folder`. uv takes the one that fits the user."""
    distributions = [folder / f"{NAME}-{RELEASE}.tar.gz", *sorted(folder.glob(f"{NAME}-{RELEASE}-*.whl"))]
    contents = {
        "manifest.json": json.dumps(_manifest(), indent=2).encode(),
        "pyproject.toml": tomli_w.dumps(_environment()).encode(),
        "server.py": _ENTRY_POINT.encode(),
        "icon.png": (CHECKOUT / "deploy/extension/icons/128.png").read_bytes(),
        **{f"wheels/{path.name}": path.read_bytes() for path in distributions},
    }
    bundle = folder / f"{NAME}-{RELEASE}.mcpb"
    with zipfile.ZipFile(bundle, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)  # It has a fixed date, so the same files give the same checksum.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return bundle


def registry_entry(bundle: Path, repository: str) -> Json:
    """Describes the bundle as a file of this release on GitHub, where `repository` is OWNER/NAME."""
    if not re.fullmatch(r"[A-Za-z0-9-]+/[\w.-]+", repository, re.ASCII):
        raise SystemExit(f"{repository!r} is not a GitHub repository's OWNER/NAME.")
    address = f"https://github.com/{repository}"
    return {
        "$schema": _SERVER_SCHEMA,
        "name": f"io.github.{repository.partition('/')[0]}/{NAME}",
        "title": TITLE,
        "description": PROJECT["description"],
        "version": RELEASE,
        "repository": {"url": address, "source": "github"},
        "packages": [
            {
                "registryType": "mcpb",
                "identifier": f"{address}/releases/download/v{RELEASE}/{bundle.name}",
                "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
                "transport": {"type": "stdio"},
            }
        ],
    }


def _manifest() -> Json:
    arguments = ["run", "--quiet", "--directory", "${__dirname}", "server.py"]
    return {
        "manifest_version": "0.4",
        **identity(),
        "display_name": TITLE,
        "icon": "icon.png",
        "server": {
            "type": "uv",
            "entry_point": "server.py",
            "mcp_config": {"command": "uv", "args": arguments},
        },
        "tools": tools(),
        "prompts": prompts(),
        "compatibility": {"platforms": ["darwin", "linux"]},
    }


def _environment() -> Json:
    """Returns the project that uv installs. Elbowroom itself comes from the bundle, never from an index."""
    return {
        "project": {
            "name": f"{NAME}-bundle",
            "version": RELEASE,
            "requires-python": PROJECT["requires-python"],
            "dependencies": [f"{NAME}=={RELEASE}"],
        },
        "tool": {
            "uv": {
                "compile-bytecode": True,
                "index": [{"name": "bundle", "url": "wheels", "format": "flat", "explicit": True}],
                "sources": {NAME: {"index": "bundle"}},
            }
        },
    }
