"""Words the questions and reports that the page shows about tabs."""

from collections.abc import Collection, Mapping

from elbowroom.protocol.messages.tabs import Clip, CloseResult
from elbowroom.protocol.text import counted
from elbowroom.protocol.views.tabs import CloseQuestion

_REVERSIBLE = "You can reopen them for 30 days."


def close_question(count: int, spared: Mapping[str, int], which: str = "") -> CloseQuestion | None:
    """Returns the question before closing tabs, or None if there is at most one and nothing to explain."""
    if count == 0 or (count == 1 and not spared and not which):
        return None
    action = f"Close {counted(count, 'tab')}"
    staying = [
        f"{counted(tabs, 'tab stays', 'tabs stay')} open: {cause.removeprefix('spared: ')}."
        for cause, tabs in spared.items()
    ]
    return CloseQuestion(f"{action}{which}?", [*staying, _REVERSIBLE], action)


def force_question(cause: str) -> CloseQuestion:
    """Returns the question before closing one tab that would be spared for this cause."""
    consequences = [f"It is {cause.removeprefix('spared: ')}.", "You can reopen it for 30 days."]
    return CloseQuestion("Close this tab?", consequences, "Close it")


def report(done: str, exceptions: Mapping[str, int]) -> str:
    """Returns a sentence on what was done, followed by one for each cause of an exception."""
    return " ".join(
        [done, *(f"{counted(tabs, 'tab')}: {cause}." for cause, tabs in exceptions.items() if tabs)]
    )


def clips_report(clips: Collection[Clip], asked: int, closed: CloseResult | None) -> str:
    new = [clip for clip in clips if clip.is_new]
    incomplete = sum(bool(clip.shortfall) for clip in new)
    old, failed = len(clips) - len(new), asked - len(clips)
    sentences = [
        f"Saved {counted(len(new), 'note')}"
        + (f", {incomplete:,} of them incomplete." if incomplete else "."),
        f"{counted(old, 'page was', 'pages were')} already in the vault." if old else "",
        f"{counted(failed, 'tab')} could not be saved." if failed else "",
        f"Closed {counted(closed.closed, 'tab')}." if closed else "",
    ]
    return " ".join(filter(None, sentences))
