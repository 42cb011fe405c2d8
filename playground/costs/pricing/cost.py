"""The cost of a run, as lines that a person can add up by hand."""

from decimal import Decimal
from typing import Literal, NewType

from django.utils import translation
from django.utils.translation import gettext, gettext_noop
from msgspec import Struct
from msgspec.structs import replace

from playground.language.phrases import Phrase
from playground.wire.replies.events import Usage

# A "reported" cost is the provider's counts at our rates. A "charged" one is the provider's own figure.
Certainty = Literal["pending", "charged", "reported", "settled", "free", "unknown", "unpriced"]

# A basis that an imported file or a share from version 0.1.0 gives as text. It is shown as it is.
ImportedBasis = NewType("ImportedBasis", str)
# Where some rates come from. The codes are in `costs/wording.py`.
Basis = Phrase | ImportedBasis
# Not translated: files keep the text that version 0.1.0 wrote, while pages word these two differently.
EXPORTED_BASES = {
    "own_rates": "the owner’s rates from %(day)s",
    "gateway_list_price": "%(vendor)s list price; %(provider)s’s own may differ",
}

LINE_LABELS = {
    "uncached": gettext_noop("Uncached input"),
    "cached": gettext_noop("Cached input"),
    "cache_write": gettext_noop("Input written to the cache"),
    "hour_cache_write": gettext_noop("Input written to the cache for an hour"),
    "output": gettext_noop("Output"),
    "answer": gettext_noop("Answer"),
    "reasoning": gettext_noop("Reasoning"),
    "search": gettext_noop("Web search"),
}


class Tier(Struct, frozen=True, omit_defaults=True):
    """The prices of all the tokens of a request whose input and output both reach these lengths."""

    input: Decimal
    cached: Decimal
    output: Decimal
    from_input: int = 0
    from_output: int = 0
    cache_write: Decimal | None = None
    hour_cache_write: Decimal | None = None


class Rates(Struct, frozen=True, omit_defaults=True):
    """Prices in US dollars, for a million tokens and for one search."""

    input: Decimal
    cached: Decimal
    output: Decimal
    search: Decimal
    basis: Basis
    # With tiers, the prices above are those of one of them. The cheapest comes first and has no least length.
    tiers: tuple[Tier, ...] = ()
    # Input that is written to the cache costs this in place of `input`. None means the price before it.
    cache_write: Decimal | None = None
    hour_cache_write: Decimal | None = None

    @classmethod
    def of_tiers(cls, tiers: list[Tier], search: Decimal, basis: Basis) -> "Rates":
        """Return the rates of the cheapest tier. They keep the tiers if a ceiling may need other prices."""
        first = tiers[0]
        rates = cls(first.input, first.cached, first.output, search, basis)
        has_write_price = first.cache_write is not None or first.hour_cache_write is not None
        if len(tiers) > 1 or has_write_price:
            return replace(rates, tiers=tuple(tiers)).at(0, 0)
        return rates

    @property
    def write_rate(self) -> Decimal:
        if self.cache_write is None:
            return self.input
        return self.cache_write

    @property
    def hour_write_rate(self) -> Decimal:
        if self.hour_cache_write is None:
            return self.write_rate
        return self.hour_cache_write

    def at(self, input: int | Decimal, output: int | Decimal) -> "Rates":
        """Return the rates of one request with this many tokens."""
        if not self.tiers:
            return self
        tier = self._tier_at(input, output)
        return replace(
            self,
            input=tier.input,
            cached=tier.cached,
            output=tier.output,
            cache_write=tier.cache_write,
            hour_cache_write=tier.hour_cache_write,
        )

    def at_most(self, input: int, output: int) -> "Rates":
        """Return the highest rates that a request of up to this many tokens can be billed at."""
        if not self.tiers:
            return self
        rates = self.at(input, output)
        return replace(rates, input=max(rates.input, rates.write_rate, rates.hour_write_rate))

    def _tier_at(self, input: int | Decimal, output: int | Decimal) -> Tier:
        return next(tier for tier in reversed(self.tiers) if input >= tier.from_input and output >= tier.from_output)

    def of(self, input: int | Decimal, output: int | Decimal, cached: int | Decimal = 0) -> Decimal:
        """Return the price of these tokens. `input` includes the cached ones."""
        return ((input - cached) * self.input + cached * self.cached + output * self.output).scaleb(-6)

    def basis_in_english(self) -> str:
        """Return the basis for a file that programs read, which is the same whatever the reader's language."""
        if isinstance(self.basis, Phrase) and self.basis.code in EXPORTED_BASES:
            return EXPORTED_BASES[self.basis.code] % self.basis.arguments
        with translation.override(None):
            return str(self.basis)


