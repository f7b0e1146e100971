"""Checks on the disk whether git tracks an artifact, and whether its `CACHEDIR.TAG` is valid."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from elbowroom.protocol.tree.tables import fold
from elbowroom.services.host.git import ask_at_once, ask_git
from elbowroom.services.host.programs import ProgramError
from elbowroom.services.host.records import read_text

_TAG_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55"

# More repositories than a home folder has, so that a rescan asks only about those that changed.
_ANSWERS_REMEMBERED = 4096


class GitQuestion(NamedTuple):
    """Asks which of a repository's folders hold a tracked file. Equal questions have equal answers."""

    repository: str
    folders: tuple[str, ...]
    stamp: tuple[int, ...]
    """The stamp is empty if a change to the repository could go unnoticed. The answer is then not reused."""


GitAnswers = Mapping[GitQuestion, frozenset[str]]

NO_ANSWERS: GitAnswers = MappingProxyType({})


def tracked_in_each(
    folders: Mapping[str, Sequence[str]], known: GitAnswers
) -> tuple[list[frozenset[str] | ProgramError], GitAnswers]:
    """Lists, for each repository, its folders that hold a tracked file, or why git cannot say.

    Also returns the answers that a later call can take as `known`.
    """
    questions = [GitQuestion(path, tuple(within), _stamp(path)) for path, within in folders.items()]
    answers = ask_at_once(lambda each: known[each] if each in known else _ask(each), questions)
    reusable = {
        question: answer
        for question, answer in zip(questions, answers, strict=True)
        if question.stamp and not isinstance(answer, ProgramError)
    }
    return answers, reusable


def merge_answers(older: GitAnswers, newer: GitAnswers) -> GitAnswers:
    """Returns both sets of answers as one, without the oldest if there are too many."""
    kept = [pair for pair in older.items() if pair[0] not in newer]
    return dict([*kept, *newer.items()][-_ANSWERS_REMEMBERED:])


def has_real_tag(folder: str) -> bool:
    """Says whether a folder's `CACHEDIR.TAG` has the signature."""
    return (read_text(f"{folder}/CACHEDIR.TAG") or "").startswith(_TAG_SIGNATURE)


def _stamp(repository: str) -> tuple[int, ...]:
    """Returns numbers that change with a repository's index, HEAD or config, or none if it lacks them."""
    try:
        files = [os.stat(f"{repository}/.git/{name}") for name in ("index", "HEAD", "config")]
    except OSError:
        return ()
    return tuple(number for file in files for number in (file.st_ino, file.st_size, file.st_ctime_ns))


def _ask(question: GitQuestion) -> frozenset[str] | ProgramError:
    """Runs git. Case is ignored, since on some disks a folder can be tracked under another spelling."""
    repository = question.repository
    relative = {folder: posixpath.relpath(folder, repository) for folder in question.folders}
    pathspecs = (f":(literal,icase){path}" for path in relative.values())
    try:
        listing = fold("\0" + ask_git(repository, "ls-files", "-z", "--", *pathspecs, search_above=False))
    except ProgramError as error:
        return error
    return frozenset(folder for folder, path in relative.items() if fold(f"\0{path}/") in listing)
