"""Plans what remains to be done to connect or disconnect an agent. Planning changes nothing."""

import json
import shlex

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.services.setup.agents import Agent, ClaudeCode
from elbowroom.services.setup.launch import SERVER_NAME, Launch
from elbowroom.services.setup.skill import plan_skill, record_skill
from elbowroom.services.setup.steps import Run, Step
from elbowroom.services.storage.home import Home


@frozen
class SetupPlan:
    """A plan describes the current set-up, and lists the steps that remain."""

    agent: Agent
    state: tuple[str, ...]
    steps: tuple[Step, ...]
    by_hand: tuple[list[str], ...]
    """These commands are left to the user, because the agent's CLI was not found."""
    registered: bool
    """This says whether the agent already starts this installation's server."""
    remove: bool = False

    @property
    def is_complete(self) -> bool:
        return not self.steps and not self.by_hand

    def preview(self) -> str:
        return "\n".join(step.describe() for step in self.steps)

    def commands_by_hand(self) -> str:
        return "\n".join(map(shlex.join, self.by_hand))

    def perform(self) -> None:
        """Carries out the steps, and checks the result: a command's status does not prove it."""
        for step in self.steps:
            try:
                step.perform()
            except OSError as error:
                raise Refusal(f"This step failed ({error}):\n{step.describe()}") from error
        if self.agent.skills and not self.remove:
            record_skill(Home.locate(), self.agent.skills / SERVER_NAME)
        if left := plan_setup(self.agent, remove=self.remove).preview():
            change = "removed" if self.remove else "registered"
            raise Refusal(
                f"Every step reported success, but Elbowroom is not {change}. This is still to do:\n{left}"
            )


def plan_setup(agent: Agent | None = None, *, remove: bool = False) -> SetupPlan:
    """Plans the set-up of an agent, by default Claude Code."""
    agent = agent or ClaudeCode()
    found = f"{agent.title}: {agent.program or 'not found'}"
    if not remove and agent.has_plugin():  # A second server would offer every tool twice.
        return SetupPlan(agent, (found, "Server and skill: from the plugin"), (), (), registered=True)
    launch = Launch.of_this_installation()
    entry = agent.registration()
    unregister = [] if entry is None else [agent.remove_command()]
    if entry is not None and launch.is_started_by(entry):
        server, register = "registered", []
    else:
        shown = json.dumps(entry, default=str)
        server = "not registered" if entry is None else f"registered differently, as {shown}"
        register = [*unregister, agent.add_command(launch)]

    state = [found, f"Server: {server}"]
    changes: list[Step] = []
    if agent.skills:
        skill, changes = plan_skill(agent.skills / SERVER_NAME, remove)
        state.append(f"Skill: {skill}")
    commands = unregister if remove else register
    if agent.program is None:
        return SetupPlan(agent, tuple(state), tuple(changes), tuple(commands), not register, remove)
    return SetupPlan(agent, tuple(state), (*changes, *map(Run, commands)), (), not register, remove)
