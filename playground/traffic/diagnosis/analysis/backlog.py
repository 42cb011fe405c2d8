"""Analyses the calls that have ended, in order. A periodic task does this, away from the path of any request."""

import logging
import threading
import time
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from itertools import islice

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Length
from django.utils import timezone

from playground.runs.archive.blob_kinds import BlobReader
from playground.runs.models import Blob, Checkpoint
from playground.storage import bulk, large_work
from playground.storage.batches import size_of
from playground.storage.outages import OUTAGE
from playground.traffic.models import Call, RecentPrompt, Session
from playground.traffic.segments import digest_of
from playground.traffic.sessions.unstored import MOST_BODIES, unstored_bodies

from .analysing import analyse, outline_of
from .bodies import Body
from .matching import Match
from .outlines import Analysis

logger = logging.getLogger(__name__)

# Each round slows down the requests beside it, so rounds are this far apart.
ROUND_SECONDS = 1
# They come this often while a long session gets calls, because its page must first analyse all that are waiting.
HURRIED_ROUND_SECONDS = 0.25
LONG_SESSION_CALLS = 250
BATCH_CALLS = 100
OLDEST_FIRST = ("created", "position")
# A call is compared with this many prompts of its own session, and with this many of its application.
PROMPTS_A_SESSION = 8
PROMPTS_AN_APPLICATION = 16
# Another process may hold the body of a call without text. After this time, that process is taken to have ended.
WAIT_FOR_BODY = timedelta(minutes=15)
# The batch under way may itself be waiting for the turn at large work, which the caller may hold.
WAIT_FOR_BATCH_SECONDS = 3

_one_batch_at_a_time = threading.Lock()


def waiting_calls(sessions: QuerySet[Session]) -> QuerySet[Call]:
    """Return the calls of these sessions that have ended and are not analysed yet."""
    # With a join in place of this subquery, SQLite would read every call and not only those in the index.
    session = sessions.filter(pk=OuterRef("session"), archive__deleted=None, archive__staging=None)
    return Call.objects.filter(Exists(session), analysis=None).exclude(status="streaming")


class Rounds:
    """The periodic task. Call `analyse_if_due` every `HURRIED_ROUND_SECONDS`."""

    def __init__(self) -> None:
        self.next_round = time.monotonic()

    def analyse_if_due(self) -> None:
        now = time.monotonic()
        if now < self.next_round:
            return
        self.next_round = now + ROUND_SECONDS
        has_long_session = waiting_calls(Session.objects.all()).filter(position__gt=LONG_SESSION_CALLS).exists()
        analyse_all()
        if has_long_session:
            self.next_round = now


def analyse_all() -> None:
    while analyse_batch(waiting_calls(Session.objects.all())) == BATCH_CALLS:
        pass


def analyse_batch(calls: QuerySet[Call]) -> int:
    """Analyse the oldest of these waiting calls, and return how many that were."""
    if not _one_batch_at_a_time.acquire(timeout=WAIT_FOR_BATCH_SECONDS):
        return 0
    try:
        ids = list(islice(_ready_ids(calls), BATCH_CALLS))
        if ids:
            _analyse_and_save(ids)
        return len(ids)
    finally:
        _one_batch_at_a_time.release()


def _analyse_and_save(ids: list[str]) -> None:
    batch = list(Call.objects.filter(pk__in=ids).select_related("session", "run__entry").order_by(*OLDEST_FIRST))
    prompts = _RecentPrompts(batch)
    reader_for = cache(BlobReader)
    for call in batch:
        call.analysis = _analysis_or_empty(call, prompts, reader_for(call.session.archive_id))
        cache_break = call.analysis.cache_break
        if cache_break and cache_break.earlier.session_id != call.session_id:
            call.quoted_session = cache_break.earlier.session_id
    _save(batch, prompts)
    for id in ids:
        unstored_bodies.pop(id, None)


def _ready_ids(calls: QuerySet[Call]) -> Iterator[str]:
    """Yield the ids in order, without a call whose body another process holds, or any after it in its session."""
    given_up = timezone.now() - WAIT_FOR_BODY
    held_up = set()
    rows = calls.order_by(*OLDEST_FIRST).values_list("pk", "session", "has_text", "status", "created", named=True)
    for call in rows[: MOST_BODIES + BATCH_CALLS]:
        has_body = call.has_text or call.pk in unstored_bodies
        if not has_body and call.status != "interrupted" and call.created > given_up:
            held_up.add(call.session)
        if call.session not in held_up:
            yield call.pk


