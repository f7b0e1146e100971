"""The entry point. It imports nothing until it knows the command, so that a scan can start at once."""

import gc
import os
import sys


def expand_aliases(words: list[str]) -> list[str]:
    """Rewrites the flags that SpaceMatters users have in their configurations as our commands."""
    match words:
        case ["--mcp", *rest]:
            return ["mcp", *rest]
        case ["--briefing", path, nodes]:
            return ["scan", path, "--max-nodes", nodes]
        case ["--briefing", *rest]:
            return ["scan", *rest]
    return words


def main() -> None:
    # No linear algebra here, and numpy's idle BLAS threads would spin on the scanner's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words, head_start = expand_aliases(sys.argv[1:]), None
    if words[:1] == ["scan"]:
        gc.disable()  # A scan makes no cycles worth collecting.
        from elbowroom.services.cli.head_start import begin_scan

        head_start = begin_scan(words[1:])
    from elbowroom.services.cli.group import elbowroom

    elbowroom(words, prog_name="elbowroom", obj=head_start)
