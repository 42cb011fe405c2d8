"""Monthly limits. A run's ceiling must fit in what is left of each budget that covers its sender."""

from datetime import datetime
from decimal import Decimal

from django.db.models import Q, Sum
from django.utils import timezone

from playground.accounts.models import User

from .figures import money
from .models import Budget, Entry
from .quote import Quote


class Refused(Exception):
    """Nothing was sent. The message says why, and what would be accepted."""


def month_start() -> datetime:
    return timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def used(user_id: int | None) -> Decimal:
    """This month's spend and reservations, of one member or of everyone."""
    entries = Entry.objects.filter(kind=Entry.Kind.SPEND, created__gte=month_start())
    entries = entries.filter(user=user_id) if user_id else entries
    return entries.aggregate(total=Sum("held"))["total"] or Decimal()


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
        if quoted.ceiling and quoted.ceiling > (left := max((budget.limit or 0) - used(budget.user_id), Decimal())):
            raise Refused(
                f"{name} has {money(left)} left this month, and this request could cost {money(quoted.ceiling)}. "
                + _what_fits(quoted, left)
            )


def _what_fits(quoted: Quote, left: Decimal) -> str:
    limit = quoted.target.with_role("max_output")
    if quoted.rates and quoted.rates.output and limit:
        fits = int((left - quoted.rates.of(quoted.most_input, 0)).scaleb(6) / quoted.rates.output)
        if fits > 0:
            return f"It would fit with {limit.path} at {fits:,} or less."
    return "Its input alone does not fit. Shorten it, or ask the owner to raise the budget."
