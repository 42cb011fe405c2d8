"""Lays out the plot of pass rate against cost. Positions are in percent, so that it fits any width."""

from decimal import Decimal

from msgspec import Struct

from playground.costs.formatting import money
from playground.costs.reports.charts import ROUND_TOPS
from playground.experiments.results.scores import Score

# A label's size in percent of the plot, on the narrowest screen.
LETTER_WIDTH = 7
LABEL_MARGIN = 4
LABEL_HEIGHT = 8
# Labels beyond this position are written to the left of their point.
MIDDLE = 50
MAX_LETTERS = 6


class Point(Struct, frozen=True):
    score: Score
    x: float
    y: float
    # The ends of the pass rate's interval.
    top: float
    bottom: float


class Label(Struct, frozen=True):
    """The letters of the points that are too near each other to be labelled apart, from the cheapest on."""

    points: list[Point]

    @property
    def text(self) -> str:
        letters = [point.score.letter for point in self.points]
        if len(letters) > MAX_LETTERS:
            return f"{', '.join(letters[: MAX_LETTERS - 1])} +{len(letters) - MAX_LETTERS + 1}"
        return ", ".join(letters)

    @property
    def is_on_left(self) -> bool:
        return self.points[-1].x > MIDDLE and self.points[0].x > self._width

    @property
    def x(self) -> float:
        if self.is_on_left:
            return self.points[0].x
        return self.points[-1].x

    @property
    def y(self) -> float:
        return self.points[0].y

    def overlaps(self, other: "Label") -> bool:
        left, right = self._span
        other_left, other_right = other._span
        return abs(self.y - other.y) < LABEL_HEIGHT and left < other_right and other_left < right

    @property
    def _width(self) -> float:
        return LABEL_MARGIN + LETTER_WIDTH * min(len(self.points), MAX_LETTERS)

    @property
    def _span(self) -> tuple[float, float]:
        """Return where the points and their label begin and end."""
        if self.is_on_left:
            return self.x - self._width, self.points[-1].x
        return self.points[0].x, self.x + self._width


class Plot(Struct, frozen=True):
    points: list[Point]
    labels: list[Label]
    # Each tick is a position and its label.
    cost_ticks: list[tuple[int, str]]
    rate_ticks = tuple((100 - rate, f"{rate}%") for rate in range(0, 101, 25))


def plot(scores: list[Score]) -> Plot | None:
    """Return None until two variants have both a pass rate and a cost."""
    costs = [score.cost_per_thousand for score in scores if score.interval and score.cost_per_thousand is not None]
    if len(costs) < 2 or not any(costs):
        return None
    highest_cost = max(costs)
    round_costs = [step.scaleb(highest_cost.adjusted()) for step in ROUND_TOPS]
    axis_end: Decimal = next(cost for cost in round_costs if cost >= highest_cost)

    points = []
    for score in scores:
        if score.rate is None or score.interval is None or score.cost_per_thousand is None:
            continue
        x = round(float(100 * score.cost_per_thousand / axis_end), 2)
        low, high = score.interval
        points.append(Point(score, x, _y_of(score.rate), _y_of(high), _y_of(low)))
    cost_ticks = [(percent, money(axis_end * percent / 100)) for percent in (0, 50, 100)]
    return Plot(points, _labels(points), cost_ticks)


def _labels(points: list[Point]) -> list[Label]:
    """Join labels until none overlaps another."""
    labels: list[Label] = []
    for point in points:
        label = Label([point])
        while neighbour := next(filter(label.overlaps, labels), None):
            labels.remove(neighbour)
            label = Label(sorted([*neighbour.points, *label.points], key=lambda each: each.x))
        labels.append(label)
    return labels


def _y_of(rate: float) -> float:
    return round(100 - 100 * rate, 2)
