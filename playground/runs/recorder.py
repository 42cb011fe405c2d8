"""Writes to the record of runs. Each tick is one transaction for every live run."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from playground.catalog.data import PROVIDERS
from playground.costs import ledger
from playground.costs.models import Entry
from playground.storage.fields import plain_text
from playground.wire.endings import Ending
from playground.wire.reading import Head, Reading
from playground.wire.reply import Reply

from . import raw
from .models import Checkpoint, Run, StoredResponse

LEASE = timedelta(seconds=15)
MAX_ID_LENGTH = 512

# Sent with `run` and `reply`, inside the transaction that records the ending.
run_ended = Signal()


@dataclass(frozen=True)
class News:
    """What a live run has that is not recorded yet."""

    entry: Entry
    start: int
    blocks: list[raw.Block]
    head: Head | None
    reply: Reply | None


def record(news: list[News]) -> set[str]:
    """Returns the runs that must stop: someone asked in another process, or deleted them."""
    checkpoints = [c for item in news for c in raw.checkpoints(item.entry.pk, item.start, item.blocks)]
    ids = {item.entry.pk for item in news}
    with transaction.atomic():
        runs = Run.objects.filter(pk__in=ids)
        stop_requested = dict(runs.select_for_update().values_list("pk", "stop_requested"))
        kept = [checkpoint for checkpoint in checkpoints if checkpoint.run_id in stop_requested]
        # A tick whose commit was not confirmed is written again.
        Checkpoint.objects.bulk_create(
            kept, update_conflicts=True, unique_fields=["run", "start"], update_fields=["events", "data"]
        )
        runs.exclude(lease=None).update(lease=timezone.now() + LEASE)
        for item in news:
            if item.head:
                Run.objects.filter(pk=item.entry.pk).update(head=item.head)
            if item.reply:
                _end(item.entry, item.reply)
    return {id for id in ids if stop_requested.get(id, True)}


def end_lapsed(own: list[str]) -> None:
    """A run whose process died reads interrupted, with what it had saved. Its real ending would override that."""
    lapsed = Run.objects.filter(lease__lt=timezone.now()).exclude(pk__in=own)
    for run in lapsed.select_related("entry"):
        reading, at = Reading(run.envelope.format), 0
        reading.head = run.head
        for at, _, block in raw.blocks_of(run.pk):
            reading.feed(block, at)
        with transaction.atomic():
            if lapsed.filter(pk=run.pk).update(lease=None):
                _end(run.entry, reading.finish(at, Ending("interrupted", "server_stopped")))


def _end(entry: Entry, reply: Reply) -> None:
    provider = PROVIDERS.get(entry.provider)
    ledger.settle(entry, reply, reply.ending.is_free(provider is not None and provider.refusals_are_free))
    Run.objects.filter(pk=entry.pk).update(reply=reply, lease=None)
    if run := Run.objects.only("archive", "stored_by").filter(pk=entry.pk).first():
        if run.stored_by and 0 < len(reply.id) <= MAX_ID_LENGTH and reply.ending.status in ("completed", "incomplete"):
            _remember(run, entry, reply.id)
        run_ended.send(Run, run=run, reply=reply)


def _remember(run: Run, entry: Entry, response_id: str) -> None:
    fields = {
        "owner_id": entry.user_id,
        "response_id": plain_text(response_id),
        "provider": entry.provider,
        "model": entry.model,
        "account": run.stored_by,
        "expires": entry.created + StoredResponse.RETENTION,
    }
    StoredResponse.objects.update_or_create(run=run, defaults=fields)
