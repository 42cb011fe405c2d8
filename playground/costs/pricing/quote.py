"""What a request may cost, before it is sent."""

from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median
from typing import NamedTuple

from django.db.models import QuerySet
from msgspec import Struct

from playground.accounts.models import User
from playground.catalog.target import Target
from playground.catalog.types import LOW_EFFORT, MAX_EFFORT, NO_THINKING, STORED_ID, Provider
from playground.costs.models import LedgerEntry
from playground.language.phrases import Phrase, Wording
from playground.storage.prepared import prepared
from playground.wire.requests.history import as_sent
from playground.wire.requests.settings import Settings
from playground.wire.transcript import Message

from .chat_template import Prompt, dropped_reasoning
from .correction import Correction, UncorrectedInput
from .cost import Rates
from .rates import priced_name, rates_for
from .tokens import TextKind, TokenEstimate

# The likely cost comes from up to this many of the member's latest runs.
RECENT_RUNS = 50
# With no such runs, it assumes this many output tokens. These are round guesses, and the page says so.
ASSUMED_OUTPUT = 1000
ASSUMED_OUTPUT_BY_EFFORT = {NO_THINKING: 300, LOW_EFFORT: 500, MAX_EFFORT: 2000}
NEAR_CONTEXT_LIMIT = 0.85

# These name what a ceiling can leave out.
WEB_SEARCH = Wording("extra_cost_search", "web search")
FURTHER_SEARCHES = Wording("extra_cost_further_searches", "additional searches")
RETRIEVAL = Wording("extra_cost_retrieval", "knowledge base retrieval")
IMAGES = Wording("extra_cost_images", "images")
STORED_HISTORY = Wording("extra_cost_stored_history", "the stored response’s history")
EXTRA_JSON = Wording("extra_cost_extra_json", "Extra JSON")


class ReportedInput(Struct, frozen=True):
    """The reported input of an earlier request that held the first `messages` of this transcript."""

    input: int
    messages: int
    settings: Settings


@dataclass(frozen=True)
class Quote:
    target: Target
    # This is the model's `priced_name`.
    model: str
    # This is the level at which it will really run.
    effort: str
    # These are the highest rates that it can be billed at.
    rates: Rates | None
    input: TokenEstimate
    uncorrected_input: UncorrectedInput
    # The likely input was corrected by the reported counts of this many earlier requests.
    corrected_by: int
    uses_reported_input: bool
    max_output: int
    assumes_maximum: bool
    may_search: bool
    streamed: bool
    # The ceiling leaves out what these cost.
    extras: list[Phrase]
    # The request tests a key or a provider, so the length of its reply says nothing about the member's own requests.
    is_test: bool = False
    # The input was estimated from a client's bytes, so its reported count cannot correct later estimates.
    is_rough: bool = False

    def with_more_bytes(self, size: int) -> "Quote":
        """Return the quote for an input that is this much longer. It may reach a higher tier of prices."""
        longer = replace(self, input=self.input + TokenEstimate(0, size))
        if self.rates is None:
            return longer
        return replace(longer, rates=self.rates.at_most(longer.most_input, self.max_output))

    @property
    def ceiling(self) -> Decimal | None:
        if self.rates is None:
            return None
        return self.rates.of(self.most_input, self.max_output)

    @property
    def reservation(self) -> Decimal:
        """Return what budgets and caps hold: the ceiling, and one search if it may search. Without a price it is 0."""
        amount = self.ceiling or Decimal()
        if self.rates and self.may_search:
            amount += self.rates.search
        return amount

    @property
    def most_input(self) -> int:
        return min(self.input.bound, self.target.model.context)

    @property
    def near_context_limit(self) -> bool:
        return self.input.likely > NEAR_CONTEXT_LIMIT * self.target.model.context


class Quotes(Struct, frozen=True):
    """Requests that are offered together. The sums leave out those with no price."""

    each: list[Quote]

    @property
    def ceiling(self) -> Decimal:
        return sum((quote.ceiling or Decimal() for quote in self.each), Decimal())

    @property
    def reservation(self) -> Decimal:
        return sum((quote.reservation for quote in self.each), Decimal())

    @property
    def likely_input(self) -> int:
        return sum(quote.input.likely for quote in self.each)

    @property
    def unpriced(self) -> list[str]:
        """Return the model of each request that has no price."""
        return [quote.model for quote in self.each if not quote.rates]

    @property
    def extras(self) -> list[Phrase]:
        """Return what any of the ceilings leaves out, without repeats."""
        return list(dict.fromkeys(extra for quote in self.each for extra in quote.extras))

    @property
    def unreserved(self) -> list[Phrase]:
        """Return what the reservations leave out. Unlike a ceiling, a reservation covers the first search."""
        return [FURTHER_SEARCHES() if extra.code == WEB_SEARCH.code else extra for extra in self.extras]

    @property
    def assumes_maximum(self) -> bool:
        return any(quote.assumes_maximum and quote.rates for quote in self.each)

    @property
    def real(self) -> "Quotes":
        return Quotes([quote for quote in self.each if not quote.target.provider.simulated])

    @property
    def simulated(self) -> bool:
        return not self.real.each


