"""Trees to test on: real ones on disk, and made-up ones that exist only as a `Survey`."""

import os
import subprocess
from typing import NamedTuple

from elbowroom.native.builder import WalkBuilder
from elbowroom.native.real_paths import real_home
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.protocol.units import DAY
from elbowroom.services.cleanup.finding.inspection import Inspection
from elbowroom.services.disk.replies.survey import Survey
from tests.support.home import catalogue

KIB, MIB, GIB = 2**10, 2**20, 2**30
NOW = 1_800_000_000

ALPHABETS = {
    "ordinary": ["src", "build", "photos", "notes", "cache", "lib", "data", "-", "2024", "old"],
    "hashes": [f"{number * 2654435761 % 16**8:08x}" for number in range(1, 99)],
    "japanese": list("日本語のフォルダ名漢字測試한글"),
    "hostile": ["\n", "  ", "[", "\\", "\\n", "~", "\udce9", "é", "*", "\u202e", "🙂", '"', "a", ".b"],
}


class File(NamedTuple):
    size: int
    days_old: float | None = 0
    apparent: int | None = None
    inode: int = 0
    links: int = 1


def made_up(layout, root="/data"):
    """A survey of `{"a/b.iso": size or File, "c": State or EntryKind}`. Folders themselves weigh nothing."""
    builder = WalkBuilder()
    folders = {"": builder.add_folder(-1, b"")}

    def folder(path):
        if path not in folders:
            parent, _, name = path.rpartition("/")
            folders[path] = builder.add_folder(folder(parent), os.fsencode(name))
        return folders[path]

    for path, what in layout.items():
        if isinstance(what, State):
            builder.set_state(folder(path), what)
            continue
        parent, _, name = path.rpartition("/")
        if isinstance(what, EntryKind):
            builder.skip(folder(parent), os.fsencode(name), what)
            continue
        size, days_old, apparent, inode, links = what if isinstance(what, File) else File(what)
        written = 0 if days_old is None else int(NOW - days_old * DAY)
        builder.add_file(folder(parent), os.fsencode(name), size, apparent or size, written, inode, links)
    tree = Tree(root, builder.build())
    scan = Scan(root, tree, NOW, 1.0, "python", home=real_home(), inspection=Inspection(catalogue()))
    return Survey(scan, NOW)


def random_layout(dice, alphabet, folders=60):
    def name():
        return "".join(dice.choices(ALPHABETS[alphabet], k=dice.randint(1, 4)))

    paths = [""]
    for _ in range(folders):
        paths.append(f"{dice.choice(paths[-3:] if dice.random() < 0.4 else paths)}{name()}/")
    return {
        f"{dice.choice(paths)}{name()}{number}.{name()[:4]}": File(
            int(2 ** dice.uniform(0, 32)), dice.choice([0, 30, 400, 2000, None])
        )
        for number in range(folders * 2)
    }


def plant(root, layout):
    """Writes `{"a/b.iso": size}` under `root`, and returns `root`."""
    for path, size in layout.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(b"x" * size)
    return root


def grow_at_random(root, dice, changes=120):
    """Adds folders, files, holes, links and FIFOs with awkward names to a real tree."""
    folders = [path for path, _, _ in os.walk(root)]
    files = [f"{path}/{name}" for path, _, names in os.walk(root) for name in names]
    folders.sort()
    files.sort()
    for _ in range(changes):
        name = "".join(dice.choices(ALPHABETS["hostile"] + ALPHABETS["ordinary"], k=3))
        path = f"{dice.choice(folders)}/{name}{dice.randrange(10**9)}{dice.choice(['', '.JS', '.js', '.'])}"
        match dice.choice(["folder"] * 3 + ["file"] * 4 + ["hole", "hard", "soft", "fifo"]):
            case "folder":
                os.mkdir(path)
                folders.append(path)
            case "hard" if files:
                os.link(dice.choice(files), path, follow_symlinks=False)
            case "soft":
                os.symlink(dice.choice(folders), path)
            case "fifo":
                os.mkfifo(path)
            case kind:
                with open(path, "wb") as file:
                    file.write(b"x" * int(2 ** dice.uniform(0, 15)))
                    file.truncate(3 * MIB if kind == "hole" else None)
                os.utime(path, (0, dice.choice([0, dice.randrange(NOW)])))
                files.append(path)
    return root


def du(path, *flags):
    return int(subprocess.run(["du", "-sxB1", *flags, path], capture_output=True).stdout.split()[0])


def facts(tree):
    """All that a tree from any source holds, as plain values to compare."""
    walk = tree.walk
    folders = walk.folders[[column for column in walk.folders.dtype.names if column != "holds_symlinks"]]
    return {
        "folders": list(zip(walk.folder_names.split(), folders.tolist(), strict=True)),
        "entries": list(zip(walk.entry_names.split(), walk.entries.tolist(), strict=True)),
        "types": sorted(walk.types.tolist()),
        "owners": sorted(walk.owners.tolist()),
        "extensions": walk.extensions.split(),
    }
