"""The tools by which an agent's conclusions reach the user."""

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages.screen import Focus
from elbowroom.protocol.messages.tabs import MarkTabs
from elbowroom.protocol.messages.verdicts import Verdict
from elbowroom.protocol.places import resolve, shown_path, strip_pasted
from elbowroom.protocol.text import clip, counted, quoted
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.scans import scan_of
from elbowroom.services.toolkit.tool import Call, Effect, tool
from elbowroom.services.verdicts.annotating import annotate_paths
from elbowroom.services.verdicts.vetting import read_reason

_LONGEST_PATH = 300


@frozen
class AnnotateArguments:
    path: str | None = argument("A folder or a file. All below it inherit the verdict.", None)
    paths: tuple[str, ...] = argument("Many at once.", ())
    tab_ids: tuple[int, ...] = argument("Instead of path.", (), name="tabIds")
    verdict: Verdict = argument()
    reason: str = argument("One sentence, for the user.")


@tool("marks", Effect.CHANGES)
async def annotate(arguments: AnnotateArguments, call: Call) -> str:
    """Record a verdict on paths or on tabs, for the user to see and act on. Removes nothing."""
    reason = read_reason(arguments.reason)
    if not all(map(strip_pasted, arguments.paths)):
        raise Refusal('paths: one of them is empty. To mark the root, give ".".')
    paths = [path for path in (arguments.path or "", *arguments.paths) if strip_pasted(path)]
    if bool(paths) == bool(arguments.tab_ids):
        raise Refusal("Give either path or tabIds. For many paths, give paths.")
    if arguments.tab_ids:
        _require_toolset(call, "tabs")
        return await call.mesh.ask(MarkTabs(arguments.tab_ids, arguments.verdict, reason, "agent"))
    _require_toolset(call, "disk")
    return await annotate_paths(
        call, await scan_of(call, paths, reread=True), paths, arguments.verdict, reason
    )


@frozen
class FocusArguments:
    path: str = argument("Absolute, or relative to the root.")


@tool("marks", Effect.CHANGES)
async def focus(arguments: FocusArguments, call: Call) -> str:
    """Select and reveal a path on the user's map."""
    _require_toolset(call, "disk")
    scan = await scan_of(call, [arguments.path])
    place = await compute(resolve, scan, arguments.path)
    shown = clip(shown_path(scan.tree, *place), _LONGEST_PATH)
    if pages := await call.mesh.ask(Focus(scan.root, scan.tree.path(*place))):
        return f"Shown on {counted(pages, 'open page')}: {shown}"
    if call.beside_app:
        return f"Sent to the map in this chat: {shown}"
    return f"No page shows this scan. The user can open one with: elbowroom open {quoted(scan.root)}"


def _require_toolset(call: Call, toolset: str) -> None:
    if toolset not in call.client.toolsets:
        raise Refusal(f"This needs the {toolset} tools, which --tools left out.")


MARK_TOOLS = [annotate, focus]