class _RecentPrompts:
    """The prompts that the calls of one batch are compared with. Only the final ones are written."""

    def __init__(self, calls: list[Call]) -> None:
        rows = RecentPrompt.objects.select_related("session").filter(session__archive__deleted=None).order_by("created")
        self.by_session: dict[str, list[RecentPrompt]] = {call.session_id: [] for call in calls}
        for prompt in rows.filter(session__in=list(self.by_session)):
            self.by_session[prompt.session_id].append(prompt)
        self.by_application = {}
        for application in set(map(_application_of, calls)):
            latest = rows.filter(application=application).reverse()[:PROMPTS_AN_APPLICATION]
            self.by_application[application] = list(latest)[::-1]
        self.added: dict[str, RecentPrompt] = {}
        self.removed: set[str] = set()

    def before(self, call: Call) -> list[RecentPrompt]:
        """Return the prompts that the call is compared with: its session's and then the others, latest first."""
        application = _application_of(call)
        others = [prompt for prompt in self.by_application[application] if prompt.session_id != call.session_id]
        prompts = reversed(others + self.by_session[call.session_id])
        return [prompt for prompt in prompts if prompt.application == application and prompt.created <= call.created]

    def add(self, prompt: RecentPrompt, replaced: list[RecentPrompt]) -> None:
        """A prompt replaces those that it starts with, so a session keeps one for each of its threads."""
        gone = {each.pk for each in replaced}
        own = [each for each in self.by_session[prompt.session_id] if each.pk not in gone] + [prompt]
        gone.update(each.pk for each in own[:-PROMPTS_A_SESSION])
        self.by_session[prompt.session_id] = own[-PROMPTS_A_SESSION:]
        latest = [each for each in self.by_application[prompt.application] if each.pk not in gone] + [prompt]
        self.by_application[prompt.application] = latest[-PROMPTS_AN_APPLICATION:]
        self.added[prompt.pk] = prompt
        for id in gone:
            if self.added.pop(id, None) is None:
                self.removed.add(id)


def _application_of(call: Call) -> str:
    """Calls are compared only within one member's token or import, at one provider and in one format."""
    entry = call.run.entry
    return digest_of(f"{call.owner_id} {call.token_id}", call.session.import_id, entry.provider, entry.format).hex()


def _analysis_or_empty(call: Call, prompts: _RecentPrompts, reader: BlobReader) -> Analysis:
    """A body that defeats the analysis must not hold up the calls behind it."""
    try:
        return _analysis_of(call, prompts, reader)
    except (*OUTAGE, large_work.Busy):
        raise
    except Exception:
        logger.exception("Could not analyse call %s", call.pk)
        return Analysis()


def _analysis_of(call: Call, prompts: _RecentPrompts, reader: BlobReader) -> Analysis:
    if call.has_text:
        body = Body.in_archive(call, reader)
    else:
        body = Body.in_memory(call.run.envelope.format, unstored_bodies.get(call.pk, {}))
    body.read()
    reply = call.run.reply
    if reply is None or not body.messages:
        return Analysis()

    earlier = prompts.before(call)
    outline = outline_of(call, reply, body, earlier)
    matches = [Match(prompt, outline, prompt.session_id == call.session_id) for prompt in earlier]
    analysis = analyse(call, reply, body, outline, matches)

    never_reached_model = reply.usage is None and reply.ending.status == "failed"
    if not never_reached_model:
        prompt = RecentPrompt(
            call=call,
            session=call.session,
            position=call.position,
            created=call.created,
            has_text=call.has_text,
            application=_application_of(call),
            outline=outline,
        )
        prompts.add(prompt, [match.earlier for match in matches if match.in_same_session and match.extends_earlier])
    return analysis


@transaction.atomic
def _save(calls: list[Call], prompts: _RecentPrompts) -> None:
    """Skip each call that another process has analysed meanwhile, or that someone has deleted."""
    rows = Call.objects.filter(pk__in=[call.pk for call in calls], analysis=None).order_by("pk")
    ids = set(rows.select_for_update(no_key=True).values_list("pk", flat=True))
    bulk.update([call for call in calls if call.pk in ids], ["analysis", "quoted_session"])
    RecentPrompt.objects.filter(pk__in=prompts.removed).delete()
    RecentPrompt.objects.bulk_create(prompt for id, prompt in prompts.added.items() if id in ids)
    _add_stored_bytes({call.session_id for call in calls}, ids)


def _add_stored_bytes(session_ids: set[str], call_ids: set[str]) -> None:
    """Add the size of these calls' replies, and of the blobs that have not been counted yet."""
    new_blobs = Blob.objects.filter(archive=OuterRef("archive"), number__gte=OuterRef("measured_blobs"))
    blobs = new_blobs.values("archive")
    calls = Call.objects.filter(pk__in=call_ids, session=OuterRef("pk")).values("session")
    raw = Checkpoint.objects.filter(run__in=call_ids, run__archive=OuterRef("archive")).values("run__archive")
    sizes = [
        blobs.annotate(size=Sum(Length("data"))),
        calls.annotate(size=Sum(size_of("analysis", "run__reply", "run__body_refs", "run__original"))),
        raw.annotate(size=Sum(Length("data"))),
    ]
    added = sum(Coalesce(Subquery(rows.values("size")), 0) for rows in sizes)
    blob_count = Subquery(blobs.annotate(count=Max("number") + 1).values("count"))
    Session.objects.filter(pk__in=session_ids).update(
        stored_bytes=F("stored_bytes") + added, measured_blobs=Coalesce(blob_count, "measured_blobs")
    )
