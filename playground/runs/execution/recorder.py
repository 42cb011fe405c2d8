"""Writes to the record of runs. Each tick is one transaction for every live run, and no run's fault holds up another.

An `OperationalError` is the database's own trouble, so the write is tried again. Any other error would only recur.
"""

import logging
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Struct

from playground.costs.models import LedgerEntry
from playground.runs.archive import raw
from playground.runs.models import Checkpoint, Run
from playground.slots import Slots
from playground.storage import bulk
from playground.storage.prepared import prepared
from playground.wire.replies.endings import Ending
from playground.wire.replies.parser import ResponseHeaders, ResponseParser
from playground.wire.replies.reply import Reply, ReplyBuilder

from . import textless
from .endings import INTERNAL, EndedRun, log_and_continue, save_endings

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
SERVER_STOPPED = Ending("interrupted", "server_stopped")


class PendingWrite(Struct, frozen=True):
    """What a live run has that is not recorded yet."""

    entry: LedgerEntry
    start: int
    blocks: list[raw.Block]
    head: ResponseHeaders | None
    reply: Reply | None
    keeps_text: bool = True


def record(slots: Slots, writes: list[PendingWrite]) -> dict[str, bool]:
    """Save the writes. Return, for each run that was saved, whether it must stop.

    A run must stop if someone asked for that in another process, deleted it, or revoked its token.
    """
    try:
        return _record_together(slots, writes)
    except Exception:
        if len(writes) == 1:
            raise
    # If even this fails, the database is at fault and not one of the runs.
    _renew([write.entry.pk for write in writes])
    recorded: dict[str, bool] = {}
    for write in writes:
        try:
            recorded |= _record_together(slots, [write])
        except Exception as error:
            logger.warning("Could not save run %s; trying again: %r", write.entry.pk, error)
    return recorded


def lapsed() -> set[str]:
    """Return the ids of the live runs whose leases have not been renewed in time."""
    return set(Run.objects.filter(lease__lt=timezone.now()).values_list("pk", flat=True))


def end_lapsed(slots: Slots, ids: Collection[str]) -> None:
    """End runs whose process died as interrupted, with what they had saved. A real ending would override that."""
    still_lapsed = Run.objects.filter(pk__in=ids, lease__lt=timezone.now())
    for run in still_lapsed.select_related("entry"):
        reply = _saved_reply(run)
        with transaction.atomic():
            if still_lapsed.filter(pk=run.pk).update(lease=None):
                save_endings(slots, [EndedRun(run.entry, reply, run.stored_by, ended_by=run.lease)])


def _record_together(slots: Slots, writes: list[PendingWrite]) -> dict[str, bool]:
    checkpoints: list[Checkpoint] = []
    for write in writes:
        checkpoints += raw.checkpoints(write.entry.pk, write.start, write.blocks)
    ids = [write.entry.pk for write in writes]
    with transaction.atomic():
        stop_requested = {}
        stored_by = {}
        for run_id, is_requested, revoked, account in _locked_runs(ids):
            stop_requested[run_id] = is_requested or revoked is not None
            stored_by[run_id] = account
        of_existing_runs = [checkpoint for checkpoint in checkpoints if checkpoint.run_id in stop_requested]
        # A tick whose commit was not confirmed is written again.
        bulk.insert(of_existing_runs, ignore_conflicts=True)
        _renew([write.entry.pk for write in writes if not write.reply])
        heads = []
        ended = []
        for write in writes:
            if write.head:
                head = write.head if write.keeps_text else textless.head_without_text(write.head)
                heads.append(Run(entry_id=write.entry.pk, head=head))
            if write.reply:
                ended.append(EndedRun(write.entry, write.reply, stored_by.get(write.entry.pk), write.keeps_text))
        bulk.update(heads, ["head"])
        save_endings(slots, ended)
    return {run_id: stop_requested.get(run_id, True) for run_id in ids}


@prepared
def _locked_runs(ids: list[str]) -> QuerySet[Run, tuple[str, bool, datetime | None, str]]:
    runs = Run.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True, of=["self"])
    return runs.values_list("pk", "stop_requested", "entry__token__revoked", "stored_by")


def _renew(ids: list[str]) -> None:
    if ids:
        Run.objects.filter(pk__in=ids).exclude(lease=None).update(lease=timezone.now() + LEASE)


def _saved_reply(run: Run) -> Reply:
    parser = ResponseParser(run.envelope.format)
    parser.head = run.head
    milliseconds = 0
    with log_and_continue(f"The saved part of run {run.pk} cannot be read"):
        for milliseconds, _, block in raw.blocks_of(run.pk):
            parser.feed(block, milliseconds)
            if parser.limit:
                break
        return parser.finish(milliseconds, SERVER_STOPPED)
    return ReplyBuilder().finish(INTERNAL)
