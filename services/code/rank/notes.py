"""Writes the sentences that open and end a map: what did not match, and what was left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from elbowroom.protocol.text import clip, counted, escape, first_few, quoted
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.rank.focus import Focus
from elbowroom.services.code.rank.seeds import UNRESOLVED_SHOWN, near_matches

_NAMES_SHOWN = 3
_NAMES_LENGTH = 120
_EXTENSIONS_SHOWN = 5


def notes_on(index: Index, focus: Focus) -> Iterator[str]:
    """Yields the notes for one map. Some may be empty."""
    yield from _query_notes(index, focus)
    yield from _change_notes(focus)
    if fields := focus.seeds.namesakes:
        graph = index.graph
        owners = (graph.words.spellings[owner] for owner in graph.symbols.owner[fields])
        names = (
            escape(f"{owner}.{name}") for owner, name in zip(owners, graph.names_of(fields), strict=True)
        )
        yield f"Fields of that name are seeds of their own: {first_few(_examples(names), len(fields))}."
    if excluded := int(focus.exclusions.files.sum() + focus.exclusions.documents.sum()):
        yield f"Excluded {counted(excluded, 'file')}."
    if unmatched := focus.exclusions.unmatched:
        globs = first_few(_examples(map(quoted, unmatched)), len(unmatched))
        yield f"No source file matches exclude {globs}."
    yield from _omissions(index)


def unresolved_note(index: Index, focus: Focus) -> str:
    """Returns a sentence that names the anchors which matched nothing, or "" if all matched."""
    unresolved = focus.seeds.unresolved
    if not unresolved:
        return ""
    described = []
    for anchor in unresolved[:UNRESOLVED_SHOWN]:
        near = ", ".join(map(escape, near_matches(index.graph, anchor)))
        described.append(quoted(anchor) + (f" (near matches {near})" if near else ""))
    outcome = ""
    if focus.matches:
        outcome = f", so {'it was' if len(unresolved) == 1 else 'they were'} searched for as words"
    elif focus.is_global and not focus.options.outline:
        outcome = ", so this is the global map"
    return f"No symbol or source file matches {first_few(described, len(unresolved))}{outcome}."


def why_unscored(index: Index) -> str:
    root = escape(index.root)
    if not index.finished:
        return f"unscored: {root} is still being indexed, and there is nothing to rank yet. Call again."
    if index.graph.paths:
        sources = counted(len(index.graph.paths), "source file")
        reason = f"no function, type or constant is defined in the {sources} of {root}."
    else:
        names = ", ".join(language.name for language in languages().values())
        reason = f"{root} has no readable, unignored source file in a supported language ({names})."
    return " ".join([f"unscored: {reason}", *_omissions(index)])


def listed_paths(paths: Sequence[str]) -> str:
    """Names the first few of `paths`, and counts the rest."""
    return first_few(_examples(clip(escape(path), _NAMES_LENGTH) for path in paths), len(paths))


def _query_notes(index: Index, focus: Focus) -> Iterator[str]:
    matches = focus.matches
    if (matches or focus.options.query.strip()) and (skipped := index.documents.skipped):
        yield f"Not searched: {_with_reasons(skipped, shown=1)}."
    if matches is None:
        if focus.options.query.strip():
            yield f"Nothing matches the query{', so this is the global map' if focus.is_global else ''}."
        return
    if matches.is_weak:
        absent = first_few(_examples(map(quoted, matches.absent_words)), len(matches.absent_words))
        yield "Nothing matched well, so these are guesses." + (f" No source has {absent}." if absent else "")


def _change_notes(focus: Focus) -> Iterator[str]:
    changes = focus.options.changes
    if changes and not changes.lines and not changes.untracked:
        but = ", unless it is an excluded one" if changes.private else ""
        yield f"No file is changed in {quoted(changes.revisions)}{but}."
    if changes and changes.uncompared:
        yield f"Too much changed to look for removed symbols in {listed_paths(changes.uncompared)}."
    if focus.changed_elsewhere:
        yield f"Changed outside any symbol that is mapped now: {listed_paths(focus.changed_elsewhere)}."


def _omissions(index: Index) -> Iterable[str]:
    """Yields sentences on the files that were skipped or are in unsupported languages."""
    if index.private:
        yield f"The user's settings exclude {counted(index.private, 'file or folder', 'files or folders')}."
    if index.skipped:
        yield f"Skipped {len(index.skipped):,}: {_with_reasons(index.skipped)}."
    if misread := [index.graph.paths[file] for file in index.graph.files.is_misread.nonzero()[0]]:
        yield f"Not UTF-8 and not parsed cleanly, so symbols may be missing: {listed_paths(misread)}."
    if index.unsupported:
        commonest = sorted(index.unsupported.items(), key=lambda entry: (-entry[1], entry[0]))
        described = [f"{files:,} {extension}" for extension, files in commonest[:_EXTENSIONS_SHOWN]]
        total = counted(sum(index.unsupported.values()), "file")
        yield f"{total} in unsupported languages ({first_few(described, len(commonest))})."


def _with_reasons(skipped: Mapping[str, str], shown: int = _NAMES_SHOWN) -> str:
    described = (f"{clip(escape(path), _NAMES_LENGTH)} ({skipped[path]})" for path in sorted(skipped))
    return first_few(_examples(described)[:shown], len(skipped))


def _examples(described: Iterable[str]) -> list[str]:
    """Returns the first few entries, and at least one.

    Long entries get fewer places, since a long path costs as much as a line of the map.
    """
    first = list(islice(described, _NAMES_SHOWN))
    while len(first) > 1 and sum(map(len, first)) > _NAMES_LENGTH:
        first.pop()
    return first
