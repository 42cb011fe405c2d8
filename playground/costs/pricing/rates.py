"""Decides which prices apply: the owner's own, or else the vendor's list, or else none."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Struct
from msgspec.structs import replace

from playground.catalog.types import Provider
from playground.costs import wording
from playground.costs.models import Rate
from playground.providers.addresses import is_coding_plan
from playground.storage.prepared import prepared

from .cost import Rates
from .list_prices import vendor_at, vendor_of, vendor_rates


def priced_name(provider: Provider, model: str, group: str = "") -> str:
    """Return the name that rates are kept under. Each group is priced apart, and the default group has no suffix."""
    if group and group != provider.default_group:
        return f"{model}:{group}"
    return model


def model_and_group(provider: Provider, name: str) -> tuple[str, str]:
    """Split a `priced_name`. At a provider without groups, a colon is a part of the model's name."""
    if not provider.default_group:
        return name, ""
    model, _, group = name.partition(":")
    return model, group


def today() -> date:
    return timezone.now().date()


def rates_for(provider: Provider, name: str, day: date | None = None) -> Rates | None:
    """Return the rates of a `priced_name` on a day in UTC, or None if it has no price."""
    return PriceList.of(provider, name).on(day or today())


class PriceList(Struct, frozen=True):
    """Every price that one model has had, or will have, at one provider."""

    provider: Provider
    name: str
    # These are the owner's rates, with the latest first.
    own: list[Rate]

    @classmethod
    def of(cls, provider: Provider, name: str) -> "PriceList":
        return cls(provider, name, _own_rates(provider.id, name))

    def own_on(self, day: date) -> Rate | None:
        return next((rate for rate in self.own if rate.effective <= day), None)

    def on(self, day: date) -> Rates | None:
        own = self.own_on(day)
        if own:
            return own.rates
        return list_rates(self.provider, self.name, day)

    @property
    def own_now(self) -> Rate | None:
        return self.own_on(today())

    @property
    def listed(self) -> Rates | None:
        return list_rates(self.provider, self.name, today())


def price_lists(providers: Iterable[Provider]) -> list[PriceList]:
    """Return a list for each model of these providers, and for each group that has rates of its own."""
    own: dict[str, dict[str, list[Rate]]] = defaultdict(lambda: defaultdict(list))
    for rate in Rate.objects.order_by("model", "-effective"):
        own[rate.provider][rate.model].append(rate)

    lists = []
    for provider in providers:
        rates_by_name = own[provider.id]
        for name in dict.fromkeys([*provider.models, *rates_by_name]):
            lists.append(PriceList(provider, name, rates_by_name[name]))
    return lists


def list_rates(provider: Provider, name: str, day: date) -> Rates | None:
    """Return the vendor's published rates for a `priced_name`, or None if it has published none."""
    if provider.is_custom and is_coding_plan(provider.origin):
        return None
    vendor_at_address = None
    if provider.is_custom:
        vendor_at_address = vendor_at(provider.origin)
    vendor_id = vendor_at_address or provider.list_prices
    if not vendor_id:
        return None
    model, _ = model_and_group(provider, name)
    rates = vendor_rates(vendor_id, model, day)
    if rates is None or vendor_at_address or provider.own_prices:
        return rates
    vendor = vendor_of(vendor_id).name
    if provider.simulated:
        return replace(rates, basis=wording.SIMULATED_LIST_PRICE(vendor=vendor))
    return replace(rates, basis=wording.GATEWAY_LIST_PRICE(vendor=vendor, provider=provider.name))


@prepared
def _own_rates(provider_id: str, name: str) -> QuerySet[Rate]:
    return Rate.objects.filter(provider=provider_id, model=name).order_by("-effective")
