"""`elbowroom map`: prints a repository's map, with no daemon."""

import gc
import sys
from pathlib import Path

import click


@click.command("map")
@click.argument("project", type=click.Path(), default=".")
@click.option("--seed", "seeds", multiple=True, help="A name, Class.method, path or path:line. Repeatable.")
@click.option("--query", metavar="TEXT", help="A task's words, or a whole issue. - reads standard input.")
@click.option("--changed", metavar="REVISIONS", help="A git range, or HEAD for uncommitted work.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Files to leave out. Repeatable.")
@click.option("--outline", is_flag=True, help="Only list the seeded files' symbols, in order.")
@click.option("--budget", type=click.IntRange(min=1), help="The most tokens to print. Default: 1600.")
@click.option("--worker", is_flag=True, hidden=True)
@click.option("--serve-index", type=click.Path(path_type=Path), hidden=True)
def command(
    project: str,
    seeds: tuple[str, ...],
    query: str | None,
    changed: str | None,
    exclude: tuple[str, ...],
    outline: bool,
    budget: int | None,
    worker: bool,
    serve_index: Path | None,
) -> None:
    """Print a repository's most important symbols, or those for a query, a seed or a change.

    \b
    Examples:
      elbowroom map
      elbowroom map ~/code/shop --seed Cart.total --seed src/tax.py --budget 4000
      elbowroom map --query "tax is rounded twice" --exclude vendor/
      elbowroom map --changed main...HEAD
      elbowroom map --seed src/tax.py --outline
    """
    gc.disable()  # Mapping makes millions of objects, and next to no cycles.
    # Imported late: a parser process, which even a frozen binary can start this way, needs few modules.
    if worker:
        from elbowroom.services.code.parse.worker import serve

        serve()
    elif serve_index:
        from elbowroom.services.cli.mapping import serve_index_in

        serve_index_in(serve_index)
    else:
        from elbowroom.services.cli.mapping import print_map
        from elbowroom.services.code.tools import MapArguments

        if query == "-":
            query = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
        arguments = MapArguments(
            seed_anchors=seeds,
            query=query,
            changed=changed,
            exclude=exclude,
            outline=outline,
            token_budget=budget,
        )
        print_map(project, arguments)
        gc.freeze()  # Or the exit walks them all.
