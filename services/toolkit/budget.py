"""Cuts replies to size. No other module does so."""

import json
from collections.abc import Callable
from typing import Any

from attrs import evolve, field, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument
from elbowroom.protocol.requester import ReplyLimit, current_requester
from elbowroom.services.toolkit.gate import mask_credentials
from elbowroom.services.toolkit.tokens import count_tokens

DEFAULT_TOKENS = 4000

# Clients reject results of over 25,000 tokens.
CEILING = 20_000


def budget_argument(default: int = DEFAULT_TOKENS) -> Any:
    """Declares the `token_budget` field of a tool's arguments. None stands for "not given"."""
    return argument(f"Default {default}.", None, minimum=1)


@frozen
class Budget:
    """A budget limits the tokens and rows of one reply, and holds the notes that end it."""

    tokens: int
    rows: int = CEILING
    notes: tuple[str, ...] = field(factory=lambda: current_requester().notes)
    limit: ReplyLimit | None = field(factory=lambda: current_requester().reply_limit)
    """The client's own limit. It would cut a longer reply, and make the count of rows shown untrue."""

    @classmethod
    def of(cls, requested: int | None, default: int = DEFAULT_TOKENS) -> "Budget":
        """Returns the budget that a caller asked for, or the default, capped at the ceiling."""
        if requested is None:
            return cls(default)
        if requested < 1:
            raise Refusal(f"token_budget: must be at least 1, not {requested}.")
        if requested > CEILING:
            return cls(CEILING).noting(f"token_budget was clamped to the ceiling of {CEILING:,}.")
        return cls(requested)

    @classmethod
    def of_rows(
        cls,
        requested: int | None,
        rows: int | None,
        *,
        default_rows: int,
        max_rows: int = 1000,
        row_argument: str = "limit",
        default: int = DEFAULT_TOKENS,
    ) -> "Budget":
        """Returns a budget with a row limit. Rows asked for without a budget lift it to the ceiling."""
        budget = cls.of(requested, default if rows is None else CEILING)
        if rows is not None and rows > max_rows:
            budget = budget.noting(f"{row_argument} was clamped to its maximum of {max_rows:,}.")
        return evolve(budget, rows=min(rows or default_rows, max_rows))

    def noting(self, *notes: str) -> "Budget":
        """Returns the same budget, with lines that end the reply and count against it."""
        return evolve(self, notes=(*self.notes, *filter(None, notes)))

    def fit(self, available: int, render: Callable[[int], str]) -> str:
        """Returns the longest reply that fits. `render(n)` shows the first n rows, and says what it omits."""
        reply = self._fit(available, render)
        if mask_credentials(reply) == reply:
            return reply
        # A mask can be longer than what it hides, so the reply is measured as it will leave the gate.
        masked = evolve(self, notes=tuple(map(mask_credentials, self.notes)))
        return masked._fit(available, lambda rows: mask_credentials(render(rows)))

    def _fit(self, available: int, render: Callable[[int], str]) -> str:
        reply = self._longest(available, render, self._is_within_tokens)
        if not self._is_within_tokens(reply):
            raise Refusal(f"token_budget is too small: this reply needs at least {count_tokens(reply)}.")
        if self.limit is None or self._is_within_limit(reply):
            return reply
        note = f"Cut to what {self.limit.client} passes on whole, so a larger token_budget shows no more."
        reply = self.noting(note)._longest(available, render, self._is_within_both)
        if not self._is_within_both(reply):
            raise Refusal(f"This reply is longer than {self.limit.client} passes on whole. Ask for less.")
        return reply

    def _longest(self, available: int, render: Callable[[int], str], fits: Callable[[str], bool]) -> str:
        """Returns the reply with the most rows that fits, or else the one with no rows."""

        def reply(rows: int) -> str:
            return "\n".join((render(rows), *self.notes))

        # Tried first because a whole reply, having no note of omission, can be shorter than a cut one.
        too_many = min(available, self.rows, self.tokens)
        if fits(whole := reply(too_many)):
            return whole
        enough, best = 0, reply(0)
        if not fits(best):
            return best
        while too_many - enough > 1:
            middle = (enough + too_many) // 2
            if fits(attempt := reply(middle)):
                enough, best = middle, attempt
            else:
                too_many = middle
        return best

    def _is_within_tokens(self, text: str) -> bool:
        return len(text.encode(errors="replace")) <= self.tokens or count_tokens(text) <= self.tokens

    def _is_within_limit(self, text: str) -> bool:
        """Measures the text as JSON, since some clients cut a reply after they have encoded it."""
        assert self.limit
        size = len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))
        return size <= self.limit.size and (self.limit.lines is None or text.count("\n") < self.limit.lines)

    def _is_within_both(self, text: str) -> bool:
        return self._is_within_limit(text) and self._is_within_tokens(text)


def tally(matched: int, shown: int) -> str:
    """Returns the first line of every listing."""
    return f"matched: {matched}, shown: {shown}, truncated: {str(shown < matched).lower()}"
