"""What an experiment shows about each variant. Failed requests are counted apart, and an unknown cost is never zero."""

from collections import Counter, defaultdict
from decimal import Decimal
from statistics import fmean, median
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models.functions import Coalesce
from msgspec import Struct

from playground.costs.pricing import Cost, Rates
from playground.wire.events import Usage

from .models import Cell, Design, Experiment, Variant
from .statistics import RISK, effective_rows, percentile, sign_test, wilson
from .variants import letter


class Figures(NamedTuple):
    number: int
    state: str
    passed: bool | None
    digest: str
    first_answer: int | None
    truncated: bool
    # The rest are the ledger's, so that they follow when the owner prices past runs again.
    amount: Decimal | None
    input: int | None
    cached: int | None
    output: int | None
    reasoning: int | None


class Score(Struct):
    letter: str
    label: str
    answered: int
    failed: int
    truncated: int
    judged: int
    correct: int
    # The rows that have a verdict: the n of the interval.
    rows: int
    rate: float | None
    interval: tuple[float, float] | None
    mean_cost: Decimal | None
    cost_per_correct: Decimal | None
    unknown_costs: int
    reasoning_share: float | None
    median_ms: float | None
    p95_ms: int | None
    # The forecast's query, for this variant's mean request.
    forecast: str


class Rival(Struct):
    """A variant against the one that passes most, on the rows that both have a verdict for."""

    score: Score
    worse: int
    better: int
    rows: int
    too_close: bool


class Summary(Struct):
    scores: list[Score]
    best: Score | None
    rivals: list[Rival]

    @property
    def tied(self) -> bool:
        return any(self.best and rival.score.rate == self.best.rate for rival in self.rivals)

    @property
    def thriftiest(self) -> Score | None:
        """The lowest cost per correct answer, where the costs of all are known."""
        scoring = [score for score in self.scores if score.correct]
        if len(scoring) < 2 or any(score.cost_per_correct is None for score in scoring):
            return None
        return min(scoring, key=lambda score: score.cost_per_correct or 0)


class Results:
    """Read in one query."""

    def __init__(self, experiment: Experiment, uncached: bool = False) -> None:
        self.design = experiment.design
        own = "number", "state", Coalesce("thumb", "checked"), "digest", "first_answer", "truncated"
        ledger = [f"run__entry__{name}" for name in Figures._fields[len(own) :]]
        if uncached:
            found = experiment.cell_set.values_list(*own, *ledger, "run__entry__rates")
            self.cells = [_uncached(Figures._make(values), rates) for *values, rates in found]
        else:
            self.cells = list(map(Figures._make, experiment.cell_set.values_list(*own, *ledger)))
        self.states = Counter(cell.state for cell in self.cells)

    def summary(self) -> Summary:
        design, by_variant = self.design, defaultdict(list)
        for cell in self.cells:
            by_variant[cell.number % len(design.variants)].append(cell)
        rates = [_rates_by_row(design, by_variant[index]) for index in range(len(design.variants))]
        scores = [self._score(index, by_variant[index]) for index in range(len(design.variants))]
        judged = [(score, rows) for score, rows in zip(scores, rates, strict=True) if rows]
        if len(judged) < 2:
            return Summary(scores, None, [])
        best, top = max(judged, key=lambda pair: (pair[0].rate, -(pair[0].mean_cost or Decimal("Infinity"))))
        # The risk is shared among the comparisons, so that more variants do not make a false lead likelier.
        risk = RISK / (len(judged) - 1)
        return Summary(scores, best, [_rival(score, rows, top, risk) for score, rows in judged if score is not best])

    def differing_rows(self) -> list[int]:
        """Those where the verdicts disagree or, without a check, the answers."""
        seen = defaultdict(set)
        for cell in self.cells:
            outcome = cell.passed if self.design.check.kind else cell.digest
            if cell.state == Cell.State.ANSWERED and outcome is not None:
                seen[self.design.place(cell.number)[1]].add(outcome)
        return sorted(row for row, outcomes in seen.items() if len(outcomes) > 1)

    def _score(self, index: int, cells: list[Figures]) -> Score:
        variant = self.design.variants[index]
        answered = [cell for cell in cells if cell.state == Cell.State.ANSWERED]
        judged = [cell for cell in answered if cell.passed is not None]
        correct, judged_cost = sum(bool(cell.passed) for cell in judged), _mean_cost(judged)
        rate = correct / len(judged) if judged else None
        repeats = Counter(self.design.place(cell.number)[1] for cell in judged)
        times = [cell.first_answer for cell in answered if cell.first_answer is not None]
        thought = [(cell.reasoning, cell.output) for cell in answered if cell.reasoning is not None and cell.output]
        return Score(
            letter=letter(index),
            label=variant.label,
            answered=len(answered),
            failed=sum(cell.state == Cell.State.FAILED for cell in cells),
            truncated=sum(cell.truncated for cell in answered),
            judged=len(judged),
            correct=correct,
            rows=len(repeats),
            rate=rate,
            interval=None if rate is None else wilson(rate, effective_rows(repeats.values())),
            mean_cost=_mean_cost(answered),
            cost_per_correct=judged_cost * len(judged) / correct if correct and judged_cost is not None else None,
            unknown_costs=sum(cell.amount is None for cell in answered),
            reasoning_share=sum(pair[0] for pair in thought) / sum(pair[1] for pair in thought) if thought else None,
            median_ms=median(times) if times else None,
            p95_ms=percentile(times, 95),
            forecast=_forecast(variant, [cell for cell in answered if cell.input is not None]),
        )


def _uncached(cell: Figures, rates: Rates | None) -> Figures:
    saved = Cost(rates, Usage(cell.input or 0, cell.output or 0, cell.cached)).saved_by_cache
    return cell._replace(amount=None if cell.amount is None else cell.amount + saved, cached=0)


def _rates_by_row(design: Design, cells: list[Figures]) -> dict[int, float]:
    verdicts = defaultdict(list)
    for cell in cells:
        if cell.state == Cell.State.ANSWERED and cell.passed is not None:
            verdicts[design.place(cell.number)[1]].append(cell.passed)
    return {row: sum(found) / len(found) for row, found in verdicts.items()}


def _mean_cost(cells: list[Figures]) -> Decimal | None:
    costs = [cell.amount for cell in cells if cell.amount is not None]
    return sum(costs, Decimal()) / len(costs) if costs else None


def _rival(score: Score, rates: dict[int, float], top: dict[int, float], risk: float) -> Rival:
    gaps = [top[row] - rate for row, rate in rates.items() if row in top]
    worse, better = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    return Rival(score, worse, better, len(gaps), worse <= better or sign_test(worse, better) >= risk)


def _forecast(variant: Variant, cells: list[Figures]) -> str:
    if not cells:
        return ""
    means = {name: round(fmean(getattr(c, name) or 0 for c in cells)) for name in ("input", "cached", "output")}
    chosen = {"provider": variant.settings.provider, "model": variant.settings.wire_model}
    return urlencode(chosen | means)
