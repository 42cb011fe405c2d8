"""How each reply of a comparison differs from the first in cost and time. What cannot be known is not compared."""

from decimal import Decimal
from typing import Literal

from django.utils.translation import gettext as _
from msgspec import Struct

from playground.costs.formatting import duration, money, percentage
from playground.language.numbers import local_number
from playground.wire.replies.reply import SHORTEST_MEASURED_MS

from .replies import ReplyView

# From this ratio on, a cost reads better as a multiple than as a percentage.
MULTIPLE_FROM = 3
# Two times whose ratio is smaller than this are called the same.
NOTICEABLE_RATIO = 1.1


class Difference(Struct, frozen=True):
    text: str
    # This is "lower" for a reply that was cheaper or faster than the first.
    direction: Literal["lower", "higher", "same", "unknown", "baseline"]


def contrasts(views: dict[str, ReplyView | None]) -> dict[str, list[Difference]]:
    """Return what to say about each column's reply, by the column's letter. A reply that was deleted is None."""
    first_letter, *other_letters = views
    first = views[first_letter]
    return {first_letter: _baseline(first)} | {letter: _against(first, views[letter]) for letter in other_letters}


def _baseline(view: ReplyView | None) -> list[Difference]:
    if view is None or view.reply is None or view.status != "completed":
        return [_why_not_compared(view)]
    # Translators: The other columns are compared with this one. An example is "Baseline: $0.002 in 1.5 s".
    text = _("Baseline: %(cost)s in %(time)s")
    if view.cost.amount is None:
        text = _("Baseline: %(time)s, cost unknown")
    figures = {"cost": money(view.cost.amount), "time": duration(view.reply.timing.total)}
    return [Difference(text % figures, "baseline")]


def _against(first: ReplyView | None, view: ReplyView | None) -> list[Difference]:
    if view is None or view.reply is None or view.status != "completed":
        return [_why_not_compared(view)]
    if first is not None and first.reply is None:
        return [Difference(_("Waiting for the first column"), "unknown")]
    if first is None or first.reply is None or first.status != "completed":
        return [Difference(_("Not compared: the first column has no complete reply"), "unknown")]
    differences = [_cost_difference(first, view), _time_difference(first.reply.timing.total, view.reply.timing.total)]
    # One column can warm the cache for the next, which says nothing about their settings.
    if view.cost.cached != first.cost.cached:
        differences.append(Difference(_("cached tokens differ"), "unknown"))
    return differences


def _why_not_compared(view: ReplyView | None) -> Difference:
    if view is not None and view.reply is None:
        return Difference(_("Waiting for the reply"), "unknown")
    return Difference(_("Not compared: no complete reply"), "unknown")


def _cost_difference(first: ReplyView, view: ReplyView) -> Difference:
    base = first.cost.amount
    amount = view.cost.amount
    if base is None or amount is None:
        return Difference(_("cost difference unknown"), "unknown")
    if (first.kind == "simulated") != (view.kind == "simulated"):
        return Difference(_("simulated and real costs are not compared"), "unknown")
    if first.cost.possibly_more or view.cost.possibly_more:
        return Difference(_("costs too uncertain to compare"), "unknown")
    if amount == base:
        return Difference(_("same cost"), "same")
    if not base:
        return Difference(_("%(amount)s more") % {"amount": money(amount)}, "higher")
    return _cost_ratio(amount / base)


def _cost_ratio(ratio: Decimal) -> Difference:
    if ratio >= MULTIPLE_FROM:
        return Difference(_("%(multiple)s× the cost") % {"multiple": local_number(ratio, ",.1f")}, "higher")
    change = round(float(abs(ratio - 1)), 2)
    if not change:
        return Difference(_("about the same cost"), "same")
    if ratio > 1:
        return Difference(_("+%(percentage)s cost") % {"percentage": percentage(change)}, "higher")
    # Only a reply that is free costs 100% less.
    if ratio:
        change = min(change, 0.99)
    return Difference(_("−%(percentage)s cost") % {"percentage": percentage(change)}, "lower")


def _time_difference(base_ms: int, total_ms: int) -> Difference:
    shorter, longer = sorted((base_ms, total_ms))
    is_slower = total_ms > base_ms
    if shorter < SHORTEST_MEASURED_MS:
        return _time_gap(longer - shorter, is_slower)
    ratio = longer / shorter
    if ratio < NOTICEABLE_RATIO:
        return Difference(_("about the same time"), "same")
    figures = {"multiple": local_number(ratio, ",.1f")}
    if is_slower:
        return Difference(_("%(multiple)s× slower") % figures, "higher")
    return Difference(_("%(multiple)s× faster") % figures, "lower")


def _time_gap(gap_ms: int, is_slower: bool) -> Difference:
    """A ratio to a very short time would be mostly noise, so only a clear gap is given."""
    if gap_ms < SHORTEST_MEASURED_MS:
        return Difference(_("times too short to compare"), "unknown")
    figures = {"time": duration(gap_ms)}
    if is_slower:
        return Difference(_("%(time)s slower") % figures, "higher")
    return Difference(_("%(time)s faster") % figures, "lower")
