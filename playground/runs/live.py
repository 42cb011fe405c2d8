"""A run that this process owns: a task that is independent of any socket."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx

from playground.costs.models import Entry
from playground.wire.call import Call, Patience
from playground.wire.endings import Ending
from playground.wire.reply import Draft, Reply
from playground.wire.request import Request

from .feed import Feed
from .raw import Block
from .recorder import INTERNAL, News

logger = logging.getLogger(__name__)
MAX_STRETCH_BYTES = 256 * 1024
UNSAVED = "The database cannot be written to, so this reply is not saved yet. The server keeps trying."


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
        # The blocks from position `first` on: the last checkpoint's, and those that are not saved yet.
        self.blocks: list[Block] = []
        self.first = self.blocks_saved = 0
        self.offered: News | None = None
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
        """The same until it is recorded: a commit that was not confirmed may have happened, and been read."""
        if self.offered is None:
            head = None if self.head_saved else self.call.reading.head
            unsaved = self.blocks[self.blocks_saved - self.first :]
            self.offered = News(self.feed.entry, self.blocks_saved, unsaved, head, self.reply)
        return self.offered

    def recent(self, position: int) -> tuple[int, list[Block]]:
        """Some blocks from `position`, or from the first that is still in memory, and where they start."""
        start, room, some = max(position, self.first), MAX_STRETCH_BYTES, []
        for block in self.blocks[start - self.first :]:
            some.append(block)
            if (room := room - len(block[2])) < 0:
                break
        return start, some

    def not_recorded(self) -> None:
        if not self.feed.trouble:
            self.feed.trouble = UNSAVED
            self.feed.changed(urgent=True)

    def recorded(self, news: News) -> None:
        del self.blocks[: news.start - self.first]
        self.first, self.blocks_saved, self.offered = news.start, news.start + len(news.blocks), None
        self.head_saved |= news.head is not None
        if news.reply or self.feed.trouble:
            self.feed.saved, self.feed.trouble = news.reply is not None, ""
            self.feed.changed(urgent=True)
        if news.reply:
            self.saved.set()
        elif self.reply:
            self.on_end()

    def _arrived(self, block: bytes, at: int) -> None:
        self.blocks.append((at, self.call.reading.events, block))
        self.feed.changed()

    def _ended(self, task: "asyncio.Task[Ending | None]") -> None:
        if task.cancelled():
            cut = self.stopped_by
        elif error := task.exception():
            logger.error("A run failed", exc_info=error)
            cut = INTERNAL
        else:
            cut = task.result()
        try:
            self.reply = self.call.finish(cut)
        except Exception:
            logger.exception("A run's reply could not be put together")
            self.reply = Draft().finish(INTERNAL)
        self.feed.complete = True
        self.feed.changed(urgent=True)
        self.on_end()
