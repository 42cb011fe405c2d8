"""A month's cost from the shape of one conversation. Each turn sends the whole history again."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from playground.accounts.models import User
from playground.catalog.data import original_of
from playground.costs.ledger import budgets
from playground.costs.models import Budget, LedgerEntry
from playground.costs.pricing.cost import Rates
from playground.costs.pricing.rates import PriceList, today

# A person's next message is taken to be this long.
NEXT_MESSAGE_TOKENS = 100
LONG_MODEL_LIST = 30

FitOutcome = Literal["over", "over_workspace", "needs_cache", "not_this_month", "fits"]


class Workload(Struct, frozen=True):
    """A typical conversation and the number of requests in a month.

    The counts may be means. Over several turns, they are rounded to whole tokens.
    """

    # These two describe the first request.
    input: Decimal
    cached: Decimal
    # These two describe every request.
    output: Decimal
    searches: Decimal
    # Each turn's input is this much longer than the one before.
    growth: Decimal
    turns: int
    # Each turn is one of the month's requests.
    requests: int
    # The cache holds this percentage of the later turns' input. None means the best case.
    hit_rate: Decimal | None = None

    @property
    def last_input(self) -> Decimal:
        return self.input + (self.turns - 1) * self.growth

    @property
    def all_input(self) -> Decimal:
        return self._whole(Decimal(self.turns * (self.input + self.last_input)) / 2)

    @property
    def all_cached(self) -> Decimal:
        """Return the cached input of all turns. At best, each finds the input of the turn before in the cache."""
        if self.hit_rate is None:
            later = self.all_input - self.last_input
        else:
            later = (self.all_input - self.input) * self.hit_rate / 100
        return self._whole(self.cached + later)

    @property
    def all_uncached(self) -> Decimal:
        return self.all_input - self.all_cached

    @property
    def all_output(self) -> Decimal:
        return self._whole(self.turns * self.output)

    @property
    def all_searches(self) -> Decimal:
        return self.turns * self.searches

    def _whole(self, tokens: Decimal) -> Decimal:
        if self.turns == 1:
            return tokens
        return Decimal(round(tokens))


def default_growth(output: Decimal, reasoning: Decimal) -> Decimal:
    """Return what a turn adds to the history if its reasoning is not sent back."""
    return output - reasoning + NEXT_MESSAGE_TOKENS


class Price(Struct, frozen=True):
    conversation: Decimal
    request: Decimal
    month: Decimal


class Forecast(Struct, frozen=True):
    workload: Workload
    rates: Rates

    @classmethod
    def of(cls, workload: Workload, rates: Rates) -> "Forecast":
        """Where prices depend on length, every turn gets those of the longest."""
        return cls(workload, rates.at(workload.last_input, workload.output))

    @property
    def overprices_early_turns(self) -> bool:
        return self.rates != self.rates.at(self.workload.input, self.workload.output)

    @property
    def pays_for_cache_writes(self) -> bool:
        """A turn finds the history in the cache only if the turn before wrote it there, which some providers bill."""
        return self.workload.turns > 1 and self.workload.all_cached > 0 and self.rates.write_rate != self.rates.input

    @property
    def with_cache(self) -> Price:
        rates = self.rates
        if self.pays_for_cache_writes:
            rates = replace(rates, input=rates.write_rate)
        return self._price(rates, self.workload.all_cached)

    @property
    def without_cache(self) -> Price:
        return self._price(self.rates, Decimal())

    def _price(self, rates: Rates, cached: Decimal) -> Price:
        workload = self.workload
        cost = rates.of(workload.all_input, workload.all_output, cached)
        cost += workload.all_searches * rates.search
        return Price(cost, cost / workload.turns, cost * workload.requests / workload.turns)


def worth_comparing(price_lists: list[PriceList]) -> list[PriceList]:
    """Of a provider with a long list of models, keep GLM and those that have been used or given rates."""
    long_ids = {prices.provider.id for prices in price_lists if len(prices.provider.models) > LONG_MODEL_LIST}
    if not long_ids:
        return price_lists
    used = set(LedgerEntry.objects.filter(provider__in=long_ids).values_list("provider", "model").distinct())
    kept = []
    for prices in price_lists:
        is_of_interest = prices.own or original_of(prices.name) or (prices.provider.id, prices.name) in used
        if is_of_interest or prices.provider.id not in long_ids:
            kept.append(prices)
    return kept


def at_other_rates(workload: Workload, price_lists: list[PriceList]) -> list[tuple[PriceList, Forecast]]:
    """Return a forecast for each list that has a price today, with the cheapest first."""
    day = today()
    forecasts = []
    for prices in price_lists:
        rates = prices.on(day)
        if rates:
            forecasts.append((prices, Forecast.of(workload, rates)))
    return sorted(forecasts, key=lambda pair: pair[1].with_cache.month)


class BudgetFit(Struct, frozen=True):
    """How a forecast compares with the lowest budget that its viewer can see."""

    budget: Budget
    outcome: FitOutcome


def budget_fit(forecast: Forecast, viewer: User) -> BudgetFit | None:
    """Return None if the viewer sees no budget. A forecast fits only if every budget that covers them has room."""
    budget = budgets.visible_to(viewer).order_by("limit").first()
    if budget is None:
        return None
    covering = list(budgets.covering(viewer))
    lowest_limit = min(each.limit or 0 for each in covering)
    best_case = forecast.with_cache.month
    worst_case = forecast.without_cache.month
    if best_case > (budget.limit or 0):
        return BudgetFit(budget, "over")
    if best_case > lowest_limit:
        return BudgetFit(budget, "over_workspace")
    if worst_case > lowest_limit:
        return BudgetFit(budget, "needs_cache")
    _, left = budgets.tightest(covering)
    if worst_case > left:
        return BudgetFit(budget, "not_this_month")
    return BudgetFit(budget, "fits")
