"""Lays out stacked bars for costs/chart.html. Horizontal positions are in percent, so a chart fits any width."""

import math
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal

from django.utils import dateformat
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext
from msgspec import Struct

from playground.costs.formatting import count, money
from playground.costs.pricing.cost import Cost
from playground.language.numbers import local_number

from .sums import Sums

HEIGHT = 140
# A bar fills this share of its slot's width, up to the widest.
BAR_SHARE = 0.72
WIDEST_BAR = 6
SHORTEST_BAR = 0.5
MAX_TICKS = 5
# With more bars than this, each is too narrow to point at.
MAX_TOOLTIPS = 250
ROUND_TOPS = [Decimal(top) for top in ("1", "1.2", "1.6", "2", "3", "4", "5", "6", "8", "10")]
# The level of a call's bar at which each line of its cost is drawn.
COST_LEVELS = {
    **dict.fromkeys(("uncached", "cache_write", "hour_cache_write"), 0),
    "cached": 1,
    **dict.fromkeys(("output", "answer", "reasoning"), 2),
}

# The values of one bar, from the bottom up.
Stack = list[Decimal | int]


class Chart(Struct, frozen=True):
    # Each series has a label and an SVG path. The first is at the bottom.
    series: list[tuple[str, str]]
    # Each of these is a position and a text.
    grid_lines: list[tuple[int, str]]
    ticks: list[tuple[str, str]]
    tooltips: list[tuple[str, str]]
    slot_width: str
    height: int = HEIGHT


def of_cost(days: dict[date, Sums]) -> Chart:
    stacks: list[Stack] = [[sums.amount or 0] for sums in days.values()]
    top = _round_top(stacks, minimum=Decimal("0.000002"))
    day_labels = _day_labels(days)
    return Chart(
        series=[(_("Cost"), _bars(stacks, 0, top))],
        grid_lines=_grid_lines(top, money),
        ticks=_ticks(day_labels),
        tooltips=_tooltips(day_labels, days.values(), _cost_tooltip),
        slot_width=f"{100 / len(days):.3f}",
    )


def of_tokens(days: dict[date, Sums]) -> Chart:
    labels = [_("Uncached input"), _("Cached input"), _("Output")]
    stacks: list[Stack] = []
    for sums in days.values():
        cached = sums.cached or 0
        uncached = max((sums.input or 0) - cached, 0)
        stacks.append([uncached, cached, sums.output or 0])
    top = _round_top(stacks, minimum=Decimal(10))
    day_labels = _day_labels(days)
    return Chart(
        series=[(label, _bars(stacks, level, top)) for level, label in enumerate(labels)],
        grid_lines=_grid_lines(top, _abbreviated),
        ticks=_ticks(day_labels),
        tooltips=_tooltips(day_labels, days.values(), _token_tooltip),
        slot_width=f"{100 / len(days):.3f}",
    )


def of_calls(costs: list[Cost], first_number: int) -> Chart:
    """Return one bar for each call, which divides its cost at our rates. There must be at least one call."""
    labels = [_("Uncached input"), _("Cached input"), _("Output")]
    stacks = [_cost_stack(cost) for cost in costs]
    top = _round_top(stacks, minimum=Decimal("0.000002"))
    numbers = [count(first_number + index) for index in range(len(costs))]
    slot_width = 100 / len(costs)
    tooltips = []
    if len(costs) <= MAX_TOOLTIPS:
        for index, stack in enumerate(stacks):
            if any(stack):
                tooltips.append((f"{index * slot_width:.3f}", _call_tooltip(numbers[index], stack)))
    return Chart(
        series=[(label, _bars(stacks, level, top)) for level, label in enumerate(labels)],
        grid_lines=_grid_lines(top, money),
        ticks=_ticks(numbers),
        tooltips=tooltips,
        slot_width=f"{slot_width:.3f}",
    )


def _cost_stack(cost: Cost) -> Stack:
    """A write to the cache counts as uncached input. A search's fee is left out."""
    stack: Stack = [0, 0, 0]
    for line in cost.lines:
        if line.item in COST_LEVELS:
            stack[COST_LEVELS[line.item]] += line.amount
    return stack


