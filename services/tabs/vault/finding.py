"""Finds the folder that a clip goes into: the configured one, or a vault that Obsidian knows by name."""

import json
import os
import unicodedata
from contextlib import suppress
from pathlib import Path

from elbowroom.protocol.config import TabSettings
from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.tabs import VaultChoice
from elbowroom.protocol.text import escape, one_line, quoted
from elbowroom.services.host.environment import environment

# Under the home folder: Linux, its Flatpak and Snap packages, and macOS.
_OBSIDIAN_FOLDERS = (
    ".config",
    ".var/app/md.obsidian.Obsidian/config",
    "snap/obsidian/current/.config",
    "Library/Application Support",
)


def find_vault(settings: TabSettings, override: str | None = None) -> Path:
    """Returns the folder of the vault named `override`, or of the configured vault if that is None."""
    if override is not None:
        return _existing(_named(override.strip()))
    if not (settings.vault or "").strip():
        raise Refusal(
            "No vault is chosen yet. The user can choose one in the Tabs view of `elbowroom open`, or set "
            f"vault under [tabs] in config.toml. {_listed(_registered())}"
        )
    return vault_at(settings.vault or "")


def vault_at(setting: str) -> Path:
    """Returns the folder that the user means by a path, or by the name of one of Obsidian's vaults."""
    setting = setting.strip()
    if not _is_path_shaped(setting):
        return _existing(_named(setting))
    folder = Path(os.path.expanduser(setting))
    if not folder.is_absolute():
        raise Refusal(f"vault: {quoted(setting)} must start with / or ~, or be a vault's name.")
    return _existing(folder)


def chosen_vault(settings: TabSettings) -> Path | None:
    """Returns the configured vault, or None if there is none to be found."""
    with suppress(Refusal):
        return vault_at(settings.vault) if settings.vault else None
    return None


def vault_choice(settings: TabSettings) -> VaultChoice:
    chosen, known = chosen_vault(settings), []
    with suppress(Refusal):  # Any folder can still be chosen.
        known = [str(vault) for vault in _registered() if vault.is_dir()]
    return VaultChoice(str(chosen) if chosen else None, tuple(known))


def _existing(folder: Path) -> Path:
    if not os.path.isdir(folder):
        raise Refusal(f"The vault {escape(str(folder))} is not a folder. Is its drive mounted?")
    return folder


def _named(name: str) -> Path:
    if not name or _is_path_shaped(name):
        raise Refusal(
            f"vault: {quoted(name)} is not a name. Give a vault's name as Obsidian shows it, not a path."
        )
    vaults = _registered()
    exact = [vault for vault in vaults if vault.name == name]
    matches = exact or [vault for vault in vaults if _fold(vault.name) == _fold(name)]
    if not matches:
        raise Refusal(f"vault: there is no vault named {quoted(name)}. {_listed(vaults)}")
    # Obsidian goes on listing a vault that has been moved.
    matches = [vault for vault in matches if vault.is_dir()] or matches[:1]
    if len(matches) > 1:
        folders = " and ".join(escape(str(vault)) for vault in matches)
        raise Refusal(f"vault: {quoted(name)} names both {folders}. Put one of them in config.toml.")
    return matches[0]


def _registered() -> list[Path]:
    """Returns the folders of the vaults that any installation of Obsidian lists."""
    folders = [Path.home() / folder for folder in _OBSIDIAN_FOLDERS]
    if chosen := environment().get("XDG_CONFIG_HOME"):
        folders.append(Path(chosen))
    return sorted(
        {vault for folder in folders for vault in _read_registry(folder / "obsidian/obsidian.json")}
    )


def _read_registry(path: Path) -> list[Path]:
    try:
        return [Path(vault["path"]) for vault in json.loads(path.read_bytes()).get("vaults", {}).values()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError) as error:
        raise Refusal(f"Obsidian's list of vaults, {path}, cannot be read: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise Refusal(
            f'Obsidian\'s list of vaults, {path}, does not give a "path" for each of its "vaults".'
        ) from None


def _listed(vaults: list[Path]) -> str:
    names = ", ".join(sorted({one_line(vault.name) for vault in vaults}))
    return f"Known vaults: {names}." if names else "Obsidian knows no vaults here."


def _is_path_shaped(text: str) -> bool:
    return "/" in text or "\\" in text or text in ("~", ".", "..")


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", one_line(name)).casefold()
