"""`elbowroom scan`: scans in this process, and prints a briefing."""

import gc
import json
import os
import time

import click

from elbowroom.services.cli.head_start import BESIDE_IMPORTS, HeadStart
from elbowroom.services.cli.options import check_can_cross_mounts, cross_mounts_option
from elbowroom.services.cli.progress import wait_with_progress
from elbowroom.services.client.roots import canonical_root, pipe_path
from elbowroom.services.storage.home import Home


def _check_destination(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    """Checks that the export can be written before the scan starts, since that may take long."""
    if given is None or given == "-":
        return given
    path = os.path.expanduser(given)
    if not path:
        raise click.BadParameter("it needs a file's name.")
    if not os.path.exists(path) and not os.access(folder := os.path.dirname(path) or ".", os.W_OK):
        raise click.BadParameter(f"{folder!r} is not a folder that you can write in.")
    return path


@click.command("scan")
@click.argument("path", type=click.Path(readable=False), default="~")
@click.option("--max-nodes", type=click.IntRange(min=1), metavar="N", help="Lines in the tree. Default 200.")
@click.option("--json", "as_json", is_flag=True, help="Print the totals as JSON.")
@click.option(
    "--export",
    "destination",
    type=click.Path(dir_okay=False, readable=False, writable=True, allow_dash=True),
    callback=_check_destination,
    help="Also write every file in ncdu's format: gzipped if FILE ends in .gz, alone on stdout if it is -.",
)
@cross_mounts_option
def command(
    path: str, max_nodes: int | None, as_json: bool, destination: str | None, cross_mounts: bool | None
) -> None:
    """Scan PATH (by default your home folder) and print a briefing. Stores nothing.

    PATH may also be an ncdu or gdu export, - for one on stdin, or ssh://[user@]host[:port]/path.

    \b
    Examples:
      elbowroom scan /usr --max-nodes 30
      elbowroom scan . --json
      elbowroom scan ssh://backup/srv --export srv.json.gz
    """
    context = click.get_current_context()
    context.call_on_close(gc.freeze)  # The collection at exit would walk every module.
    head_start: HeadStart | None = context.obj
    from attrs import evolve

    from elbowroom.services.cleanup.catalogue.loading import load_catalogue
    from elbowroom.services.disk.scan.job import ScanJob
    from elbowroom.services.storage.files import load_config

    home = Home.locate()
    pipe = pipe_path(path)
    if path == "-" and os.isatty(0):
        raise click.UsageError("- reads an export from a pipe, as in: ncdu -o- | elbowroom scan -")
    root, config = pipe or canonical_root(path), load_config(home)
    if cross_mounts:
        check_can_cross_mounts(root)
    if cross_mounts is not None:
        config = evolve(config, cross_mounts=cross_mounts)
    scanning = ScanJob(
        root,
        config,
        load_catalogue(home),
        every_file=bool(destination),
        keeps_small=False,
        piped=bool(pipe),
        niceness=BESIDE_IMPORTS,
        start=head_start.start_walk if head_start else None,
        started=head_start.began if head_start else None,
    )

    # These load while the walker's threads are at work.
    from elbowroom.protocol.tree.terms import State
    from elbowroom.services.cleanup.finding.inspection import inspected_for_briefing
    from elbowroom.services.disk.accounting.inodes import inode_warnings
    from elbowroom.services.disk.accounting.measuring import accounts_of, examine_processes
    from elbowroom.services.disk.accounting.wording import gap_summary, gaps_on_other_volumes
    from elbowroom.services.disk.replies.briefing import DEFAULT_NODES, briefing, digest_budget
    from elbowroom.services.disk.replies.survey import Survey
    from elbowroom.services.toolkit.tokens import count_tokens

    if scanning.walker.progress().folders > DEFAULT_NODES and not as_json:
        count_tokens("A long briefing is counted, and this loads the tables for that.")
        examine_processes(root)
    wait_with_progress(scanning.walker)
    scan = scanning.so_far()
    del scanning  # Frees the walker's memory before the tree's columns are computed.
    if destination:
        from elbowroom.services.disk.sources.ncdu_export import export

        export(scan, destination)
        if destination == "-":
            return
    if not as_json:
        scan = inspected_for_briefing(scan)
        gaps = [*gap_summary(accounts_of(scan, max_age=1)), *gaps_on_other_volumes(scan)]
        tree = briefing(Survey(scan, time.time()), 0, digest_budget(max_nodes=max_nodes))
        click.echo("\n".join([*inode_warnings(scan), tree, *gaps]))
        return
    totals = {
        "root": scan.root,
        "bytes": int(scan.tree.bytes[0]),
        "apparent_bytes": int(scan.tree.apparent[0]),
        "files": int(scan.tree.files[0]),
        "folders": len(scan.tree),
        "unreadable": len(scan.tree.folders_in_state(State.UNREADABLE)),
        "seconds": round(scan.seconds, 3),
        "walker": scan.walker,
    }
    click.echo(json.dumps(totals))
