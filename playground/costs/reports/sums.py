"""Sums over the ledger, from the sums of its past days and from the entries that those leave out.

They are SQL because the ORM finds a local day by calling Python for each row on SQLite.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import connection
from msgspec import Struct

from playground.costs.formatting import count, money
from playground.costs.models import DaySums, HourSums, LedgerEntry
from playground.storage.fields import MoneyField

from .past_days import HOUR, SUMMED_KINDS, rounded_down
from .period import DAY, Period

# A start and an end.
Span = tuple[datetime, datetime]


class Source(NamedTuple):
    """The SQL that reads one table. The columns are in the order of the fields of `Sums`."""

    # It takes a `Span` as its parameters.
    rows: str
    sums: str
    ratios: str
    # Each row covers this much time.
    unit: timedelta = timedelta.resolution


LEDGER = Source(
    rows=f"{LedgerEntry._meta.db_table} WHERE created >= %s AND created < %s AND NOT demo_copy",
    sums="""
        SUM(amount), SUM(held) FILTER (WHERE amount IS NULL AND status <> 'streaming'),
        COUNT(*), COUNT(amount), COUNT(*) FILTER (WHERE status = 'streaming'),
        SUM(input), SUM(cached), SUM(output), SUM(reasoning)
    """,
    ratios="SUM(input) FILTER (WHERE cached IS NOT NULL), SUM(output) FILTER (WHERE reasoning IS NOT NULL)",
)
HOURS = Source(
    rows=f"{HourSums._meta.db_table} WHERE start >= %s AND start < %s",
    sums="""
        SUM(amount_sum), SUM(cautious), COALESCE(SUM(runs), 0), COALESCE(SUM(priced), 0), 0,
        SUM(input_sum), SUM(cached_sum), SUM(output_sum), SUM(reasoning_sum)
    """,
    ratios="SUM(input_beside_cached), SUM(output_beside_reasoning)",
    unit=HOUR,
)
DAYS = HOURS._replace(rows=f"{DaySums._meta.db_table} WHERE start >= %s AND start < %s", unit=DAY)
# These are in the order of the fields of `UsageKey`.
KEY_COLUMNS = "user_id, provider, model, effort"
# SQLite joins at most 500.
SELECTS_A_QUERY = 400
_dollars = MoneyField().from_db_value


class Sums(NamedTuple):
    """The figures of some runs, added up. A sum is None if no run gave a figure for it."""

    amount: Decimal | None = None
    # Budgets count this for the runs of unknown cost.
    cautious: Decimal | None = None
    runs: int = 0
    priced: int = 0
    live: int = 0
    input: int | None = None
    cached: int | None = None
    output: int | None = None
    reasoning: int | None = None
    # These cover only the runs that reported their cached tokens, and only those that reported their reasoning.
    input_beside_cached: int | None = None
    output_beside_reasoning: int | None = None

    @property
    def unknown(self) -> int:
        return self.runs - self.priced - self.live

    @property
    def cache_hit_rate(self) -> float | None:
        if not self.input_beside_cached:
            return None
        return (self.cached or 0) / self.input_beside_cached

    @property
    def reasoning_share(self) -> float | None:
        if not self.output_beside_reasoning:
            return None
        return (self.reasoning or 0) / self.output_beside_reasoning

    @property
    def cells(self) -> list[str]:
        """Return the figures of one row of costs/usage/sums.html."""
        counts = self.runs, self.unknown, self.input, self.cached, self.output, self.reasoning
        return [money(self.amount), *map(count, counts)]


class UsageKey(NamedTuple):
    user: int
    provider: str
    model: str
    effort: str


def add_up(rows: Iterable[Sums]) -> Sums:
    totals: list[Any] = []
    for column in zip(*rows, strict=True):
        figures = [figure for figure in column if figure is not None]
        totals.append(sum(figures) if figures else None)
    return Sums(*totals)


class Runs(Struct, frozen=True):
    """The runs of one kind, by one member or by everyone."""

    kind: str
    user_id: int | None
    # The days before this are read from their sums.
    summed_until: datetime

    def by_usage_key(self, period: Period) -> dict[UsageKey, Sums]:
        groups = defaultdict(list)
        key_length = len(UsageKey._fields)
        for source, span in self._parts(period.bounds, DAYS):
            columns = f"{KEY_COLUMNS}, {source.sums}, {source.ratios}"
            rows, parameters = self._rows_of(source, span)
            for row in _fetch(f"SELECT {columns} {rows} GROUP BY {KEY_COLUMNS}", parameters):
                groups[UsageKey(*row[:key_length])].append(_sums(*row[key_length:]))
        return {key: add_up(group) for key, group in groups.items()}

    def by_day(self, period: Period) -> dict[date, Sums]:
        """Return the sums for every day of the period, in order, whether it has runs or not. They have no ratios."""
        days = period.days
        selects = []
        for index, day in enumerate(days):
            for source, span in self._parts(period.bounds_of(day), HOURS):
                rows, parameters = self._rows_of(source, span)
                selects.append((f"SELECT {index}, {source.sums} {rows}", parameters))
        groups = defaultdict(list)
        for index, *figures in _fetch_together(selects):
            groups[days[index]].append(_sums(*figures))
        return {day: add_up(groups[day]) for day in days}

    def spans_of_most_expensive(self, period: Period, count: int) -> list[Span]:
        """Return parts of the period that hold its `count` most expensive runs. In a tie, the later run wins."""
        spans = []
        for source, (start, end) in self._parts(period.bounds, HOURS):
            if source is LEDGER:
                spans.append((start, end))
                continue
            sums = HourSums.objects.filter(kind=self.kind, start__gte=start, start__lt=end, largest_amount__gt=0)
            if self.user_id is not None:
                sums = sums.filter(user=self.user_id)
            top_hours = sums.order_by("-largest_amount", "-start").values_list("start", flat=True)[:count]
            spans += [(hour, hour + HOUR) for hour in set(top_hours)]
        return spans

    def _parts(self, span: Span, saved: Source) -> list[tuple[Source, Span]]:
        """Split the span into its whole hours or days that have saved sums, and what lies before and after them."""
        start, end = span
        saved_start = rounded_down(start, saved.unit)
        if saved_start < start:
            saved_start += saved.unit
        saved_end = min(rounded_down(end, saved.unit), self.summed_until)
        if self.kind not in SUMMED_KINDS or saved_end <= saved_start:
            return [(LEDGER, span)]
        parts = [(LEDGER, (start, saved_start)), (saved, (saved_start, saved_end)), (LEDGER, (saved_end, end))]
        return [(source, (first, last)) for source, (first, last) in parts if first < last]

    def _rows_of(self, source: Source, span: Span) -> tuple[str, list[Any]]:
        """Return the FROM and WHERE of a query, and their parameters."""
        rows = f"FROM {source.rows} AND kind = %s"
        if self.user_id is not None:
            # Without the addition, SQLite would choose an index that holds all of the member's runs.
            rows += f" AND user_id + 0 = {self.user_id:d}"
        return rows, [*map(connection.ops.adapt_datetimefield_value, span), self.kind]


def _fetch_together(selects: list[tuple[str, list[Any]]]) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(selects), SELECTS_A_QUERY):
        batch = selects[start : start + SELECTS_A_QUERY]
        query = " UNION ALL ".join(select for select, _ in batch)
        yield from _fetch(query, [parameter for _, parameters in batch for parameter in parameters])


def _fetch(query: str, parameters: list[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return list(cursor.fetchall())


def _sums(amount: int | None, cautious: int | None, *counts: int | Decimal | None) -> Sums:
    # PostgreSQL adds integers as decimals.
    integers: list[Any] = [None if figure is None else int(figure) for figure in counts]
    return Sums(_dollars(amount), _dollars(cautious), *integers)
