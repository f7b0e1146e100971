"""Accounts for the files in package caches, by the hashes in their names or the archives beside them."""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator

from elbowroom.services.cleanup.judging.proof.archives import from_tarball, from_zip
from elbowroom.services.cleanup.judging.proof.folder import Folder

_ALGORITHM_BY_DIGITS = {40: "sha1", 64: "sha256", 128: "sha512"}

# A hash may be split over folders. pnpm adds `-exec` to it, and Go `-d`, sometimes with a program inside.
_HASHED = re.compile(r"/((?:[0-9a-f]{2}/)*)([0-9a-f]{36,})(?:-exec|-d(?:/[^/]+)?)?\Z")

_GO_ACTION = re.compile(r"v1 [0-9a-f]{64} [0-9a-f]{64} +\d+ +\d+\n")

_GIT_OWN = re.compile(
    r"(?:FETCH_|ORIG_)?HEAD|config|description|shallow|packed-refs|index|info/(?:exclude|attributes|refs)"
    r"|hooks/[\w-]+\.sample|objects/(?:[0-9a-f]{2}/[0-9a-f]{38,}|pack/pack-[0-9a-f]+\.\w+|info/(?:packs|commit-graph))"
)
# A reference is a commit's hash or another reference, and each line of its log starts with two hashes.
_GIT_REFERENCE = re.compile(r"(?:[0-9a-f]{40,}(?: [0-9a-f]{40,} .*)?\n|ref: .*\n)+")

YARN_TARBALL = ".yarn-tarball.tgz"


def hashed_files(folder: Folder) -> Iterator[str]:
    """Yields the files that are named by the hash of their contents, and Go's pointers to them."""
    for name in folder.files:
        if match := _HASHED.search(f"{folder.path}/{name}"):
            digits = (
                match[2] if len(match[2]) in _ALGORITHM_BY_DIGITS else match[1].replace("/", "") + match[2]
            )
            algorithm = _ALGORITHM_BY_DIGITS.get(len(digits))
            if algorithm and folder.digest(name, algorithm).hex() == digits:
                yield name
        elif name.endswith("-a") and _GO_ACTION.fullmatch(folder.text(name)):
            yield name


def npm_index_files(folder: Folder) -> Iterator[str]:
    """Yields the files of npm's index, in which each line starts with the SHA-1 of its rest."""
    for name in folder.files:
        lines = [line.partition("\t") for line in folder.text(name).split("\n") if line]
        if lines and all(hashlib.sha1(os.fsencode(rest)).hexdigest() == digest for digest, _, rest in lines):
            yield name


def registry_metadata_files(folder: Folder) -> Iterator[str]:
    """Yields pnpm's copies of a registry's answers, each of which names the package that it is filed by."""
    for name in folder.files:
        package = re.fullmatch(r"(.+)\.jsonl?", name)
        text = folder.text(name).rstrip() if package else ""
        is_whole = text.startswith(("{", "pnpm-meta")) and text.endswith("}")
        if package and is_whole and f'"name":"{package[1]}"' in text:
            yield name


def yarn_files(folder: Folder) -> Iterator[str]:
    """Yields the files of one package in Yarn 1's cache, which keeps its tarball among them."""
    for name in folder.files:
        if name.endswith(f"/{YARN_TARBALL}"):
            package = name.removesuffix(YARN_TARBALL)
            yield from from_tarball(folder, package, f"{folder.path}/{name}")
            # Yarn writes the tarball only as fast as it unpacks it, so its times would look like an edit's.
            if folder.digest(name, "sha1").hex() in folder.text(f"{package}.yarn-metadata.json"):
                yield name


def crate_files(folder: Folder) -> Iterator[str]:
    """Yields the files of `src/INDEX/CRATE` that equal those in `cache/INDEX/CRATE.crate`."""
    crate = posixpath.relpath(folder.path, f"{folder.target}/src")
    return from_tarball(folder, "", f"{folder.target}/cache/{crate}.crate")


def crate_index_files(folder: Folder) -> Iterator[str]:
    """Yields Cargo's copies of index entries. Each is in format 3, names its crate, and ends in a zero."""
    for name in folder.files:
        text = folder.text(name).lower()
        if text.startswith("\3") and text.endswith("\0") and f'"{posixpath.basename(name)}"' in text:
            yield name


def gradle_files(folder: Folder) -> Iterator[str]:
    """Yields the files that lie in a folder named by their SHA-1, from which Gradle drops leading zeros."""
    for name in folder.files:
        if posixpath.basename(posixpath.dirname(name)).zfill(40) == folder.digest(name, "sha1").hex():
            yield name


def git_files(folder: Folder) -> Iterator[str]:
    """Yields git's own files in a repository that a package manager fetches into."""
    for name in folder.files:
        is_reference = name.startswith(("refs/", "logs/")) and _GIT_REFERENCE.fullmatch(folder.text(name))
        if is_reference or _GIT_OWN.fullmatch(name):
            yield name


def go_module_files(folder: Folder) -> Iterator[str]:
    """Yields the files of `MODULE@VERSION` that equal those in the zip archive that Go downloaded."""
    module, _, version = posixpath.relpath(folder.path, folder.target).rpartition("@")
    archive = f"{folder.target}/cache/download/{module}/@v/{version}.zip"
    return from_zip(folder, "", archive, depth=module.count("/") + 1)
