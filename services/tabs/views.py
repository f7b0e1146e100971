"""Answers the view requests by which the user sees, judges, clips, closes and reopens tabs."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages import tabs
from elbowroom.protocol.messages.settings import GetSettings
from elbowroom.protocol.text import counted
from elbowroom.protocol.views import Nothing, Text
from elbowroom.protocol.views import tabs as views
from elbowroom.services.runtime.compute import compute
from elbowroom.services.tabs.actions.arranging import LOADS_AT_ONCE
from elbowroom.services.tabs.replies import wording
from elbowroom.services.tabs.replies.briefing import render_briefing
from elbowroom.services.tabs.replies.listing import shown_title
from elbowroom.services.tabs.replies.results import describe_clip
from elbowroom.services.tabs.replies.sections import render_board
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import Answers, answers

# Each tab that is woken stays in memory until the last is saved.
MAX_CLIPS = 200


@answers(views.TAB_BOARD)
async def tab_board(arguments: views.TabBoardArguments, call: Call) -> views.TabBoard:
    """Returns the open tabs in sections, without waiting for a browser to connect."""
    problem = (await call.mesh.ask(GetSettings())).problem
    snapshot = await call.mesh.ask(tabs.GetTabSnapshot(wait=False, asker="user"))
    board = await compute(render_board, snapshot, arguments)
    board.caveats.extend([f"{problem} The last good settings apply."] if problem else [])
    return board


@answers(views.TAB_BRIEFING)
async def tab_briefing(arguments: views.TabBriefingArguments, call: Call) -> Text:
    """Returns the tabs that match as text for a chat. A model will read it, so it is what an agent sees."""
    snapshot = await call.mesh.ask(tabs.GetTabSnapshot(wait=False, asker="agent"))
    if not snapshot.browsers:
        raise Refusal("\n".join(snapshot.caveats))
    return Text(await compute(render_briefing, snapshot, arguments.query))


@answers(views.SHOW_TAB)
async def show_tab(arguments: views.TabArguments, call: Call) -> Nothing:
    """Brings a tab and its window to the front."""
    await call.mesh.ask(tabs.ShowTab(arguments.id))
    return Nothing()


@answers(views.MARK_TABS)
async def mark_tabs(arguments: views.MarkTabsArguments, call: Call) -> Text:
    """Sets the user's verdict on tabs, replacing anyone's."""
    return Text(await call.mesh.ask(tabs.MarkTabs(arguments.ids, arguments.verdict, "", "user")))


@answers(views.CLOSE_TABS)
async def close_tabs(arguments: views.CloseTabsArguments, call: Call) -> views.TabsClosed:
    """Closes tabs as one batch, which can be reopened."""
    request = tabs.CloseTabs(
        arguments.ids,
        "user",
        force=arguments.force,
        only_safe=arguments.only_safe,
        only_copies=arguments.only_copies,
        spare_kept=arguments.spare_kept,
    )
    result = await call.mesh.ask(request)
    left_open = dict(Counter(result.left_open.values()).most_common())
    text = wording.report(f"Closed {counted(result.closed, 'tab')}.", left_open)
    return views.TabsClosed(result.batch, result.closed, left_open, text)


@answers(views.CLIP_TAB)
async def clip_tab(arguments: views.ClipTabArguments, call: Call) -> views.TabClipped:
    """Saves a tab as a note, and leaves it open."""
    clip = await call.mesh.ask(tabs.ClipTab(arguments.id, None, "user", arguments.again))
    return views.TabClipped(clip.path, clip.shortfall, clip.is_new, describe_clip(clip))


@answers(views.CLIP_TABS)
async def clip_tabs(arguments: views.ClipTabsArguments, call: Call) -> views.TabsClipped:
    """Saves several tabs as notes, with progress, until `stop_clips`."""
    ids = list(dict.fromkeys(arguments.ids))
    if not 0 < len(ids) <= MAX_CLIPS:
        raise Refusal(f"Choose from 1 to {MAX_CLIPS} tabs to clip at once, not {len(ids):,}.")
    clips: dict[int, tabs.Clip] = {}
    causes: dict[int, str] = {}

    async def clip_from(queue: Iterator[int]) -> None:
        for tab_id in queue:
            try:
                clips[tab_id] = await call.mesh.ask(tabs.ClipTab(tab_id, None, "user"))
            except Refusal as refusal:
                causes[tab_id] = str(refusal)
            await call.progress(done := len(clips) + len(causes), f"Clipped {done} of {len(ids)}…")

    with call.mesh.subscribe(tabs.ClipsStopped, capacity=1) as stops:

        def is_stopped() -> bool:
            return stops.statistics().current_buffer_used > 0

        snapshot = await call.mesh.ask(tabs.GetTabSnapshot(asker="user"))
        queue = takewhile(lambda _: not is_stopped(), ids)
        async with anyio.create_task_group() as tasks:
            for _ in range(LOADS_AT_ONCE):
                tasks.start_soon(clip_from, queue)
        stopped = is_stopped()
    tried = len(clips) + len(causes)
    causes |= {tab_id: describe_clip(clip) for tab_id, clip in clips.items() if clip.shortfall}
    closed = None
    if arguments.close and not stopped and (whole := tuple(tab_id for tab_id in ids if tab_id not in causes)):
        closed = await _close_clipped(whole, call)
        causes |= {tab_id: f"Saved, but not closed: {cause}." for tab_id, cause in closed.left_open.items()}
    titles = {tab.id: shown_title(tab.title, tab.url, "user") for tab in snapshot.tabs if tab.id in causes}
    problems = [
        views.ClipProblem(one, titles.get(one, f"Tab {one}"), causes[one]) for one in ids if one in causes
    ]
    text = wording.clips_report(clips.values(), tried, closed)
    if stopped:
        text = f"Stopped after {tried:,} of {counted(len(ids), 'tab')}, and closed none. {text}"
    return views.TabsClipped(text, problems, stopped)


@answers(views.STOP_CLIPS)
async def stop_clips(arguments: Nothing, call: Call) -> Nothing:
    """Ends every `clip_tabs` once the tabs that it has begun are saved."""
    call.mesh.publish(tabs.ClipsStopped())
    return Nothing()


async def _close_clipped(ids: tuple[int, ...], call: Call) -> tabs.CloseResult:
    try:
        return await call.mesh.ask(tabs.CloseTabs(ids, "user", spare_kept=True))
    except Refusal as refusal:
        return tabs.CloseResult(None, 0, dict.fromkeys(ids, str(refusal).rstrip(".")))


@answers(views.VAULTS)
async def vaults(arguments: Nothing, call: Call) -> tabs.VaultChoice:
    """Returns the vault that notes go to, and those that Obsidian knows."""
    return await call.mesh.ask(tabs.GetVaults())


@answers(views.CHOOSE_VAULT)
async def choose_vault(arguments: views.ChooseVaultArguments, call: Call) -> tabs.VaultChoice:
    """Sets `[tabs] vault`."""
    await call.mesh.ask(tabs.ChooseVault(arguments.vault))
    return await call.mesh.ask(tabs.GetVaults())


@answers(views.CLOSED_BATCHES)
async def closed_batches(arguments: views.ClosedBatchesArguments, call: Call) -> views.ClosedBatches:
    """Returns the closed tabs with their real addresses, by which the user can get back to a page."""
    return views.ClosedBatches(list(await call.mesh.ask(tabs.GetBatches(arguments.expanded))))


@answers(views.REOPEN_BATCH)
async def reopen_batch(arguments: views.ReopenArguments, call: Call) -> views.TabsReopened:
    """Reopens a closed batch, with progress, and answers when that ends."""
    while not (undo := await call.mesh.ask(tabs.UndoClose(arguments.batch))).finished:
        await call.progress(undo.batch.restored, f"{undo.batch.restored} of {undo.batch.tabs}")
    exceptions = {**undo.problems, "in no container, because theirs is gone": undo.uncontained}
    text = wording.report(f"Reopened {counted(undo.batch.restored, 'tab')}.", exceptions)
    return views.TabsReopened(undo.batch, undo.finished, undo.problems, undo.uncontained, text)


@answers(views.HIDDEN_SITES)
async def hidden_sites(arguments: Nothing, call: Call) -> views.Sites:
    """Returns the sites that no agent sees."""
    return views.Sites(sorted((await call.mesh.ask(GetSettings())).config.tabs.hidden_sites()))


@answers(views.HIDE_SITE)
async def hide_site(arguments: views.HideSiteArguments, call: Call) -> views.Sites:
    """Adds a site to `[tabs] hide`, or takes it out."""
    await call.mesh.ask(tabs.HideSite(arguments.site, arguments.hidden))
    return await hidden_sites.run(Nothing(), call)


TAB_VIEWS: Answers = [
    tab_board,
    tab_briefing,
    show_tab,
    mark_tabs,
    close_tabs,
    clip_tab,
    clip_tabs,
    stop_clips,
    vaults,
    choose_vault,
    closed_batches,
    reopen_batch,
    hidden_sites,
    hide_site,
]
