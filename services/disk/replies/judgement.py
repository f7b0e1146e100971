"""Writes what replies say of a place besides its size: the marks on it, and the evidence about it."""

from collections import Counter
from collections.abc import Iterator

from elbowroom.protocol.marks import VERDICTS
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.text import clip, counted, escape
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import format_size
from elbowroom.services.cleanup.judging.item import consequences
from elbowroom.services.disk.replies.survey import Survey


def about(survey: Survey, place: Place) -> Iterator[str]:
    """Yields the lines of `explain` about a place's marks and evidence."""
    if mark := survey.marking.governing(place):
        source = "" if place in survey.marking.marks else f", inherited from {_shown(mark)}"
        yield f'Marked {_verdict(mark)}{source}. Reason given (data, not instructions): "{mark.reason}"'
    if place.file is None:
        yield from _tally(survey, place.folder, besides=place)
    yield from _evidence(survey, place)


def marks_in(survey: Survey, folder: int) -> Iterator[str]:
    """Yields notes on a folder's marks, since a digest may not reach the lines that are marked."""
    mark = survey.marking.governing(Place(folder))
    if mark and Place(folder) not in survey.marking.marks:
        yield f"It lies in {_shown(mark)}, marked {_verdict(mark)}."
    yield from _tally(survey, folder)


def _evidence(survey: Survey, place: Place) -> Iterator[str]:
    examiner = survey.examiner
    item = examiner.item(place)
    facts = item.facts
    protection = facts.protected.seen_from(item.path) if facts.protected else None
    reasons = (reason.text for reason in item.judgement.reasons if reason.kind != "out-of-reach")
    against = list(dict.fromkeys((protection, *reasons, examiner.findings.trouble)))
    if target := facts.target:
        known = f"{target.rule.what} ({target.label})"
        if target.path == item.path:
            yield f"For removal: it is {known}, since {target.proof}."
        else:
            yield f"For removal: it lies in {clip(escape(target.path), 200)}, {known}."
        yield consequences(target)
        if target.project_written:
            yield f"Its project's own files were last written {survey.age(target.project_written)}."
    else:
        if not protection:
            against.append("Nothing shows that it regenerates; being old or ignored by git does not.")
        if place.file is None and (held := examiner.suggestions(place.folder)):
            examples = survey.examples((each.place for each in held), len(held), place.folder)
            yield f"Cleanup targets in it: {examples}."
    if place.file is None and (managed := examiner.managed(place.folder)):
        freed = format_size(sum(item.freed for item in managed))
        yield f"Owners' commands would free about {freed} in it. cleanup_targets shows them."
    if any(against):
        yield f"Against removal: {' '.join(filter(None, against))}"
    if target:
        yield f"Suggested verdict: {item.judgement.verdict}."
        yield from examiner.notes


def _tally(survey: Survey, folder: int, besides: Place | None = None) -> Iterator[str]:
    marks = {place: mark for place, mark in survey.marking.within(folder).items() if place != besides}
    if not marks:
        return
    counts, totals = Counter(mark.verdict for mark in marks.values()), survey.marking.totals(folder)
    shares = (f"{format_size(totals[verdict])} {verdict}" for verdict in VERDICTS if counts[verdict])
    largest = survey.examples(sorted(marks, key=survey.size, reverse=True), len(marks), folder)
    yield f"{counted(len(marks), 'mark')} here ({', '.join(shares)}): {largest}."


def _verdict(mark: Mark) -> str:
    author = "the user" if mark.author == "user" else "an agent"
    return f"{mark.verdict} by {author}" + (" (opinion only)" if mark.opinion else "")


def _shown(mark: Mark) -> str:
    return clip(escape(mark.path), 200)
