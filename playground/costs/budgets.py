"""Monthly limits. A run's ceiling must fit in what is left of each budget that covers its sender."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from playground.accounts.models import User

from .figures import money, money_down, money_up
from .models import Budget, Entry
from .quote import Quote

PARTS = {
    "used": Sum("held", default=0),
    "reserved": Sum("held", filter=Q(status="streaming"), default=0),
    "cautious": Sum("held", filter=Q(amount=None) & ~Q(status="streaming"), default=0),
}


class Refused(Exception):
    """Nothing was sent. The message says why, and what would be accepted."""


def month_start() -> datetime:
    return timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def used(user_id: int | None) -> Decimal:
    """This month's spend and reservations, of one member or of everyone."""
    return _this_month(user_id).aggregate(total=Sum("held"))["total"] or Decimal()


@dataclass
class Standing:
    """How a member, or without one the workspace, stands this month."""

    user: User | None
    budget: Budget | None
    used: Decimal = Decimal()
    # Parts of `used`: the ceilings of live runs, and cautious estimates for runs of unknown cost.
    reserved: Decimal = Decimal()
    cautious: Decimal = Decimal()

    @property
    def left(self) -> Decimal | None:
        return _left(self.budget, self.used) if self.budget else None

    @property
    def caveat(self) -> str:
        parts = [
            f"{money(self.cautious)} as a cautious estimate for runs of unknown cost" if self.cautious else "",
            f"{money(self.reserved)} reserved for runs that have not ended" if self.reserved else "",
        ]
        return f"What is used includes {' and '.join(filter(None, parts))}." if any(parts) else ""


def standing(budget: Budget) -> Standing:
    return Standing(budget.user, budget, **_this_month(budget.user_id).aggregate(**PARTS))


def standings() -> list[Standing]:
    """The workspace's, then each member's, with a budget or not."""
    budgets = {budget.user_id: budget for budget in Budget.objects.all()}
    rows = _this_month(None).values_list("user").annotate(**PARTS)
    sums = {user_id: dict(zip(PARTS, parts, strict=True)) for user_id, *parts in rows}
    everyone = {part: sum((row[part] for row in sums.values()), Decimal()) for part in PARTS}
    members = User.objects.filter(is_active=True).order_by("-is_owner", "username")
    each = [Standing(user, budgets.get(user.pk), **sums.get(user.pk, {})) for user in members]
    return [Standing(None, budgets.get(None), **everyone), *each]


def require_room(user: User, quoted: Quote) -> None:
    """Call it in the transaction that records the run: the budgets stay locked until that ends."""
    if quoted.target.provider.simulated:
        return
    for budget in Budget.objects.filter(Q(user=user) | Q(user=None)).order_by("pk").select_for_update():
        name = "Your budget" if budget.user_id else "The workspace’s budget"
        if quoted.ceiling is None and not budget.allow_unpriced:
            raise Refused(
                f"{name} cannot be kept with {quoted.model}, which has no price set. "
                "The owner can enter its rates (zero for a server of your own) or allow unpriced models."
            )
        if quoted.ceiling and quoted.ceiling > (left := _left(budget, used(budget.user_id))):
            raise Refused(
                f"{name} has {money_down(left)} left this month, and this request could cost "
                f"{money_up(quoted.ceiling)}. {_what_fits(quoted, left)} {standing(budget).caveat}".strip()
            )


def _this_month(user_id: int | None) -> QuerySet[Entry]:
    entries = Entry.objects.filter(kind=Entry.Kind.SPEND, created__gte=month_start())
    return entries.filter(user=user_id) if user_id else entries


def _left(budget: Budget, used: Decimal) -> Decimal:
    return max((budget.limit or 0) - used, Decimal())


def _what_fits(quoted: Quote, left: Decimal) -> str:
    limit = quoted.target.with_role("max_output")
    if quoted.rates and quoted.rates.output and limit:
        fits = int((left - quoted.rates.of(quoted.most_input, 0)).scaleb(6) / quoted.rates.output)
        if fits > 0:
            return f"It would fit with {limit.path} at {fits:,} or less."
    return "Its input alone does not fit. Shorten it, or ask the owner to raise the budget."
