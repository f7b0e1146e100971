"""Declares what the hub reads of an extension's results, which `BrowserConnection.ask` checks."""

from attrs import frozen

from elbowroom.protocol.fields import argument


@frozen
class Closed:
    """The result of `close`, as the browser's keys. A tab in neither list is still open."""

    closed: tuple[int, ...]
    stale: tuple[int, ...] = ()
    unfinished: bool = False


@frozen
class Settled:
    """The result of `settle`: the receipts of the tabs that this session has reopened.

    `step` is how many tabs to restore in one request.
    """

    reopened: tuple[str, ...]
    step: int = argument(minimum=1)


@frozen
class Restored:
    """The result of `restore`. Each list has an item for each tab."""

    window: int
    errors: tuple[str | None, ...]
    groups: tuple[int | None, ...]
    uncontained: int = 0
