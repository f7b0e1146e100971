import subprocess
from pathlib import Path

from elbowroom.native.plan import plan_walk
from elbowroom.native.walker import start_walk
from elbowroom.protocol.tree.measured import Tree
from tests.support.daemon import GIVE_UP

SOURCES = Path(__file__).resolve().parents[2] / "native" / "walk"

_DARWIN = Path(__file__).with_name("darwin")

# The listing that macOS builds. It calls a stand-in here.
BULK_BUILD = ["-DWALK_PORTABLE", "-DWALK_BULK", "-I", _DARWIN, _DARWIN / "getattrlistbulk.c"]


def compile_c(output, *arguments):
    strict = ["-std=c11", "-O1", "-g", "-pthread", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *strict, *arguments, "-o", output], check=True)


def walked(root, *, threads=8, start=start_walk, **rules):
    walker = start(plan_walk(str(root), **rules)._replace(threads=threads))
    assert walker.wait(GIVE_UP)
    return Tree(str(root), walker.result())


def at(tree, path):
    return tree.find(f"{tree.root}/{path}").folder


def paths(tree, entries):
    return [tree.relative_path(*tree.place_of_entry(entry)) for entry in entries]
