"""The owner's rates and budgets, and the ledger."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from playground.accounts.models import ApiToken
from playground.catalog.types import Provider
from playground.costs import wording
from playground.costs.pricing.cost import Cost, Rates, Tier
from playground.storage.fields import MoneyField, StructField, new_id
from playground.wire.replies.events import Usage

MAX_MODEL_LENGTH = 300
# The usage page and budgets add these up. With them in the indexes, a sum never visits the table.
SUMMED = ["status", "amount", "held", "input", "cached", "output", "reasoning", "demo_copy"]
# An entry's cost follows from these.
COST_FIELDS = (
    *("kind", "status", "rates", "input", "cached", "output", "reasoning", "cache_writes", "hour_cache_writes"),
    *("searches", "free", "charge", "amount", "held", "replaced_estimate"),
)


class Rate(models.Model):
    """The owner's own prices for a model at a provider, from a date on."""

    provider = models.SlugField(max_length=80)
    # The name has its group as a suffix, unless that is the provider's default group.
    model = models.CharField(max_length=MAX_MODEL_LENGTH)
    effective = models.DateField()
    input = MoneyField()
    cached = MoneyField()
    output = MoneyField()
    search = MoneyField()
    cache_write = MoneyField(null=True)
    hour_cache_write = MoneyField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["provider", "model", "effective"], name="one_rate_a_day")]

    @property
    def rates(self) -> Rates:
        tier = Tier(
            input=self.input or Decimal(),
            cached=self.cached or Decimal(),
            output=self.output or Decimal(),
            cache_write=self.cache_write,
            hour_cache_write=self.hour_cache_write,
        )
        return Rates.of_tiers([tier], self.search or Decimal(), wording.OWN_RATES(day=self.effective.isoformat()))


class RemovedEndpoint(models.Model):
    """The name of a custom endpoint that no longer exists. Its ledger entries have this id as their provider."""

    id = models.CharField(primary_key=True, max_length=80)
    name = models.CharField(max_length=60)


class Budget(models.Model):
    """A member's limit for each calendar month in UTC. Without a user, it is the workspace's limit."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    limit = MoneyField()
    allow_unpriced = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(Coalesce("user", 0), name="one_workspace_budget")]

    @property
    def scope(self) -> Literal["member", "workspace"]:
        if self.user_id is None:
            return "workspace"
        return "member"


class DefaultBudget(models.Model):
    """The budget that each new member starts with. There is one row, or none if they start without a limit."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    limit = MoneyField()
    allow_unpriced = models.BooleanField(default=False)


class MonthTotal(models.Model):
    """What budgets count for a member's ended runs, with one API token or none, that began in one month in UTC."""

    # This is the month's first day.
    month = models.DateField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="+")
    token = models.ForeignKey(ApiToken, models.CASCADE, null=True, db_index=False, related_name="+")
    held = MoneyField(default=0)
    # This part of `held` is the cautious estimates for runs of unknown cost.
    cautious = MoneyField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("month", "user", Coalesce("token", 0), name="one_total_a_sender")]


class SavedSums(models.Model):
    """The figures of a member's runs of one kind that began in a past hour or day in UTC."""

    start = models.DateTimeField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="+")
    kind = models.CharField(max_length=9)

    runs = models.IntegerField()
    priced = models.IntegerField()
    amount_sum = MoneyField(null=True)
    largest_amount = MoneyField(null=True)
    cautious = MoneyField(null=True)
    input_sum = models.BigIntegerField(null=True)
    cached_sum = models.BigIntegerField(null=True)
    output_sum = models.BigIntegerField(null=True)
    reasoning_sum = models.BigIntegerField(null=True)
    input_beside_cached = models.BigIntegerField(null=True)
    output_beside_reasoning = models.BigIntegerField(null=True)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["kind", "start"], name="%(class)s_by_start")]


class HourSums(SavedSums):
    """The days of any time zone are made from these."""


class DaySums(SavedSums):
    """The tables by model, provider and effort are made from these."""

    provider = models.CharField(max_length=80)
    model = models.CharField(max_length=MAX_MODEL_LENGTH)
    effort = models.CharField(max_length=9)


