"""A program on a pseudo-terminal of 80 by 24 cells."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress

from tests.support.daemon import GIVE_UP

# As a person would, so that one step does not queue behind the last.
PAUSE = 0.2


class PseudoTerminal:
    """A running command, and the far end of its terminal."""

    def __init__(self, *command, environment=os.environ):
        self.screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        environment = dict(environment) | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment
        )
        os.close(terminal)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def seconds_until(self, text):
        drawn = b""
        while text.encode() not in drawn:
            assert select.select([self.screen], [], [], GIVE_UP)[0], f"{text} was never drawn"
            drawn += os.read(self.screen, 65536)
        return time.perf_counter() - self.began

    def settle(self):
        with suppress(OSError):  # The program has ended.
            while select.select([self.screen], [], [], PAUSE)[0] and os.read(self.screen, 65536):
                pass

    def press(self, keys):
        self.began = time.perf_counter()
        os.write(self.screen, keys.encode())
