"""Accounts for the files in Cargo's `target`, by the fingerprint that Cargo keeps of each unit of work.

A unit's outputs carry its hash in their names, and its fingerprint is written when they are complete.
"""

import os
import re
from collections.abc import Iterator, Mapping

from elbowroom.services.cleanup.judging.proof.folder import SAME_STEP, File, Folder, open_file, text_of

_HASH = r"[0-9a-f]{16}"
_ENDING = r"(?:\.(?:d|rlib|rmeta|so|dylib|dll|a|lib|exe|pdb|wasm|dwp|ll|s|[\w.-]+\.(?:o|dwo))|\.dSYM/.+)?"

_STARTED = "This file has an mtime of when this was started."

_PROFILE = re.compile(r"((?:[^/]+/){1,3}?)\.fingerprint/")
_FINGERPRINT = re.compile(
    rf"\.fingerprint/[^/]+-({_HASH})/"
    r"(?:invoked\.timestamp|(?:dep|output|test|doc|run|lib|bin|example|bench|build|integration)-[\w-]+(\.json)?)"
)
_OF_A_UNIT = (
    re.compile(rf"(?:deps|examples)/[\w-]+-({_HASH}){_ENDING}"),
    re.compile(
        rf"build/[^/]+-({_HASH})/(?:build.script.[\w-]+{_ENDING}|invoked\.timestamp|(?:root-)?output|stderr|out/.+)"
    ),
)
_INCREMENTAL = re.compile(r"incremental/[\w-]+/s-[\w-]+(?:\.lock|/[\w.-]+\.(?:o|bin|rmeta|dwo|bc))")
_BY_NAME = re.compile(rf"(deps/|examples/)?([\w-]+)({_ENDING})")
_SOURCE_LIST = re.compile(r"/.+:(?: .+)?\n")
_SCRIPT_OUTPUT = re.compile(r"((?:[^/]+/){1,3}?)build/([^/]+)/out/.+")
_DOCUMENTATION = re.compile(
    r"(?:[^/]+/)?doc/(?:static\.files/[^/]+-[0-9a-f]{8}\.[\w.]+|.+\.html|.+/sidebar-items\.js"
    r"|(?:crates|search-index|(?:src|source)-files|(?:(?:trait|type)\.impl|search\.\w+|implementors)/.+)\.js)"
)
# A page of rustdoc's names its generator, or only leads to another page.
_RUSTDOC_PAGE = re.compile(rb'<meta name="generator" content="rustdoc">|<meta http-equiv="refresh"')
_PAGE_HEAD = 512


def built_files(folder: Folder) -> Iterator[str]:
    """Yields the files that Cargo built, in every profile."""
    by_profile: dict[str, dict[str, File]] = {
        match[1]: {} for match in filter(None, map(_PROFILE.match, folder.files))
    }
    for name, file in folder.files.items():
        if (profile := next(filter(name.startswith, by_profile), None)) and _is_intact(folder, name):
            by_profile[profile][name.removeprefix(profile)] = file
    for profile, files in by_profile.items():
        yield from (profile + name for name in _in_profile(files, f"{folder.path}/{profile}"))

    documented = [file for name, file in folder.files.items() if "/.fingerprint/" in name and "/doc-" in name]
    if last := max(documented, key=lambda file: file.written, default=None):
        pages = filter(_DOCUMENTATION.fullmatch, folder.files)
        yield from (
            name for name in pages if not folder.files[name].later_than(last) and _is_rustdocs(folder, name)
        )


def _is_rustdocs(folder: Folder, name: str) -> bool:
    """Says whether rustdoc wrote a page. Its time cannot tell, since `cargo doc` keeps others' files."""
    if not name.endswith(".html"):
        return True
    with open_file(f"{folder.path}/{name}") as file:
        return bool(_RUSTDOC_PAGE.search(file.read(_PAGE_HEAD)))


def _is_intact(folder: Folder, name: str) -> bool:
    """Says whether a fingerprint has Cargo's format, or a build script's file dates from its run."""
    if script := _SCRIPT_OUTPUT.fullmatch(name):
        end = f"{script[1]}build/{script[2]}/root-output"
        # Cargo never links these, so their change times hold even after a later build.
        return end in folder.files and not (
            folder.files[name].later_than(folder.files[end]) or folder.added_after(name, end)
        )
    if "/.fingerprint/" not in name:
        return True
    if name.endswith("/invoked.timestamp"):
        return folder.text(name) == _STARTED
    return not name.endswith(".json") or bool(re.fullmatch(r'\{".*\}', folder.text(name)))


def _in_profile(files: Mapping[str, File], path: str) -> Iterator[str]:
    """Yields Cargo's own among the files of one profile's folder, such as `debug`."""
    fingerprints = list(filter(None, map(_FINGERPRINT.fullmatch, files)))
    if not fingerprints:
        return
    fingerprints.sort(key=lambda match: (files[match[0]].written, bool(match[2])))
    latest, last_entry = files[fingerprints[-1][0]], os.stat(path).st_mtime
    # A unit that failed has no end, so only its outputs' names are known.
    ends: dict[str, File | None] = {match[1]: None for match in fingerprints}
    for match in fingerprints:
        if match[2] or match[0].endswith("invoked.timestamp"):
            ends[match[1]] = files[match[0]] if match[2] else None
    crates = {_crate(match[0]) for match in fingerprints if match[2]}

    def is_edited(file: File, end: File | None) -> bool:
        # Cargo makes and removes hard links in every build, which moves change times.
        relinked = file.changed <= max(latest.changed, last_entry) + SAME_STEP
        return end is not None and (file._replace(changed=0) if relinked else file).later_than(end)

    all_ended = latest if all(ends.values()) else None
    built: dict[str, File] = {}
    for name, file in files.items():
        unit = next(filter(None, (pattern.fullmatch(name) for pattern in (_FINGERPRINT, *_OF_A_UNIT))), None)
        plain = _BY_NAME.fullmatch(name)
        if unit and unit[1] in ends:
            is_built = not is_edited(file, ends[unit[1]])
        else:  # A dynamic library has no hash in its name.
            is_library = plain and plain[1] == "deps/" and _names(plain[2]) & crates
            is_built = bool(is_library or _INCREMENTAL.fullmatch(name)) and not is_edited(file, all_ended)
        if is_built:
            built[name] = file
    yield from built

    # A finished program is linked to the top, or cloned there on macOS, with a list of its sources.
    twins = {(file.size, file.written) for file in built.values()}
    for name, file in files.items():
        plain = _BY_NAME.fullmatch(name)
        if not plain or plain[1] == "deps/" or not _names(plain[2]) & crates:
            continue
        is_list = plain[3] == ".d" and _SOURCE_LIST.fullmatch(text_of(f"{path}/{name}"))
        if is_list or (file.size, file.written) in twins:
            yield name


def _crate(fingerprint: str) -> str:
    """Returns `my_tool` for a fingerprint such as `.fingerprint/tools-HASH/bin-my-tool.json`."""
    return fingerprint.rpartition("/")[2].removesuffix(".json").partition("-")[2].replace("-", "_")


def _names(stem: str) -> set[str]:
    return {stem.replace("-", "_"), stem.replace("-", "_").removeprefix("lib")}
