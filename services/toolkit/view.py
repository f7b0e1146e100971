"""Binds a request of the view protocol to the function that answers it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, cast

from attrs import frozen

from elbowroom.protocol import fields
from elbowroom.protocol.views import Reply, View, to_json
from elbowroom.protocol.wire import Json
from elbowroom.services.toolkit.tool import Call


@frozen
class ViewRequest(Generic[Reply]):
    """A declared request, and the function that answers it."""

    view: View[Any, Reply]
    run: Callable[[Any, Call], Awaitable[Reply]]

    async def answer(self, arguments: object, call: Call) -> Json:
        """Answers arguments that came as JSON, in JSON."""
        shape = cast(type, self.view.arguments)
        return to_json(await self.run(fields.read(shape, arguments, "argument"), call))


Answers = Sequence[ViewRequest[Any]]


def answers(
    view: View[Any, Reply],
) -> Callable[[Callable[[Any, Call], Awaitable[Reply]]], ViewRequest[Reply]]:
    """Declares `async def name(arguments: ItsArguments, call: Call) -> ItsReply` as the answer to a view."""
    return lambda run: ViewRequest(view, run)
