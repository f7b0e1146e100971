"""Small projects to map: in memory for what is pure, and on disk for the rest."""

import re
import subprocess

from elbowroom.services.code.files.git import Commit
from elbowroom.services.code.files.sources import SourceListing
from elbowroom.services.code.index import build_index
from elbowroom.services.code.parse.extract import extract
from elbowroom.services.code.parse.file_names import named_after
from elbowroom.services.code.parse.languages import DOCUMENT, by_extension, extension_of
from elbowroom.services.code.rank.focus import MapOptions
from elbowroom.services.code.rank.render import draw_map


def index_of(files, commits=(), root="/project"):
    outlines = {
        path: extract(by_extension().get(extension_of(path), DOCUMENT), _encoded(files[path]))
        for path in files
    }
    outlines = {path: named_after(path, outline) for path, outline in outlines.items()}
    commits = [each if isinstance(each, Commit) else Commit("", each) for each in commits]
    return build_index(SourceListing(str(root)), outlines, commits, last=None, finished=True)


def map_of(files, *seeds, budget=None, commits=(), **options):
    return draw_map(index_of(files, commits), seeds, budget, MapOptions(**options))


def map_on_disk(root, files, *seeds, budget=None, **options):
    """A map whose rows can point at lines, for which the files are read again."""
    return draw_map(index_of(files, root=write_files(root, files)), seeds, budget, MapOptions(**options))


def symbol_lines(reply):
    """The `path: signature` lines of a reply, without their line numbers."""
    lines = [line for line in _without_tests_to_run(reply) if " " not in line.partition(": ")[0]]
    return [re.sub(r"  L\d+-\d+( at L.*)?$", "", line) for line in lines]


def labels_in(reply):
    """The labels of a reply's parts, but for that of the tests to run."""
    return [line for line in _without_tests_to_run(reply) if line.startswith("[")]


def paths_in(reply):
    return list(dict.fromkeys(line.partition(": ")[0] for line in symbol_lines(reply)))


def write_files(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(_encoded(content))
    return root


def git(root, *words):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    return subprocess.check_output(["git", "-C", root, *identity, *words], stderr=subprocess.PIPE, text=True)


def commit_files(root, files):
    """Makes `root` a repository if it is not one."""
    git(write_files(root, files), "init", "--quiet")
    git(root, "add", "--force", "--", *files)
    git(root, "commit", "--quiet", "--message", "Change")
    return root


def _without_tests_to_run(reply):
    return re.sub(r"(?m)^\[.* to run.*\](\n\S+: .*)*\n?", "", reply).splitlines()


def _encoded(content):
    return content.encode() if isinstance(content, str) else content
