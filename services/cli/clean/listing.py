"""Prints the list from which the user of `elbowroom clean` picks."""

import time

from elbowroom.protocol.text import escape
from elbowroom.protocol.units import format_age, format_size
from elbowroom.protocol.views.removal import ManagedOffer, Offer, Review
from elbowroom.services.cli.clean.dialogue import Dialogue


def print_items(dialogue: Dialogue, review: Review, items: list[Offer]) -> list[Offer]:
    """Prints the items, and returns those that can be picked, in the order of their numbers."""
    say = dialogue.say
    say(f"{escape(review.root)}, scanned {format_age(time.time() - review.scan)} ago:")
    offered = []
    for item in items:
        obstacle = item.obstacle
        if not obstacle:
            offered.append(item)
        number = "-" if obstacle else len(offered)
        star = "*" if item.recommended else " "
        what = f"  ({item.what})" if item.what else ""
        say(f"{number:>4}{star} {format_size(item.freed):>9}  {item.shown}{what}")
        _print_below(dialogue, [f"Not offered: {obstacle}"] if obstacle else _remarks(item))
    for note in filter(None, [review.outdated, *review.notes]):
        say(f"Note: {note}")
    return offered


def print_managed(dialogue: Dialogue, managed: list[ManagedOffer]) -> None:
    """Prints what only its owner's command removes, each with that command."""
    say = dialogue.say
    if managed:
        say("Only their owners' commands remove these. Elbowroom does not run them:")
    for item in managed:
        say(f"{'$':>4}  {format_size(item.freed):>9}  {item.shown}  ({item.what})")
        _print_below(dialogue, [item.command, *_remarks(item)])


def _remarks(item: Offer | ManagedOffer) -> list[str]:
    return [*item.reasons, *(f"Caution: {caution}" for caution in item.cautions)]


def _print_below(dialogue: Dialogue, lines: list[str]) -> None:
    """Prints lines under an item's path."""
    for line in lines:
        dialogue.say(f"{'':17}{line}")
