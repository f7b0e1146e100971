"""Compares an agent's copy of the skill with this release's, and refreshes one that nobody has edited."""

import hashlib
from importlib.resources import files
from pathlib import Path

from attrs import frozen

from elbowroom.protocol.wire import RELEASE, is_earlier_release
from elbowroom.services.setup.launch import SERVER_NAME
from elbowroom.services.setup.steps import Delete, Step, Write
from elbowroom.services.storage.files import read_record, write_record
from elbowroom.services.storage.home import Home


@frozen
class _Installed:
    """The release whose skill was last installed, and the SHA-256 of each of its files."""

    release: str
    digests: tuple[str, ...]


# This release kept no record of what it installed.
_UNRECORDED = _Installed(
    "0.2.0",
    (
        "52d14419ce43b5d03566b6680301194bd74b154921ecd45f827708ef010016ef",
        "2c79619ef557d19eb644a4f5bc7d83c42f8ef7e6d26ac22bd4835d26e88cb6e0",
    ),
)


def plan_skill(folder: Path, remove: bool) -> tuple[str, list[Step]]:
    """Returns the state of the skill in a folder, and the steps that install or remove it."""
    skill = _skill_files(folder)
    present = [file for file in skill if file.path.is_file()]
    current = [file for file in present if file.path.read_bytes() == file.source.read_bytes()]
    state = "installed" if current == skill else "out of date" if present else "not installed"
    if remove:
        return state, [Delete(file.path, folder) for file in present]
    return state, [file for file in skill if file not in current]


def record_skill(home: Home, folder: Path) -> None:
    """Notes that this release's skill was installed, so that a later one can tell it from an edited copy."""
    digests = tuple(_digest(file.source) for file in _skill_files(folder))
    write_record(_record_file(home), _Installed(RELEASE, digests))


def refresh_skill(home: Home, folder: Path) -> bool:
    """Replaces an earlier release's skill, and says whether it did. An edited or linked one is the user's."""
    installed = read_record(_record_file(home), _Installed) or _UNRECORDED
    skill = _skill_files(folder)
    present = [file for file in skill if file.path.exists()]
    if not present or not is_earlier_release(installed.release) or folder.is_symlink():
        return False
    for file in present:
        if file.path.is_symlink() or _digest(file.path) not in (*installed.digests, _digest(file.source)):
            return False
    for file in skill:
        file.perform()
    record_skill(home, folder)
    return True


def _record_file(home: Home) -> Path:
    return home.state / "skill.json"


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _skill_files(folder: Path) -> list[Write]:
    packaged = Path(str(files("elbowroom.skills") / SERVER_NAME))
    return [Write(folder / source.relative_to(packaged), source) for source in sorted(packaged.rglob("*.md"))]
