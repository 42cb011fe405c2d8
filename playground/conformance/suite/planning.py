"""Turns probes into plans, and adds up the most that a whole check can cost."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

from msgspec import Struct

from playground.catalog.target import resolve
from playground.catalog.types import Values
from playground.costs.pricing.cost import Basis
from playground.costs.pricing.quote import Quote
from playground.providers.registry import Connection
from playground.runs.execution.plans import Destination, Plan, make_plan
from playground.wire.requests.settings import Settings
from playground.wire.requests.validation import validate

from .probes import FollowUp, Kind, Probe, Trial, answered
from .prompts import from_user
from .selection import probes_for

# A GLM model reasons before it answers, and that counts against the limit.
OUTPUT_TOKENS = 1024
# A quote counts each byte of input as a token, and a second request repeats the first reply.
BYTES_A_TOKEN = 8
FIRST_REQUEST = FollowUp([])


class Offer(Struct, frozen=True):
    """A check that is not started yet, with what a person must know to agree to it."""

    connection: Connection
    model: str
    probes: list[Probe]
    max_requests: int
    max_output_tokens: int
    # These two are None if the model has no price.
    ceiling: Decimal | None
    basis: Basis | None
    # This is the part of the ceiling that is for web searches.
    search_ceiling: Decimal

    @property
    def stores_responses(self) -> bool:
        return any(probe.kind == Kind.STORED for probe in self.probes)


def offer_for(connection: Connection, model: str = "") -> Offer:
    """Return the check of a model in every format. The default is the provider's first model. Raise `NotOffered`."""
    provider = connection.provider
    model = model or provider.models[0]
    probes = [probe for format in provider.paths for probe in probes_for(resolve(provider, format, model))]
    quotes = []
    ceiling = Decimal()
    for probe in probes:
        if probe.why_skipped:
            continue
        quote = plan_for(connection, probe, [], FIRST_REQUEST).quote
        quotes.append(quote)
        ceiling += most_cost(quote)
        if probe.follow_up:
            quotes.append(quote)
            ceiling += most_cost(quote, more_input=BYTES_A_TOKEN * quote.max_output)
    max_output_tokens = sum(quote.max_output for quote in quotes)
    search_ceiling = sum((most_cost(quote) for quote in quotes if quote.may_search), Decimal())
    offer = partial(Offer, connection, model, probes, len(quotes), max_output_tokens, search_ceiling=search_ceiling)
    rates = quotes[0].rates
    if rates is None:
        return offer(ceiling=None, basis=None)
    return offer(ceiling=ceiling, basis=rates.basis)


def most_cost(quote: Quote, more_input: int = 0) -> Decimal:
    """Return a bound that leaves nothing out. Search results are billed as input, and may fill the whole context."""
    if quote.rates is None:
        return Decimal()
    input_tokens = quote.most_input + more_input
    search_fee = Decimal()
    if quote.may_search:
        input_tokens = quote.target.model.context
        search_fee = quote.rates.search
    return quote.rates.at_most(input_tokens, quote.max_output).of(input_tokens, quote.max_output) + search_fee


def plan_for(connection: Connection, probe: Probe, earlier: list[Trial], follow_up: FollowUp) -> Plan:
    """Return one request of a probe. `earlier` holds the trials of its format so far. Raise `UserError`."""
    target = probe.target
    values = _output_limit(probe) | _accepted_values(probe, earlier) | probe.values
    settings = Settings(
        target.provider.id, target.format, target.model.id, system=probe.system, values=values, tools=probe.tools
    )
    validate(target, settings)
    messages = [from_user(probe.question), *follow_up.messages]
    return as_test(make_plan(Destination(connection, target), settings, messages, follow_up.continuation))


def as_test(plan: Plan) -> Plan:
    """Return the plan with a mark that keeps its short reply out of the likely cost of later requests."""
    return replace(plan, quote=replace(plan.quote, is_test=True))


def _output_limit(probe: Probe) -> Values:
    """Return the output limit, with room for a value that must stay below it, such as a thinking budget."""
    limit = probe.target.with_role("max_output")
    assert limit
    tokens = OUTPUT_TOKENS
    for path, value in probe.values.items():
        if probe.target.parameters[path].below == limit.path and isinstance(value, int):
            tokens += value
    return {limit.path: min(tokens, probe.target.model.max_output)}


def _accepted_values(probe: Probe, earlier: list[Trial]) -> Values:
    """Return only values that the provider has already accepted, so that a refusal points at the probe's own."""
    values: Values = {}
    for trial in answered(earlier, *Kind):
        is_wanted = trial.probe.steadies_others and probe.sampling == "steady"
        if is_wanted or trial.probe.kind == Kind.STREAM:
            values |= trial.probe.values
    return values
