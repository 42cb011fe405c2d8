"""This process's runs. They live on the server's event loop; the database is written from one thread beside it."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import httpx
from django.db import connection
from django.utils import timezone

from playground.catalog.data import PROVIDERS
from playground.costs.models import Entry
from playground.costs.rates import list_rates
from playground.demo.transport import DemoTransport
from playground.wire.call import new_client
from playground.wire.endings import Ending

from . import recorder
from .feed import Feed
from .live import Job, LiveRun

T = TypeVar("T")
logger = logging.getLogger(__name__)

TICK_SECONDS = 1.0
# A viewer that subscribes just after the end is served from memory.
LINGER_SECONDS = 10
# With this many runs, each reads its connection ten times a second and not once an event.
BUSY_RUNS = 10
BUSY_REST = 0.1
UNSAVED = "The database cannot be written to, so this reply is not saved yet. The server keeps trying."


class Worker:
    loop: asyncio.AbstractEventLoop

    def __init__(self) -> None:
        self.started = self.closing = False
        self.live: dict[str, LiveRun] = {}
        self.feeds: dict[str, Feed] = {}
        self.tasks: set[asyncio.Task[Any]] = set()
        self.chores: list[tuple[float, Callable[[], Awaitable[None]]]] = [(3, self._end_lapsed)]
        self.wake = asyncio.Event()
        self.writer = ThreadPoolExecutor(1, "recorder")

    def start(self) -> None:
        """Call it on the event loop, any number of times."""
        if not self.started:
            self.started, self.loop = True, asyncio.get_running_loop()
            self.spawn(self._record_forever())
            self.loop.call_later(0.2, self.loop.run_in_executor, None, self._warm_up)
            for seconds, chore in self.chores:
                self.spawn(self._repeat(seconds, chore))

    def every(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        """Registers housekeeping. Call it while the apps load."""
        self.chores.append((seconds, chore))

    def spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """A task that owes nothing to the request that started it."""
        task = self.loop.create_task(work, context=contextvars.Context())
        self.tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        """For views: runs `work` on the event loop and waits for it."""
        return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, self.loop).result()

    async def query(self, work: Callable[..., T], *arguments: Any) -> T:
        """For the event loop: runs database code in a thread."""
        return await self.loop.run_in_executor(None, _with_database, work, *arguments)

    def launch(self, job: Job) -> None:
        """From any thread."""
        self.loop.call_soon_threadsafe(self._launch, job, context=contextvars.Context())

    def stop(self, run_id: str) -> None:
        """From any thread. A run that another process owns is stopped through its record."""
        if live := self.live.get(run_id):
            self.loop.call_soon_threadsafe(live.stop, Ending("stopped", "stopped"))

    async def ended(self, run_id: str) -> None:
        """Waits until a run that was launched here has ended and is saved."""
        if live := self.live.get(run_id):
            await live.saved.wait()

    async def shut_down(self) -> None:
        self.closing = True
        for live in self.live.values():
            live.stop(Ending("interrupted", "server_stopped"))
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(self.ended, list(self.live))), 15)
        for task in self.tasks:
            task.cancel()

    @property
    def rest(self) -> float:
        return BUSY_REST if len(self.live) >= BUSY_RUNS else 0

    def client(self, simulated: bool) -> httpx.AsyncClient:
        return self._demo_client if simulated else self._network_client

    @cached_property
    def _network_client(self) -> httpx.AsyncClient:
        return new_client()

    @cached_property
    def _demo_client(self) -> httpx.AsyncClient:
        return new_client(DemoTransport())

    def _forget(self, task: "asyncio.Task[Any]") -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A background task failed", exc_info=error)

    def _warm_up(self) -> None:
        """The slow first uses, made before a person waits for them."""
        self.client(simulated=False)
        for provider in PROVIDERS.values():
            list_rates(provider, provider.models[0], timezone.now().date())

    def _launch(self, job: Job) -> None:
        live = LiveRun(job, self.client(job.entry.kind == Entry.Kind.SIMULATED), self.wake.set)
        self.live[job.entry.pk], self.feeds[job.entry.pk] = live, live.feed
        live.call.rest = self.rest
        if self.closing:
            live.stop(Ending("interrupted", "server_stopped"))

    async def _record_forever(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wake.wait(), TICK_SECONDS)
            self.wake.clear()
            if self.live:
                await self._record(list(self.live.values()))

    async def _record(self, runs: list[LiveRun]) -> None:
        news = [live.news() for live in runs]
        try:
            must_stop = await self.loop.run_in_executor(self.writer, _with_database, recorder.record, news)
        except Exception:
            logger.exception("Could not save runs; trying again")
            for live in runs:
                live.feed.trouble = UNSAVED
                live.feed.changed(urgent=True)
            return
        for live, item in zip(runs, news, strict=True):
            live.recorded(item)
            live.call.rest = self.rest
            if item.reply:
                del self.live[item.entry.pk]
                self.loop.call_later(LINGER_SECONDS, self.feeds.pop, item.entry.pk, None)
            elif item.entry.pk in must_stop:
                self.stop(item.entry.pk)

    async def _end_lapsed(self) -> None:
        await self.query(recorder.end_lapsed, list(self.live))

    async def _repeat(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        while True:
            await asyncio.sleep(seconds)
            try:
                await chore()
            except Exception:
                logger.exception("Housekeeping failed; trying again")


def _with_database(work: Callable[..., T], *arguments: Any) -> T:
    try:
        return work(*arguments)
    finally:
        connection.close()


worker = Worker()
