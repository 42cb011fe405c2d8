"""Which prices apply: the owner's own, else the vendor's list, else none."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import lru_cache

from django.utils import timezone

from playground.catalog.types import Provider

from .models import Rate
from .pricing import Rates

LIST_SEARCH_FEE = Decimal("0.01")


def priced_name(provider: Provider, model: str, group: str = "") -> str:
    """Groups are priced apart; naming the default group changes nothing."""
    return f"{model}:{group}" if group and group != provider.default_group else model


def rates_for(provider: Provider, name: str, day: date | None = None) -> Rates | None:
    """`name` is a `priced_name`. Days are in UTC."""
    day = day or timezone.now().date()
    own = Rate.objects.filter(provider=provider.id, model=name, effective__lte=day).order_by("effective").last()
    if own is None:
        return list_rates(provider, name, day)
    prices = (price or Decimal() for price in (own.input, own.cached, own.output, own.search))
    return Rates(next(prices), next(prices), next(prices), next(prices), f"the owner’s rates from {own.effective}")


def list_rates(provider: Provider, name: str, day: date) -> Rates | None:
    listed = provider.list_prices and _listed(provider.list_prices, name.partition(":")[0], day)
    if not listed:
        return None
    vendor, input, cached, output = listed
    basis = f"{vendor} list price"
    if provider.simulated:
        basis = f"simulated at the {basis}"
    elif not provider.own_prices:
        basis = f"{basis}; {provider.name}’s own may differ"
    return Rates(input, cached, output, LIST_SEARCH_FEE, basis)


@lru_cache(maxsize=4096)
def _listed(vendor: str, model: str, day: date) -> tuple[str, Decimal, Decimal, Decimal] | None:
    # The import takes a second, so it stays off start-up and off the event loop.
    import genai_prices

    try:
        noon = datetime.combine(day, time(12), UTC)
        found = genai_prices.calc_price(genai_prices.Usage(), model, provider_id=vendor, genai_request_timestamp=noon)
    except LookupError:
        return None
    prices = found.model_price
    input, output = prices.input_mtok, prices.output_mtok
    cached = input if prices.cache_read_mtok is None else prices.cache_read_mtok
    # A near name or a tiered price is not this model's flat price.
    exact = found.model.id.lower() == model.lower()
    if exact and isinstance(input, Decimal) and isinstance(cached, Decimal) and isinstance(output, Decimal):
        return found.provider.name.replace(".AI", ".ai"), input, cached, output
    return None