class Line(Struct, frozen=True):
    # This is a key of `LINE_LABELS`.
    item: str
    count: int
    rate: Decimal

    @property
    def label(self) -> str:
        return gettext(LINE_LABELS[self.item])

    @property
    def per_million(self) -> bool:
        return self.item != "search"

    @property
    def amount(self) -> Decimal:
        if self.per_million:
            return (self.count * self.rate).scaleb(-6)
        return self.count * self.rate


class Cost(Struct, frozen=True):
    """What is known about one run's price."""

    rates: Rates | None = None
    usage: Usage | None = None
    # It is None if the request could search, and the reply does not show whether it did.
    searches: int | None = 0
    free: bool = False
    pending: bool = False
    # Budgets count this in place of a cost that is unknown.
    cautious: Decimal | None = None
    # The owner says that this was billed for a run that reported no usage.
    settled: Decimal | None = None

    @property
    def certainty(self) -> Certainty:
        if self.pending:
            return "pending"
        if self.settled is not None:
            return "settled"
        if self.usage is None and self.free:
            return "free"
        if self.usage is None:
            return "unknown"
        if self.usage.charge is not None:
            return "charged"
        if self.rates is None:
            return "unpriced"
        return "reported"

    @property
    def amount(self) -> Decimal | None:
        certainty = self.certainty
        if certainty in ("reported", "free"):
            return self.at_rates
        if certainty == "charged" and self.usage:
            return self.usage.charge
        return self.settled

    @property
    def at_rates(self) -> Decimal:
        return sum((line.amount for line in self.lines), Decimal())

    @property
    def cached(self) -> int:
        if self.usage is None:
            return 0
        return min(self.usage.cached or 0, self.usage.input)

    @property
    def lines(self) -> list[Line]:
        """Return each item that was used. Reasoning is a part of the output, and is never added to it."""
        usage = self.usage
        rates = self.rates
        if usage is None or rates is None:
            return []
        lines = self._input_lines(usage, rates)
        reasoning = min(usage.reasoning or 0, usage.output)
        if reasoning:
            lines.append(Line("answer", usage.output - reasoning, rates.output))
            lines.append(Line("reasoning", reasoning, rates.output))
        else:
            lines.append(Line("output", usage.output, rates.output))
        lines.append(Line("search", self.searches or 0, rates.search))
        return [line for line in lines if line.count]

    def _input_lines(self, usage: Usage, rates: Rates) -> list[Line]:
        """Divide the input by its price. A write to the cache has a line only if it has a price of its own."""
        uncached = usage.input - self.cached
        writes = min(usage.cache_writes or 0, uncached)
        hour_writes = 0
        if rates.hour_cache_write is not None:
            hour_writes = min(usage.hour_cache_writes or 0, writes)
        other_writes = 0
        if rates.cache_write is not None:
            other_writes = writes - hour_writes
        return [
            Line("uncached", uncached - other_writes - hour_writes, rates.input),
            Line("cache_write", other_writes, rates.write_rate),
            Line("hour_cache_write", hour_writes, rates.hour_write_rate),
            Line("cached", self.cached, rates.cached),
        ]

    @property
    def saved_by_cache(self) -> Decimal:
        """Return what reading the cache saved, less what writing to it added. That may be below zero."""
        if self.rates is None or self.usage is None:
            return Decimal()
        paid = sum(line.amount for line in self._input_lines(self.usage, self.rates))
        return self.rates.of(self.usage.input, 0) - paid

    @property
    def uncached(self) -> Decimal | None:
        """Return what the amount would have been with no cache."""
        amount = self.amount
        if amount is None:
            return None
        return amount + self.saved_by_cache

    @property
    def held(self) -> Decimal:
        """Return what budgets count once the usage is known."""
        return (self.amount or Decimal()) + self.possibly_more

    @property
    def possibly_more(self) -> Decimal:
        return self.possible_search_fee + self.possible_reasoning_cost

    @property
    def possible_search_fee(self) -> Decimal:
        """Return the fee of a search that may have been made, or else zero."""
        if self.searches is None and self.rates and self.certainty == "reported":
            return self.rates.search
        return Decimal()

    @property
    def possible_reasoning_cost(self) -> Decimal:
        """Return the price of reasoning that the output count is too small to include, or else zero."""
        if self.usage and self.usage.counts_disagree and self.rates and self.certainty == "reported":
            return self.rates.of(0, self.usage.reasoning or 0)
        return Decimal()