class SummingProgress(models.Model):
    """How far the `SavedSums` can be trusted. There is at most one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    until = models.DateTimeField(default=datetime(1970, 1, 1, tzinfo=UTC))
    # It grows with every change, so that sums which were read before a change are not saved after it.
    version = models.BigIntegerField(default=0)


class LedgerEntry(models.Model):
    """One run in the ledger. It holds no text, and outlives the run."""

    class Kind(models.TextChoices):
        SPEND = "spend"
        SIMULATED = "simulated"
        IMPORTED = "imported"

        @classmethod
        def at(cls, provider: Provider) -> "LedgerEntry.Kind":
            if provider.simulated:
                return cls.SIMULATED
            return cls.SPEND

    id = models.CharField(primary_key=True, max_length=16, default=new_id)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, db_index=False)
    # The call came through the proxy with this token.
    token = models.ForeignKey(ApiToken, models.PROTECT, null=True, db_index=False, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=9, choices=Kind)
    # An imported or duplicated Demo run counts in its conversation's total, and never in usage.
    demo_copy = models.BooleanField(default=False)
    provider = models.CharField(max_length=80)
    provider_name = models.CharField(max_length=60)
    model = models.CharField(max_length=MAX_MODEL_LENGTH)
    format = models.CharField(max_length=9)
    # This is the level at which it really ran, which may not be the one that was asked for.
    effort = models.CharField(max_length=9)
    # It is None for imported runs and for those of version 0.1.0.
    streamed = models.BooleanField(null=True)
    # It tested a key or a provider. This too is None for imported runs and for those of version 0.1.0.
    is_test = models.BooleanField(null=True)
    status = models.CharField(max_length=11, default="streaming")
    rates: "StructField[Rates | None]" = StructField(Rates, null=True)

    estimated_input = models.IntegerField(default=0)
    # These three are a `pricing.correction.UncorrectedInput`. Only entries with a kind of text correct later estimates.
    known_input = models.BigIntegerField(null=True)
    uncorrected_input = models.IntegerField(null=True)
    text_kind = models.CharField(max_length=12, null=True)
    input = models.BigIntegerField(null=True)
    cached = models.BigIntegerField(null=True)
    output = models.BigIntegerField(null=True)
    reasoning = models.BigIntegerField(null=True)
    cache_writes = models.BigIntegerField(null=True)
    hour_cache_writes = models.BigIntegerField(null=True)
    searches = models.IntegerField(null=True, default=0)
    free = models.BooleanField(default=False)
    # The provider reported this as the real cost. `amount` is then the same, whatever the rates.
    charge = MoneyField(null=True)

    # It is None while the cost is unknown.
    amount = MoneyField(null=True)
    # It includes the fee of one search, if the request may search.
    ceiling = MoneyField(null=True)
    # Budgets count this. It is the ceiling at first, and then the cost or else a cautious estimate.
    held = MoneyField(default=0)
    # It is set once the owner has settled the run. `amount` is then the owner's figure.
    replaced_estimate = MoneyField(null=True)

    class Meta:
        db_table = "costs_entry"
        indexes = [
            models.Index(fields=["kind", "created", "user", *SUMMED], name="entry_by_day"),
            models.Index(
                fields=["user", "provider", "model", "effort", "kind", "created", *SUMMED], name="entry_by_habit"
            ),
            models.Index(fields=["kind", "created"], condition=models.Q(input=None), name="entry_without_usage"),
            models.Index(
                fields=["kind", "provider", "model", "text_kind", "created"],
                condition=models.Q(text_kind__isnull=False, input__isnull=False),
                name="entry_by_text_kind",
            ),
            models.Index(
                fields=["token", "kind", "status", "created", "held"],
                condition=models.Q(token__isnull=False),
                name="entry_by_token",
            ),
            models.Index(fields=["status"], condition=models.Q(status="streaming"), name="entry_live"),
        ]

    @property
    def is_copy(self) -> bool:
        """Return whether the run was imported, forked or duplicated, and so never made here."""
        return self.demo_copy or self.kind == self.Kind.IMPORTED

    def set_usage(self, usage: Usage) -> None:
        self.input = usage.input
        self.output = usage.output
        self.cached = usage.cached
        self.reasoning = usage.reasoning
        self.cache_writes = usage.cache_writes
        self.hour_cache_writes = usage.hour_cache_writes
        self.charge = usage.charge

    @property
    def cost(self) -> Cost:
        return cost_of(self)


def cost_of(entry: LedgerEntry) -> Cost:
    """Return what is known about a run's price. It reads only `COST_FIELDS`, so a query's named row will do too."""
    if entry.replaced_estimate is not None:
        return Cost(entry.rates, searches=entry.searches, settled=entry.amount)
    pending = entry.status == "streaming"
    usage = None
    cautious = None
    if entry.input is not None and entry.output is not None:
        usage = Usage(entry.input, entry.output, entry.cached, entry.reasoning, charge=entry.charge)
        usage.cache_writes = entry.cache_writes
        usage.hour_cache_writes = entry.hour_cache_writes
    elif entry.kind == LedgerEntry.Kind.SPEND and entry.held and not pending:
        cautious = entry.held
    return Cost(entry.rates, usage, entry.searches, entry.free, pending, cautious)
