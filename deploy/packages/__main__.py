"""Writes the packages that agents install: `python -m deploy.packages plugin` or `bundle FOLDER`."""

import json
from pathlib import Path

import click

from deploy.packages.bundle import registry_entry, write_bundle
from deploy.packages.description import CHECKOUT
from deploy.packages.plugin import plugin_manifests
from elbowroom.protocol.wire import Json


@click.group()
def packages() -> None:
    """Write the packages that agents install."""


@packages.command()
def plugin() -> None:
    """Bring the plugin's manifests in the checkout up to date."""
    for name, manifest in plugin_manifests().items():
        _write(CHECKOUT / name, manifest)


@packages.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--repository", metavar="OWNER/NAME", help="Also write server.json, for a release on GitHub.")
def bundle(folder: Path, repository: str | None) -> None:
    """Pack the wheels and the sdist in FOLDER as an .mcpb bundle."""
    written = write_bundle(folder)
    if repository:
        _write(folder / "server.json", registry_entry(written, repository))


def _write(path: Path, manifest: Json) -> None:
    path.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


packages()