def _call_tooltip(number: str, stack: Stack) -> str:
    uncached, cached, output = (money(Decimal(amount)) for amount in stack)
    figures = {"number": number, "uncached": uncached, "cached": cached, "output": output}
    return _("Call %(number)s: %(uncached)s uncached input, %(cached)s cached input, %(output)s output") % figures


def _round_top(stacks: list[Stack], minimum: Decimal) -> Decimal:
    """Return the lowest round number that the tallest bar does not pass."""
    tallest = max(minimum, *(Decimal(sum(stack)) for stack in stacks))
    tops = [top.scaleb(tallest.adjusted()) for top in ROUND_TOPS]
    return min(top for top in tops if top >= tallest)


def _bars(stacks: list[Stack], level: int, top: Decimal) -> str:
    """Return one SVG path with every bar's rectangle at this level of the stacks."""
    scale = HEIGHT / float(top)
    slot_width = 100 / len(stacks)
    width = min(slot_width * BAR_SHARE, WIDEST_BAR)
    rectangles = []
    for index, stack in enumerate(stacks):
        if not stack[level]:
            continue
        left = index * slot_width + (slot_width - width) / 2
        bottom = HEIGHT - float(sum(stack[:level])) * scale
        height = max(float(stack[level]) * scale, SHORTEST_BAR)
        rectangles.append(f"M{left:.2f} {bottom:.1f}h{width:.2f}v-{height:.1f}h-{width:.2f}z")
    return "".join(rectangles)


def _grid_lines(top: Decimal, write: Callable[[Decimal], str]) -> list[tuple[int, str]]:
    return [(HEIGHT, write(Decimal())), (HEIGHT // 2, write(top / 2)), (0, write(top))]


def _ticks(labels: list[str]) -> list[tuple[str, str]]:
    slot_width = 100 / len(labels)
    step = math.ceil(len(labels) / MAX_TICKS)
    ticks = []
    for index in range(step // 2, len(labels), step):
        middle = (index + 0.5) * slot_width
        ticks.append((f"{middle:.2f}", labels[index]))
    return ticks


def _tooltips(days: list[str], all_sums: Iterable[Sums], describe: Callable[[str, Sums], str]) -> list[tuple[str, str]]:
    slot_width = 100 / len(days)
    tooltips = []
    for index, (day, sums) in enumerate(zip(days, all_sums, strict=True)):
        if sums.runs:
            tooltips.append((f"{index * slot_width:.3f}", describe(day, sums)))
    return tooltips


def _cost_tooltip(day: str, sums: Sums) -> str:
    figures = {"day": day, "cost": money(sums.amount), "count": count(sums.unknown)}
    if not sums.unknown:
        return _("%(day)s: %(cost)s") % figures
    text = ngettext(
        "%(day)s: %(cost)s, plus %(count)s request of unknown cost",
        "%(day)s: %(cost)s, plus %(count)s requests of unknown cost",
        sums.unknown,
    )
    return text % figures


def _token_tooltip(day: str, sums: Sums) -> str:
    return _("%(day)s: %(input)s input tokens (%(cached)s cached), %(output)s output tokens") % {
        "day": day,
        "input": count(sums.input),
        "cached": count(sums.cached),
        "output": count(sums.output),
    }


def _day_labels(days: Iterable[date]) -> list[str]:
    """Return labels such as "1 May". The words are translated once, because a chart can have hundreds of days."""
    label = _("%(day)s %(month)s")
    # Translators: A Django date format for a month's short name.
    month_format = pgettext("date format", "M")
    months = {month: dateformat.format(date(2000, month, 1), month_format) for month in range(1, 13)}
    return [label % {"day": day.day, "month": months[day.month]} for day in days]


def _abbreviated(number: Decimal) -> str:
    abbreviations = {9: _("%(number)sB"), 6: _("%(number)sM"), 3: _("%(number)sK")}
    for zeros, abbreviation in abbreviations.items():
        if number >= 10**zeros:
            return abbreviation % {"number": local_number(number.scaleb(-zeros).normalize(), "f")}
    return local_number(number.normalize(), "f")
