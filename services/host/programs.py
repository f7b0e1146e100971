"""Runs another program for its output, within a time limit. Blocking."""

import os
import subprocess
from collections.abc import Mapping, Sequence

from elbowroom.protocol.text import clip, escape


class ProgramError(Exception):
    """A program gave no answer. The message is a clause that says why."""


class ProgramFailedError(ProgramError):
    """A program could not start, or ended with an error."""


def run_program(
    command: Sequence[str], variables: Mapping[str, str], limit: float, *, spent: float = 0, given: str = ""
) -> subprocess.CompletedProcess[bytes]:
    """Runs a command with `given` as its input. It has `limit` seconds, less those already `spent`."""
    program = command[0]
    try:
        done = subprocess.run(
            command,
            cwd="/",  # With `.` on PATH, a program in the working folder would otherwise be run.
            env=variables,
            input=os.fsencode(given),
            capture_output=True,
            timeout=limit - spent,
        )
    except subprocess.TimeoutExpired:
        raise ProgramError(f"{program} did not answer in {limit} seconds") from None
    except OSError as error:
        raise ProgramFailedError(f"{program} could not start ({error.strerror})") from error
    if done.returncode:
        complaint = os.fsdecode(done.stderr).partition("\n")[0] or f"status {done.returncode}"
        raise ProgramFailedError(f"{program} failed ({clip(escape(complaint), 120)})")
    return done
