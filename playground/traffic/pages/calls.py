"""The figures of a session's calls, as its page and its share list them."""

from datetime import datetime
from typing import Any

from django.db.models import ExpressionWrapper, F, Q, QuerySet, Sum
from msgspec import Struct

from playground.costs.models import COST_FIELDS, LedgerEntry, cost_of
from playground.costs.pricing.cost import Cost
from playground.costs.reports import charts
from playground.costs.reports.sums import Sums
from playground.language.phrases import Phrase
from playground.runs.models import Run
from playground.storage.fields import StructField
from playground.traffic.models import Session
from playground.wire.replies.endings import Ending

REQUEST_ONLY = "request-only"


class CallRow(Struct):
    position: int
    # This is empty in a share.
    id: str
    created: datetime
    model: str
    status: str
    cost: Cost
    # These say why a call did not complete.
    problem: Phrase | None = None
    http_status: int | None = None


class ReplyEnding(Struct):
    ending: Ending


def shown_status(ending: Ending) -> str:
    """A log that has no responses says nothing about how its calls ended."""
    if ending.cause == "not_logged":
        return REQUEST_ONLY
    return ending.status


def entries_of(session: Session) -> QuerySet[LedgerEntry]:
    return LedgerEntry.objects.filter(run__call__session=session)


def call_rows(session: Session, positions: range) -> list[CallRow]:
    entries: QuerySet[Any] = entries_of(session).annotate(position=F("run__call__position"))
    entries = entries.filter(position__gte=positions.start, position__lt=positions.stop).order_by("position")
    entries = entries.values_list("position", "id", "created", "model", *COST_FIELDS, named=True)
    rows = [CallRow(each.position, each.id, each.created, each.model, each.status, cost_of(each)) for each in entries]

    unfinished = {row.id: row for row in rows if row.status not in ("completed", "streaming")}
    runs = Run.objects.filter(pk__in=unfinished).exclude(reply=None)
    for id, reply in runs.values_list("pk", ExpressionWrapper(F("reply"), StructField(ReplyEnding))).iterator(16):
        row = unfinished[id]
        row.status = shown_status(reply.ending)
        if row.status != REQUEST_ONLY:
            row.problem = reply.ending.message
            row.http_status = reply.ending.http_status
    return rows


def token_sums(session: Session) -> Sums:
    sums = entries_of(session).aggregate(
        input_beside_cached=Sum("input", filter=Q(cached__isnull=False)),
        **{f"all_{name}": Sum(name) for name in ("input", "cached", "output")},
    )
    return Sums(**{name.removeprefix("all_"): value for name, value in sums.items()})


def chart_of(rows: list[CallRow]) -> charts.Chart | None:
    """Return None if no call has a cost to draw."""
    if not any(row.cost.lines for row in rows):
        return None
    return charts.of_calls([row.cost for row in rows], rows[0].position)
