"""Defines the messages of the actor that reads `config.toml`."""

from attrs import frozen

from elbowroom.protocol.config import Config
from elbowroom.protocol.messages import Event, Request


@frozen
class Settings:
    """The last good content of `config.toml`. `problem` says what is wrong with the file now, if anything."""

    config: Config
    problem: str | None = None


@frozen
class GetSettings(Request[Settings]):
    """This request reads the file, so it sees any write that ended before it was sent.

    It is refused if the file has never been good, since the defaults would show what the user excludes.
    """

    to = "settings"


@frozen
class SettingsChanged(Event):
    """The settings have changed, or their file was broken or mended."""
