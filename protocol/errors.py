"""Defines the two ways in which a request fails without anything being broken."""


class Refusal(Exception):
    """A request was refused for bad input. The message names the cause and says how to correct it."""


class Unavailable(Refusal):
    """The actor that should answer has crashed, is not running, or missed the deadline."""
