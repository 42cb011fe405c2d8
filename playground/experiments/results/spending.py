"""What the answers of each variant used and cost. It is read from the ledger, so it follows a repricing."""

from collections import defaultdict
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Least
from django.db.models.lookups import GreaterThan, IsNull
from msgspec import Struct

from playground.costs.models import LedgerEntry
from playground.costs.pricing.cost import Cost, Rates
from playground.costs.reports import measuring
from playground.experiments.models import Cell, Experiment, Round
from playground.wire.replies.events import Usage


class UsageGroup(NamedTuple):
    """The sums over the requests that report usage and have the same first five fields."""

    judged: bool
    rates: Rates | None
    searches: int | None
    # The provider reported what these answers cost.
    is_charged: bool
    kind: str
    runs: int
    # A tool loop is several runs and one answer.
    answers: int
    amount: Decimal | None
    input: int
    cached: int
    cache_writes: int | None
    hour_cache_writes: int | None
    output: int
    reasoning: int | None
    # The output of those answers that report their reasoning.
    output_beside_reasoning: int | None
    # The reasoning of those answers whose output count is too small to include it.
    doubtful_reasoning: int | None

    @property
    def cost(self) -> Cost:
        searches = self.searches and self.searches * self.runs
        charge = self.amount if self.is_charged else None
        usage = Usage(self.input, self.output, self.cached, charge=charge)
        usage.cache_writes = self.cache_writes
        usage.hour_cache_writes = self.hour_cache_writes
        return Cost(self.rates, usage, searches)

    @property
    def possibly_more(self) -> Decimal:
        if self.is_charged or self.rates is None:
            return Decimal()
        return self.cost.possible_search_fee * self.runs + self.rates.of(0, self.doubtful_reasoning or 0)


class Spending(Struct, frozen=True):
    groups: list[UsageGroup]
    uncached: bool

    @property
    def judged(self) -> "Spending":
        return Spending([group for group in self.groups if group.judged], self.uncached)

    @property
    def priced_answers(self) -> int:
        return sum(group.answers for group in self.groups if group.rates or group.is_charged)

    @property
    def is_simulated(self) -> bool:
        return any(group.kind == LedgerEntry.Kind.SIMULATED for group in self.groups)

    @property
    def uncached_mean(self) -> Decimal | None:
        return self._mean_of([group.cost.uncached for group in self.groups])

    @property
    def mean(self) -> Decimal | None:
        if self.uncached:
            return self.uncached_mean
        return self._mean_of([group.amount for group in self.groups])

    @property
    def possibly_more(self) -> Decimal | None:
        """Return what possible searches, and reasoning that may have been billed apart, would add to the mean."""
        return self._mean_of([group.possibly_more for group in self.groups])

    @property
    def reasoning_share(self) -> float | None:
        output = sum(group.output_beside_reasoning or 0 for group in self.groups)
        if not output:
            return None
        return sum(group.reasoning or 0 for group in self.groups) / output

    @property
    def mean_request(self) -> dict[str, str]:
        """Return the mean request as the forecast's inputs, or nothing if no answer reported usage."""
        runs = sum(group.runs for group in self.groups)
        if not runs:
            return {}
        inputs = {}
        for name in "input", "cached", "output", "reasoning":
            inputs[name] = measuring.mean(sum(getattr(group, name) or 0 for group in self.groups), runs)
        if self.uncached:
            inputs["cached"] = "0"
        inputs["searches"] = measuring.searches_each([(group.searches, group.runs) for group in self.groups])
        return inputs

    def _mean_of(self, amounts: list[Decimal | None]) -> Decimal | None:
        if not self.priced_answers:
            return None
        return sum(filter(None, amounts), Decimal()) / self.priced_answers


def spending_by_variant(experiment: Experiment, uncached: bool) -> list[Spending]:
    variant_count = len(experiment.design.variants)
    rounds = Round.objects.filter(cell__experiment=experiment, cell__state=Cell.State.ANSWERED)
    rows = _grouped(rounds, variant_count)
    # An answer's cost is unknown if one of its requests reported no usage. That is rare, and slow to look for.
    if any(without_usage for _index, without_usage, *_sums in rows):
        unknown = rounds.filter(run__entry__input=None).values("cell")
        rows = _grouped(rounds.exclude(cell__in=unknown), variant_count)
    groups = defaultdict(list)
    for index, without_usage, *values in rows:
        if not without_usage:
            groups[index].append(UsageGroup._make(values))
    return [Spending(groups[index], uncached) for index in range(variant_count)]


def _grouped(rounds: QuerySet[Round], variant_count: int) -> list[tuple[Any, ...]]:
    """Return rows of a variant's index, whether the requests lack usage, and the fields of a `UsageGroup`."""
    input = _entry("input")
    output = _entry("output")
    reasoning = _entry("reasoning")
    grouped = rounds.values_list(
        F("cell__number") % variant_count,
        IsNull(input, True),
        IsNull(Coalesce("cell__thumb", "cell__checked"), False),
        "run__entry__rates",
        "run__entry__searches",
        IsNull(_entry("charge"), False),
        "run__entry__kind",
    )
    has_reasoning = IsNull(reasoning, False)
    sums = {
        "runs": Count("*"),
        "answers": Count("number", filter=Q(number=0)),
        "amount": Sum(_entry("amount")),
        "input": Sum(input),
        "cached": Sum(Least(Coalesce(_entry("cached"), 0), input)),
        "cache_writes": Sum(_entry("cache_writes")),
        "hour_cache_writes": Sum(_entry("hour_cache_writes")),
        "output": Sum(output),
        "reasoning": Sum(Least(reasoning, output), filter=Q(has_reasoning)),
        "output_beside_reasoning": Sum(output, filter=Q(has_reasoning)),
        "doubtful_reasoning": Sum(reasoning, filter=Q(GreaterThan(reasoning, output))),
    }
    return list(grouped.annotate(**sums))


def _entry(field: str) -> F:
    """Refer to a field of a round's ledger entry."""
    return F(f"run__entry__{field}")
