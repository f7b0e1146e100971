"""Plans what remains to be done to connect or disconnect an agent. Planning changes nothing."""

import json
import shlex
from importlib.resources import files
from pathlib import Path

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.services.setup.agents import Agent, ClaudeCode
from elbowroom.services.setup.launch import SERVER_NAME, Launch
from elbowroom.services.setup.steps import Delete, Run, Step, Write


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
        if left := plan_setup(self.agent, remove=self.remove).preview():
            change = "removed" if self.remove else "registered"
            raise Refusal(
                f"Every step reported success, but Elbowroom is not {change}. This is still to do:\n{left}"
            )


def plan_setup(agent: Agent | None = None, *, remove: bool = False) -> SetupPlan:
    """Plans the set-up of an agent, by default Claude Code."""
    agent = agent or ClaudeCode()
    launch = Launch.of_this_installation()
    entry = agent.registration()
    unregister = [] if entry is None else [agent.remove_command()]
    if entry is not None and launch.is_started_by(entry):
        server, register = "registered", []
    else:
        shown = json.dumps(entry, default=str)
        server = "not registered" if entry is None else f"registered differently, as {shown}"
        register = [*unregister, agent.add_command(launch)]

    state = [f"{agent.title}: {agent.program or 'not found'}", f"Server: {server}"]
    changes: list[Step] = []
    if agent.skills:
        skill, changes = _plan_skill(agent.skills / SERVER_NAME, remove)
        state.append(f"Skill: {skill}")
    commands = unregister if remove else register
    if agent.program is None:
        return SetupPlan(agent, tuple(state), tuple(changes), tuple(commands), not register, remove)
    return SetupPlan(agent, tuple(state), (*changes, *map(Run, commands)), (), not register, remove)


def _plan_skill(folder: Path, remove: bool) -> tuple[str, list[Step]]:
    """Returns the state of the skill in a folder, and the steps that install or remove it."""
    skill = _skill_files(folder)
    present = [file for file in skill if file.path.is_file()]
    current = [file for file in present if file.path.read_bytes() == file.source.read_bytes()]
    state = "installed" if current == skill else "out of date" if present else "not installed"
    if remove:
        return state, [Delete(file.path, folder) for file in present]
    return state, [file for file in skill if file not in current]


def _skill_files(folder: Path) -> list[Write]:
    packaged = Path(str(files("elbowroom.skills") / SERVER_NAME))
    return [Write(folder / source.relative_to(packaged), source) for source in sorted(packaged.rglob("*.md"))]
