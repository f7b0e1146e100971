"""The terminal map's connection to the daemon."""

from unittest.mock import Mock

import anyio
import pytest

from elbowroom.protocol.views.disk import STOP_SCAN
from elbowroom.protocol.wire import Hello
from elbowroom.services.browse.connection import Connection

pytestmark = pytest.mark.anyio


async def test_a_reply_that_arrives_with_its_cancellation_is_dropped(home):
    connection, replies = Connection(home, Hello("view")), []
    connection._link = Mock()

    async def ask():
        replies.append(await connection.ask(STOP_SCAN()))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(ask)
        await anyio.wait_all_tasks_blocked()
        (pending,) = connection._pending.values()
        pending.reply = {"result": {}}
        pending.done.set()
        tasks.cancel_scope.cancel()
    assert replies == []
