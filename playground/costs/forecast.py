"""A month's cost from the shape of one conversation. Each turn sends the whole history again."""

from dataclasses import dataclass
from decimal import Decimal
from statistics import mean

from .figures import plain
from .models import Entry
from .pricing import Rates

# The tokens that a person's next message is taken to have.
NEXT_MESSAGE = 100


@dataclass(frozen=True)
class Workload:
    # The first request's input, and how much of that the cache holds.
    input: int
    cached: int
    # For each request.
    output: int
    searches: Decimal
    # How much longer each turn's input is than the one before.
    growth: int
    turns: int
    # In a month. Each turn is one.
    requests: int

    @property
    def last_input(self) -> int:
        return self.input + (self.turns - 1) * self.growth

    @property
    def all_input(self) -> int:
        return self.turns * (self.input + self.last_input) // 2

    @property
    def all_cached(self) -> int:
        """At best, each later turn finds the input of the turn before in the cache."""
        return self.cached + self.all_input - self.last_input

    @property
    def all_uncached(self) -> int:
        return self.all_input - self.all_cached

    @property
    def all_output(self) -> int:
        return self.turns * self.output

    @property
    def all_searches(self) -> Decimal:
        return self.turns * self.searches


@dataclass(frozen=True)
class Price:
    conversation: Decimal
    request: Decimal
    month: Decimal


@dataclass(frozen=True)
class Forecast:
    workload: Workload
    rates: Rates

    @property
    def with_cache(self) -> Price:
        return self._price(self.workload.all_cached)

    @property
    def without_cache(self) -> Price:
        return self._price(0)

    def _price(self, cached: int) -> Price:
        work = self.workload
        cost = self.rates.of(work.all_input, work.all_output, cached) + work.all_searches * self.rates.search
        return Price(cost, cost / work.turns, cost * work.requests / work.turns)


def searches_each(counts: list[tuple[int | None, int]]) -> str:
    """The mean of these counts, each with its number of runs. A search that may have been made counts as one."""
    made = sum((1 if searches is None else searches) * runs for searches, runs in counts)
    return plain(round(Decimal(made) / sum(runs for _, runs in counts), 3))


def measured(entries: list[Entry]) -> dict[str, int | str]:
    """The inputs that describe these runs, which are in order and have usage. Runs of equal input are one turn."""
    inputs = sorted({entry.input or 0 for entry in entries})
    first = min(entries, key=lambda entry: entry.input or 0)
    return {
        "provider": entries[-1].provider,
        "model": entries[-1].model,
        "input": inputs[0],
        "cached": first.cost.cached,
        "output": round(mean(entry.output or 0 for entry in entries)),
        "reasoning": round(mean(min(entry.reasoning or 0, entry.output or 0) for entry in entries)),
        "searches": searches_each([(entry.searches, 1) for entry in entries]),
        "growth": round((inputs[-1] - inputs[0]) / (len(inputs) - 1)) if len(inputs) > 1 else "",
        "turns": len(inputs),
    }
