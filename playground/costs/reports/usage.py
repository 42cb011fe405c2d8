"""What the usage page shows. The owner sees everyone's runs, and a member only their own."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from msgspec import Struct

from playground.accounts.models import User
from playground.costs.ledger import endpoints, estimates, totals
from playground.costs.models import LedgerEntry
from playground.providers.registry import load_connections

from . import charts, past_days
from .period import Period
from .sums import Runs, Span, Sums, add_up

MOST_EXPENSIVE_COUNT = 10


def entries_of(viewer: User) -> QuerySet[LedgerEntry]:
    """Return the entries that count in this member's usage figures."""
    entries = LedgerEntry.objects.filter(demo_copy=False)
    if viewer.is_owner:
        return entries
    return entries.filter(user=viewer)


class Breakdown(Struct, frozen=True):
    """A table of sums, with a label for each row."""

    code: str
    title: str
    first_column: str
    rows: list[tuple[str, Sums]]


class Report:
    """The runs of one kind in a period. Kinds are never added together."""

    def __init__(self, viewer: User, period: Period, kind: str) -> None:
        self.viewer = viewer
        self.period = period
        self.kind = kind
        member_id = None if viewer.is_owner else viewer.pk
        summed_until = past_days.summed_until()
        self.runs = {each: Runs(each, member_id, summed_until) for each in LedgerEntry.Kind.values}
        self.sums_by_kind = {each: runs.by_usage_key(period) for each, runs in self.runs.items()}

    @cached_property
    def kinds(self) -> dict[str, Sums]:
        """Return the total of each kind of run in the period."""
        return {kind: add_up(sums.values()) for kind, sums in self.sums_by_kind.items()}

    @property
    def total(self) -> Sums:
        return self.kinds[self.kind]

    @property
    def settled(self) -> totals.Total:
        """Return the part of the total that the owner entered in place of estimates."""
        return totals.of_entries(estimates.settled() & self._entries(self.period.bounds))

    @cached_property
    def days(self) -> dict[date, Sums]:
        return self.runs[self.kind].by_day(self.period)

    @property
    def cost_chart(self) -> charts.Chart:
        return charts.of_cost(self.days)

    @property
    def token_chart(self) -> charts.Chart:
        return charts.of_tokens(self.days)

    @property
    def daily_breakdown(self) -> Breakdown:
        """Return the days that have runs, with the latest first."""
        rows = [(day.isoformat(), sums) for day, sums in reversed(self.days.items()) if sums.runs]
        return Breakdown("day", _("By day"), _("Day"), rows)

    @property
    def breakdowns(self) -> list[Breakdown]:
        breakdowns = [
            Breakdown("model", _("By model"), _("Model"), self._rows("model", {})),
            Breakdown("provider", _("By provider"), _("Provider"), self._rows("provider", _provider_labels())),
            Breakdown("effort", _("By effort"), _("Effort"), self._rows("effort", {"": _("unknown")})),
        ]
        if self.viewer.is_owner:
            usernames = dict(User.objects.values_list("pk", "username"))
            breakdowns.append(Breakdown("member", _("By member"), _("Member"), self._rows("user", usernames)))
        return breakdowns

    @cached_property
    def most_expensive(self) -> list[LedgerEntry]:
        order = ("-amount", "-created")
        candidates: list[str] = []
        for span in self.runs[self.kind].spans_of_most_expensive(self.period, MOST_EXPENSIVE_COUNT):
            top = self._entries(span).filter(amount__gt=0).order_by(*order)[:MOST_EXPENSIVE_COUNT]
            candidates += top.values_list("pk", flat=True)
        entries = LedgerEntry.objects.filter(pk__in=candidates).select_related("user")
        return list(entries.order_by(*order)[:MOST_EXPENSIVE_COUNT])

    def _entries(self, span: Span) -> QuerySet[LedgerEntry]:
        start, end = span
        return entries_of(self.viewer).filter(kind=self.kind, created__gte=start, created__lt=end)

    def _rows(self, field: str, labels: Mapping[Any, str]) -> list[tuple[str, Sums]]:
        """Group by a field of `UsageKey`, with the most expensive first. A value that has no label is shown itself."""
        groups = defaultdict(list)
        for key, sums in self.sums_by_kind[self.kind].items():
            groups[getattr(key, field)].append(sums)
        rows = [(labels.get(value, value), add_up(group)) for value, group in groups.items()]
        return sorted(rows, key=lambda row: (-(row[1].amount or 0), row[0]))


def _provider_labels() -> dict[str, str]:
    labels = {id: connection.provider.name for id, connection in load_connections().items()}
    for id, name in endpoints.removed_names().items():
        labels[id] = _("%(provider)s (removed)") % {"provider": name}
    return labels
