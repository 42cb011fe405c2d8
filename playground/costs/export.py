"""The ledger as CSV: one row a run, every digit of each amount, and an empty cell for what is unknown."""

import csv
from functools import lru_cache
from typing import IO

from django.db.models import QuerySet

from .figures import plain
from .models import Entry
from .pricing import Rates

TEXTS = {
    "kind": "kind",
    "member": "user__username",
    "provider": "provider",
    "model": "model",
    "format": "format",
    "effort": "effort",
    "status": "status",
}
COUNTS = {
    "input_tokens": "input",
    "cached_tokens": "cached",
    "output_tokens": "output",
    "reasoning_tokens": "reasoning",
    "searches": "searches",
}
RATES = ["input_usd_per_million", "cached_usd_per_million", "output_usd_per_million", "search_usd", "basis"]
HEADER = ["run", "time_utc", *TEXTS, *COUNTS, "cost_usd", "cautious_estimate_usd", *RATES]


def write(entries: QuerySet[Entry], file: IO[str]) -> None:
    writer = csv.writer(file)
    writer.writerow(HEADER)
    columns = ["id", "created", "amount", "held", "rates", *TEXTS.values(), *COUNTS.values()]
    for id, created, amount, held, rates, *rest in entries.order_by("created").values_list(*columns).iterator():
        texts, counts = rest[: len(TEXTS)], rest[len(TEXTS) :]
        estimated = amount is None and held and texts[0] == Entry.Kind.SPEND and texts[-1] != "streaming"
        time = created.isoformat(timespec="seconds").replace("+00:00", "Z")
        costs = plain(amount), plain(held if estimated else None)
        writer.writerow([id, time, *map(as_text, texts), *counts, *costs, *_rates(rates)])


@lru_cache(maxsize=1024)
def as_text(text: str) -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(tuple("\t\r\n")) else text


@lru_cache(maxsize=256)
def _rates(rates: Rates | None) -> list[str]:
    if rates is None:
        return [""] * len(RATES)
    return [*map(plain, (rates.input, rates.cached, rates.output, rates.search)), as_text(rates.basis)]
