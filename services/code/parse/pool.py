"""Runs parser processes, which start on demand and end once no project needs them."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.parse.process import TOO_LARGE, TOO_SLOW, ParserProcess, Source

_PARSER_FAILED = Outline(skipped_because="the parser failed")

# These may come from the machine rather than the file, so they are not worth caching.
FAILURES = (_PARSER_FAILED, TOO_SLOW, TOO_LARGE)


class ParserPool:
    """A pool of at most `size` parser processes, by default one for each core. Further callers wait."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size or _usable_cores()
        self.running: set[ParserProcess] = set()
        self._idle: list[ParserProcess] = []
        self._slots = anyio.Semaphore(self.size)
        self._users = 0

    @asynccontextmanager
    async def in_use(self, keep_one: bool = False) -> AsyncIterator[None]:
        """Keeps workers alive inside this block, which must surround any parsing.

        A worker starts in a tenth of a second, so all end when the last user leaves. With `keep_one`, an
        idle one stays until the next block ends.
        """
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                del self._idle[keep_one:]
                for worker in self.running - set(self._idle):
                    await self._end(worker)

    async def end_with_task(self) -> None:
        """Waits until it is cancelled, and then ends the worker that was kept."""
        try:
            await anyio.sleep_forever()
        finally:
            while self._idle:
                await self._end(self._idle.pop())

    async def parse(self, sources: Sequence[Source]) -> list[Outline]:
        """Returns an outline for each source.

        A file that exceeds a limit, or on which two workers are lost, gets one of `FAILURES`.
        """
        outlines: list[Outline] = []
        lost_on = None
        while len(outlines) < len(sources):
            async with self._worker() as worker:
                outlines += await worker.parse(sources[len(outlines) :])
                if len(outlines) == len(sources) and not worker.limit_exceeded:
                    self._idle.append(worker)
            if len(outlines) < len(sources) and (worker.limit_exceeded or lost_on == len(outlines)):
                outlines.append(worker.limit_exceeded or _PARSER_FAILED)
            else:
                lost_on = len(outlines)
        return outlines

    @asynccontextmanager
    async def _worker(self) -> AsyncIterator[ParserProcess]:
        """Lends a worker that answers. It is ended afterwards, unless it has been put among the idle."""
        async with self._slots:
            worker = await self._take_idle() or await self._start() or await self._start()
            if worker is None:
                raise Refusal(
                    "A parser process ended as it started. If Elbowroom was updated, run `elbowroom stop`."
                )
            try:
                yield worker
            finally:
                if worker not in self._idle:
                    await self._end(worker)

    async def _take_idle(self) -> ParserProcess | None:
        """Returns an idle worker that still answers, so that no file is blamed for one killed while idle."""
        while self._idle:
            if worker := await self._if_it_answers(self._idle.pop()):
                return worker
        return None

    async def _start(self) -> ParserProcess | None:
        try:
            worker = await ParserProcess.start()
        except OSError as error:
            raise Refusal(f"A parser process could not be started: {error}.") from error
        self.running.add(worker)
        return await self._if_it_answers(worker)

    async def _if_it_answers(self, worker: ParserProcess) -> ParserProcess | None:
        if await worker.answers():
            return worker
        await self._end(worker)
        return None

    async def _end(self, worker: ParserProcess) -> None:
        if worker in self.running:
            self.running.remove(worker)
            await worker.end()


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
