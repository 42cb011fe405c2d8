"""Prices earlier runs again. A run keeps the rates that it was sent at until the owner asks for this."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from django.db import connection, transaction
from msgspec import Struct

from playground.costs.models import LedgerEntry
from playground.costs.pricing.cost import Cost
from playground.costs.pricing.rates import PriceList
from playground.slots import Slots
from playground.wire.replies.events import Usage

from . import months

# Each batch is a transaction of its own, so that live runs can write in between.
BATCH_SIZE = 1000
# The ledger and `Usage` have these names in common.
COUNTS = ("input", "output", "cached", "reasoning", "cache_writes", "hour_cache_writes")


@dataclass(frozen=True, slots=True)
class Change:
    entry_id: str
    before: Decimal | None
    after: Cost


class PricedTotal(Struct, frozen=True):
    """The sum of the runs that have a price, and the number of those that have none."""

    total: Decimal | None
    unpriced: int

    @classmethod
    def of(cls, amounts: list[Decimal | None]) -> "PricedTotal":
        priced = [amount for amount in amounts if amount is not None]
        unpriced = len(amounts) - len(priced)
        if not priced:
            return cls(None, unpriced)
        return cls(sum(priced, Decimal()), unpriced)


class Repricing(Struct, frozen=True):
    changes: list[Change]

    @classmethod
    def to(cls, prices: PriceList) -> "Repricing":
        """Plan to give each run with reported usage the rates that the list now has for its day.

        A run whose provider reported the charge is left alone.
        """
        return cls(list(_changes(prices)))

    @property
    def before(self) -> PricedTotal:
        return PricedTotal.of([change.before for change in self.changes])

    @property
    def after(self) -> PricedTotal:
        return PricedTotal.of([change.after.amount for change in self.changes])

    def apply(self, slots: Slots) -> None:
        # `bulk_update` takes a hundred times as long.
        statement = f"UPDATE {LedgerEntry._meta.db_table} SET rates = %s, amount = %s, held = %s WHERE id = %s"
        for start in range(0, len(self.changes), BATCH_SIZE):
            batch = self.changes[start : start + BATCH_SIZE]
            parameters = [_update_parameters(change) for change in batch]
            entry_ids = [change.entry_id for change in batch]
            with transaction.atomic(), connection.cursor() as cursor:
                with months.counting_changes(entry_ids):
                    cursor.executemany(statement, parameters)
                slots.costs_changed(entry_ids)


def _changes(prices: PriceList) -> Iterator[Change]:
    entries = LedgerEntry.objects.filter(kind=LedgerEntry.Kind.SPEND, provider=prices.provider.id, model=prices.name)
    columns = ("id", "created", "rates", "amount", "searches", *COUNTS)
    rows = entries.filter(charge=None).exclude(input=None).values_list(*columns)
    rates_on = cache(prices.on)
    for entry_id, created, old_rates, amount, searches, *counts in rows.iterator():
        usage = Usage(**dict(zip(COUNTS, counts, strict=True)))
        new_rates = rates_on(created.date())
        if new_rates:
            new_rates = new_rates.at(usage.input, usage.output)
        if new_rates != old_rates:
            yield Change(entry_id, amount, Cost(new_rates, usage, searches))


def _update_parameters(change: Change) -> list[Any]:
    cost = change.after
    values = (LedgerEntry.rates, cost.rates), (LedgerEntry.amount, cost.amount), (LedgerEntry.held, cost.held)
    stored = [column.field.get_db_prep_save(value, connection) for column, value in values]
    return [*stored, change.entry_id]