class PriceLookups:
    """What quotes read from the database. Quotes that are made in one transaction can share one of these."""

    def __init__(self) -> None:
        self._rates: dict[tuple[str, str], Rates | None] = {}
        self._corrections: dict[tuple[str, str, TextKind], Correction] = {}

    def rates(self, provider: Provider, name: str) -> Rates | None:
        key = provider.id, name
        if key not in self._rates:
            self._rates[key] = rates_for(provider, name)
        return self._rates[key]

    def correction(self, provider: Provider, name: str, kind: TextKind) -> Correction:
        key = provider.id, name, kind
        if key not in self._corrections:
            self._corrections[key] = Correction.learned(provider, name, kind)
        return self._corrections[key]


def quote(
    target: Target,
    settings: Settings,
    messages: list[Message],
    reported: ReportedInput | None = None,
    lookups: PriceLookups | None = None,
) -> Quote:
    """Return the quote at today's rates. If a `reported` input still applies, only what follows it is estimated."""
    lookups = lookups or PriceLookups()
    prompt = Prompt()
    # A count of zero is a placeholder of a server that does not count.
    if reported and reported.input and _prefix(reported.settings) == _prefix(settings):
        uses_reported_input = True
        known = _still_sent(reported, messages)
        new_messages = messages[reported.messages :]
    else:
        uses_reported_input = False
        known = TokenEstimate()
        new_messages = messages
        prompt.add_settings(target, settings)
    prompt.add_messages(as_sent(settings, new_messages), settings.sends_reasoning)

    name = priced_name(target.provider, settings.model, settings.group)
    new = prompt.measure()
    uncorrected = UncorrectedInput(known.likely, new.tokens.likely, new.kind)
    likely = lookups.correction(target.provider, name, uncorrected.kind).apply(uncorrected)
    bound = known.bound + new.tokens.bound

    limit = target.value_of("max_output", settings.values)
    max_output = target.model.max_output
    if isinstance(limit, int):
        max_output = limit
    rates = lookups.rates(target.provider, name)
    if rates:
        rates = rates.at_most(min(bound, target.model.context), max_output)
    return Quote(
        target=target,
        model=name,
        effort=target.effort_level(settings.values),
        rates=rates,
        input=TokenEstimate(min(likely.tokens, bound), bound),
        uncorrected_input=uncorrected,
        corrected_by=likely.requests,
        uses_reported_input=uses_reported_input,
        max_output=max_output,
        assumes_maximum=limit is None,
        may_search=settings.may_search,
        streamed=settings.streams,
        extras=_extras(settings, new_messages, uses_reported_input),
    )


class LikelyCost(NamedTuple):
    amount: Decimal
    # The amount was worked out from this many earlier runs. With none, its output is assumed.
    runs: int
    output: int


def likely_cost(user: User, quote: Quote) -> LikelyCost | None:
    """Return the cost, with no cache, at the median output of this member's latest runs of that model and effort."""
    if quote.rates is None:
        return None
    provider = quote.target.provider
    latest = _latest_outputs(user.pk, provider.id, quote.model, quote.effort, LedgerEntry.Kind.at(provider))
    outputs = [output or 0 for [output] in latest]
    usual_output = ASSUMED_OUTPUT_BY_EFFORT.get(quote.effort, ASSUMED_OUTPUT)
    if outputs:
        usual_output = round(median(outputs))
    likely_input = min(quote.input.likely, quote.most_input)
    likely_output = min(usual_output, quote.max_output)
    rates = quote.rates.at(likely_input, likely_output)
    return LikelyCost(rates.of(likely_input, likely_output), len(outputs), likely_output)


@prepared
def _latest_outputs(
    user_id: int, provider: str, model: str, effort: str, kind: str
) -> QuerySet[LedgerEntry, tuple[int | None]]:
    similar = LedgerEntry.objects.filter(user=user_id, provider=provider, model=model, effort=effort, kind=kind)
    completed = similar.filter(status="completed", output__isnull=False).exclude(is_test=True)
    return completed.order_by("-created").values_list("output")[:RECENT_RUNS]


def _still_sent(reported: ReportedInput, messages: list[Message]) -> TokenEstimate:
    """Return the reported input without the reasoning that a new user message clears. The bound keeps all of it."""
    dropped = 0
    if not reported.settings.sends_reasoning:
        dropped = dropped_reasoning(messages, reported.messages)
    return TokenEstimate(max(reported.input - dropped, 0), reported.input)


def _extras(settings: Settings, new_messages: list[Message], uses_reported_input: bool) -> list[Phrase]:
    extras = []
    if settings.may_search:
        extras.append(WEB_SEARCH())
    if settings.uses_retrieval:
        extras.append(RETRIEVAL())
    if any(message.images for message in new_messages):
        extras.append(IMAGES())
    if STORED_ID in settings.values and not uses_reported_input:
        extras.append(STORED_HISTORY())
    if settings.extra:
        extras.append(EXTRA_JSON())
    return extras


def _prefix(settings: Settings) -> tuple[object, ...]:
    """Return the settings that decide how many tokens the same history has."""
    pasted_id = None
    if not settings.local_history:
        pasted_id = settings.values.get(STORED_ID)
    destination = settings.provider, settings.format, settings.wire_model
    return destination, settings.system, settings.tools, settings.sends_reasoning, pasted_id
