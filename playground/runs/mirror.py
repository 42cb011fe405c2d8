"""The feed of any run. One that this process does not own is read again from its checkpoints."""

import asyncio
import logging
import time

from django.db import Error

from playground.wire.reading import Reading

from . import raw
from .feed import Feed
from .models import Run
from .worker import worker

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.3
UNWATCHED_SECONDS = 10


async def feed_for(user_id: int, run_id: str) -> Feed | None:
    """None unless the run exists and is this user's."""
    if run_id not in worker.feeds:
        run = await worker.query(Run.objects.filter(pk=run_id, archive__owner=user_id).select_related("entry").first)
        if run is None:
            return None
        if run_id not in worker.feeds:
            mirror = Mirror(run)
            worker.feeds[run_id] = mirror.feed
            worker.spawn(mirror.follow())
    feed = worker.feeds[run_id]
    return feed if feed.entry.user_id == user_id else None


class Mirror:
    def __init__(self, run: Run) -> None:
        self.id = run.pk
        self.reading = Reading(run.envelope.format)
        self.feed = Feed(run.entry, self.reading.draft)
        self.blocks = 0

    async def follow(self) -> None:
        while self.feed.listeners or time.monotonic() < self.feed.seen_at + UNWATCHED_SECONDS:
            try:
                if not self.feed.saved:
                    self.feed.complete = self.feed.saved = await worker.query(self._catch_up)
                    self.feed.changed(urgent=True)
            except Error:
                logger.exception("Could not read a run; trying again")
            await asyncio.sleep(POLL_SECONDS)
        worker.feeds.pop(self.id, None)

    def _catch_up(self) -> bool:
        """Returns whether the run has ended. Its state is read first, so that no last checkpoint is missed."""
        run = Run.objects.only("head", "lease").filter(pk=self.id).first()
        for at, _, block in raw.blocks_of(self.id, self.blocks):
            self.reading.feed(block, at)
            self.blocks += 1
        if run and run.lease is None:
            self.reading.head = run.head
            self.reading.finish(0)
        return run is None or run.lease is None
