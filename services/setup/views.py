"""Declares the view requests by which the page shows the set-up plan, and carries it out."""

import threading

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.views import Nothing
from elbowroom.protocol.views import screen as views
from elbowroom.services.setup.plan import plan_setup
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import Answers, answers

_SETTING_UP = threading.Lock()


@answers(views.SETUP_PLAN)
async def setup_plan(arguments: Nothing, call: Call) -> views.Setup:
    running = _SETTING_UP.locked()  # Read first: a plan made during a set-up may be out of date.
    plan = await anyio.to_thread.run_sync(plan_setup)
    return views.Setup(
        list(plan.state),
        plan.is_complete,
        plan.registered,
        running,
        plan.preview(),
        plan.commands_by_hand(),
        plan.agent.reconnect,
    )


@answers(views.SET_UP)
async def set_up(arguments: views.SetUpArguments, call: Call) -> Nothing:
    await anyio.to_thread.run_sync(_perform, arguments.preview)
    return Nothing()


def _perform(preview: str) -> None:
    with _SETTING_UP:
        plan = plan_setup()
        if plan.preview() != preview:
            raise Refusal("The plan has changed since it was shown, so nothing was done. Look at it again.")
        plan.perform()


SETUP_VIEWS: Answers = [setup_plan, set_up]
