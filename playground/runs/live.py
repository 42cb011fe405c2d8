"""A run that this process owns: a task that is independent of any socket."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx

from playground.costs.models import Entry
from playground.wire.call import Call, Patience
from playground.wire.endings import Ending
from playground.wire.reply import Reply
from playground.wire.request import Request

from .feed import Feed
from .raw import Block
from .recorder import News

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """A run that is recorded and ready to go."""

    entry: Entry
    request: Request
    content: bytes = field(repr=False)
    key: str = field(repr=False)
    patience: Patience


class LiveRun:
    def __init__(self, job: Job, client: httpx.AsyncClient, on_end: Callable[[], None]) -> None:
        self.call = Call(job.request, job.key, self._arrived, job.patience)
        self.feed = Feed(job.entry, self.call.reading.draft)
        self.on_end = on_end
        self.unsaved: list[Block] = []
        self.blocks_saved = 0
        self.head_saved = False
        self.reply: Reply | None = None
        self.saved = asyncio.Event()
        self.stopped_by: Ending | None = None
        self.task = asyncio.create_task(self.call.send(client, job.content))
        self.task.add_done_callback(self._ended)

    def stop(self, ending: Ending) -> None:
        """Closes the upstream connection."""
        if not self.stopped_by:
            self.stopped_by = ending
            self.task.cancel()

    def news(self) -> News:
        head = None if self.head_saved else self.call.reading.head
        return News(self.feed.entry, self.blocks_saved, self.unsaved.copy(), head, self.reply)

    def recorded(self, news: News) -> None:
        del self.unsaved[: len(news.blocks)]
        self.blocks_saved += len(news.blocks)
        self.head_saved |= news.head is not None
        if news.reply or self.feed.trouble:
            self.feed.saved, self.feed.trouble = news.reply is not None, ""
            self.feed.changed(urgent=True)
        if news.reply:
            self.saved.set()

    def _arrived(self, block: bytes, at: int) -> None:
        self.unsaved.append((at, self.call.reading.events, block))
        self.feed.changed()

    def _ended(self, task: "asyncio.Task[Ending | None]") -> None:
        if task.cancelled():
            cut = self.stopped_by
        elif error := task.exception():
            logger.error("A run failed", exc_info=error)
            cut = Ending("interrupted", "internal")
        else:
            cut = task.result()
        self.reply = self.call.finish(cut)
        self.feed.complete = True
        self.feed.changed(urgent=True)
        self.on_end()
