"""The client of the view protocol that the commands share. Blocking."""

from collections.abc import Callable
from itertools import count
from typing import Any

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.views import Question, Reply
from elbowroom.services.client.link import Link


class ViewClient:
    """Sends view requests over a link that said hello as a view. Events are skipped."""

    def __init__(self, link: Link, on_progress: Callable[[str], None] | None = None) -> None:
        self._link = link
        self._on_progress = on_progress
        self._ids = count(1)

    def send(self, question: Question[Any], root: str | None = None) -> int:
        """Sends a request without waiting for its reply, and returns its id."""
        number = next(self._ids)
        self._link.send(
            {"id": number, "request": question.name, "root": root, "arguments": question.arguments}
        )
        return number

    def ask(self, question: Question[Reply], root: str | None = None) -> Reply:
        """Returns the request's reply, however long that takes. An error is raised as a `Refusal`."""
        number = self.send(question, root)
        while True:
            message = self._link.receive()
            if message.get("id", 0) not in (number, None):  # An error about an unreadable request has no id.
                continue
            if "error" in message:
                raise Refusal(message["error"])
            if "result" in message:
                return question.read(message["result"])
            if self._on_progress:
                self._on_progress(message["progress"])
