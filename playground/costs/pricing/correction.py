"""Corrects a token estimate by what the provider reported for earlier requests of the same model and kind of text."""

from django.db.models import QuerySet
from msgspec import Struct

from playground.catalog.types import Provider
from playground.costs.models import LedgerEntry
from playground.storage.prepared import prepared

from .regression import Observation, Prior, dot, fit
from .tokens import TextKind

RECENT_REQUESTS = 20
# Another tokenizer multiplies the count. Another template, or a gateway's own prompt, adds to each request.
FACTOR = Prior(1, 0.4)
TOKENS_ADDED = Prior(0, 20)
# The counts of texts of one kind differ by about this share.
SPREAD = 0.08
# A count this many times above or below its estimate is not a count of that text.
IMPLAUSIBLE = 4


class UncorrectedInput(Struct, frozen=True):
    """An input's tokens in two parts: those that the provider reported earlier, and the estimate of the rest."""

    known: int
    estimated: int
    kind: TextKind

    @property
    def counts(self) -> tuple[int, int]:
        """Return what `FACTOR` and `TOKENS_ADDED` multiply. A known part already holds the added tokens."""
        return self.estimated, int(not self.known)


class CorrectedInput(Struct, frozen=True):
    tokens: int
    # The correction was worked out from this many earlier requests.
    requests: int


class Correction(Struct, frozen=True):
    weights: list[float]
    requests: int

    @classmethod
    def learned(cls, provider: Provider, model: str, kind: TextKind) -> "Correction":
        observations = _observations(provider, model, kind)
        return cls(list(fit([FACTOR, TOKENS_ADDED], observations)), len(observations))

    def apply(self, input: UncorrectedInput) -> CorrectedInput:
        estimated = max(dot(self.weights, input.counts), input.estimated / IMPLAUSIBLE)
        return CorrectedInput(input.known + round(estimated), self.requests)


def _observations(provider: Provider, model: str, kind: TextKind) -> list[Observation]:
    """Return the latest counts of any member's real runs. The query reads only that many rows of an index."""
    if provider.simulated:
        return []
    observations = []
    for known, estimated, reported in _latest_counts(provider.id, model, kind):
        earlier = UncorrectedInput(known or 0, estimated or 0, kind)
        counted = (reported or 0) - earlier.known
        if earlier.estimated / IMPLAUSIBLE < counted < earlier.estimated * IMPLAUSIBLE:
            observations.append(Observation(earlier.counts, counted, SPREAD * earlier.estimated + 1))
    return observations


@prepared
def _latest_counts(provider_id: str, model: str, kind: str) -> QuerySet[LedgerEntry, tuple[int | None, ...]]:
    real = LedgerEntry.objects.filter(kind=LedgerEntry.Kind.SPEND, provider=provider_id, model=model)
    latest = real.filter(text_kind=kind, input__isnull=False).order_by("-created")
    return latest.values_list("known_input", "uncorrected_input", "input")[:RECENT_REQUESTS]
