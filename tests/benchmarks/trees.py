"""The trees of empty files that the benchmarks share. Each is made once, under build/."""

import os
import random
import shutil
import subprocess
from pathlib import Path

from tests.support.programs import installed

_KEPT_IN = Path(__file__).resolve().parents[2] / "build" / "trees"

# Measured on a developer's home folder.
_FOLDERS_PER_FILE = 0.175
_DEEPEST = 14
_EXTENSIONS = ["js", "py", "json", "o", "png"]

# mkfs.ext4 makes an inode for every 16 KiB, and the folders need some too.
_IMAGE_BYTES_PER_FILE = 24 * 1024


def million_files():
    """A tree with the shape of a home folder: about a minute and 730 MB to make. TREE names another."""
    return Path(os.environ.get("TREE") or made("million", _fill_like_a_home, 1_000_000)).resolve()


def like_a_home(files):
    return made(f"home-{files}", _fill_like_a_home, files).resolve()


def ext4_image(files, mounts, point):
    """An ext4 image with the million's shape. The kernel fills it, so its inodes lie as on a real disk."""
    image, draft = _KEPT_IN / f"ext4-{files}.img", _KEPT_IN / f"ext4-{files}.draft"
    if not image.exists():
        _KEPT_IN.mkdir(parents=True, exist_ok=True)
        with open(draft, "wb") as file:
            file.truncate(files * _IMAGE_BYTES_PER_FILE)
        # Left to be lazy, the kernel would write the inode tables while a scan is being timed.
        eager = "lazy_itable_init=0,lazy_journal_init=0"
        subprocess.run([installed("mkfs.ext4"), "-q", "-E", eager, draft], check=True)
        _fill_like_a_home(str(mounts.device(draft, point, options="loop")), files)
        mounts.unmount(point)
        draft.rename(image)
    return image


def one_wide_folder(entries):
    return made(f"wide-{entries}", _fill_flat, entries)


def made(name, fill, files):
    tree, draft = _KEPT_IN / name, _KEPT_IN / f"{name}.draft"
    if not tree.exists():
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        fill(str(draft), files)
        draft.rename(tree)
    return tree


def _fill_like_a_home(root, files):
    dice = random.Random(1)
    folders = [root]
    for number in range(int(files * _FOLDERS_PER_FILE)):
        if dice.random() < 0.55:
            parent = folders[max(0, len(folders) - 1 - int(dice.expovariate(1 / 20)))]
        else:
            parent = dice.choice(folders)
        if parent.count("/") - root.count("/") > _DEEPEST:
            parent = dice.choice(folders[:200])
        folders.append(f"{parent}/d{number:x}")
        os.mkdir(folders[-1])
    made = 0
    while made < files:
        folder = dice.choice(folders)
        for _ in range(min(2000, int(dice.paretovariate(1.2) * 2))):
            Path(folder, f"file_{made:x}.{dice.choice(_EXTENSIONS)}").touch()
            made += 1


def _fill_flat(root, files):
    for number in range(files):
        Path(root, f"file_{number:x}.{_EXTENSIONS[number % len(_EXTENSIONS)]}").touch()
