"""Says which variant the results favour, and what they leave open. It claims no more than the statistics allow."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct

from playground.costs import wording as rate_wording
from playground.costs.formatting import money, percentage, whole_dollars
from playground.language.phrases import Argument, Phrase

from . import wording
from .scores import CLEAR_SAVING, Score, Summary, whole_percents
from .statistics import PairedTest

# The bill may differ from a cost at rates that have one of these bases.
INEXACT_BASES = {
    rate_wording.GATEWAY_LIST_PRICE.code,
    rate_wording.SECOND_HAND_LIST_PRICE.code,
    rate_wording.CONVERTED_LIST_PRICE.code,
    rate_wording.CHEAPEST_TIER_LIST_PRICE.code,
    rate_wording.ROUTER_LIST_PRICE.code,
    rate_wording.PEAK_LIST_PRICE.code,
}


class Decision(Struct, frozen=True):
    headline: Phrase
    # These go on from the headline, and say how sure it is.
    details: list[Phrase]
    # These say what the figures leave out, and where they come from.
    caveats: list[Phrase]
    # The letter of the variant that the results favour. It is empty if they favour none.
    best: str


@dataclass(frozen=True)
class Conclusion:
    sentences: list[Phrase]
    # The variants whose costs the sentences are about.
    subjects: list[Score] = field(default_factory=list)
    best: str = ""


def decide(summary: Summary, names: dict[str, str], requests_a_month: int) -> Decision:
    """Return the decision. `names` has each variant's name, by its letter."""
    decider = Decider(summary, names, requests_a_month)
    conclusion = decider.conclude()
    sentences = conclusion.sentences
    best = conclusion.best
    if summary.finished < summary.requests:
        sentences = [wording.UNFINISHED(finished=summary.finished, requests=summary.requests), *sentences]
        best = ""
    caveats = [*decider.verdict_caveats(conclusion.subjects), *decider.cost_caveats(conclusion.subjects)]
    return Decision(sentences[0], sentences[1:], caveats, best)


def rounded_money(amount: Decimal) -> str:
    """Write an extrapolated amount: from $10 up it has no cents, and at most three significant digits."""
    if Decimal("0.1") <= amount < 1:
        return money(amount.quantize(Decimal("0.01"), ROUND_HALF_UP))
    if amount < 10:
        return money(amount)
    last_digit = max(amount.adjusted() - 2, 0)
    return str(whole_dollars(amount.quantize(Decimal(1).scaleb(last_digit), ROUND_HALF_UP)))


class Decider:
    def __init__(self, summary: Summary, names: dict[str, str], requests_a_month: int) -> None:
        self.summary = summary
        self.scores = summary.scores
        self.baseline = summary.scores[summary.baseline]
        self.names = names
        self.requests_a_month = requests_a_month

    def conclude(self) -> Conclusion:
        if not any(score.answered for score in self.scores):
            if self.summary.finished < self.summary.requests:
                return Conclusion([])
            return Conclusion([wording.NO_ANSWERS()])
        if not any(score.judged for score in self.scores):
            if self.summary.has_model_verdicts or self.summary.finished < self.summary.requests:
                return self._costs_only(wording.NO_VERDICTS())
            return self._costs_only(wording.NO_VERDICTS(), wording.ADD_VERDICTS())
        if not any(score.correct for score in self.scores):
            return self._costs_only(wording.NOTHING_PASSES(), wording.SUSPECT_CHECKS())
        if len(self.scores) == 1:
            return self._one_variant()
        rivals = [score for score in self.scores if score.test and score.test.rows]
        if not rivals:
            return self._costs_only(wording.NOTHING_TO_COMPARE())
        return self._against_baseline(rivals)

    def verdict_caveats(self, subjects: list[Score]) -> Iterator[Phrase]:
        is_finished = self.summary.finished >= self.summary.requests
        for score in subjects:
            if is_finished and score.test and score.test.rows and score.test.left_out:
                yield wording.ROWS_LEFT_OUT(count=score.test.left_out)
        failed = sum(score.failed for score in self.scores)
        if failed and subjects:
            yield wording.FAILURES_LEFT_OUT(count=failed)
        passed_over = [score for score in self.scores if score.fails_often and score not in subjects]
        if passed_over and subjects:
            yield wording.PASSED_OVER(names=self._names(passed_over))
        if self.summary.has_model_verdicts:
            yield wording.MODEL_VERDICTS()

    def cost_caveats(self, subjects: list[Score]) -> Iterator[Phrase]:
        unpriced = [score for score in self.scores if score.answered and score.mean_cost is None]
        if unpriced:
            yield wording.UNKNOWN_COST(names=self._names(unpriced))
        priced = [score for score in subjects if score.mean_cost is not None]
        unknown_costs = sum(score.unknown_costs for score in priced)
        if unknown_costs:
            yield wording.PARTIAL_COST(count=unknown_costs)
        for score in priced:
            name = self.names[score.letter]
            if score.possibly_more:
                yield wording.POSSIBLY_MORE(name=name, cost=self._monthly(score.possibly_more))
            if score.uncached_cost and (score.mean_cost or 0) < score.uncached_cost * (1 - CLEAR_SAVING):
                yield wording.WARMED_CACHE(name=name, cost=self._monthly(score.uncached_cost))
        for basis in self.summary.bases:
            if isinstance(basis, Phrase) and basis.code in INEXACT_BASES:
                yield wording.ESTIMATED_COST(basis=basis)
        if any(score.is_simulated for score in self.scores):
            yield wording.SIMULATED_COST()

    def _costs_only(self, *sentences: Phrase) -> Conclusion:
        others = [score for score in self.scores if score is not self.baseline and score.mean_cost is not None]
        subject = min(others, key=_cost_order, default=self.baseline)
        subjects = [subject]
        if subject is not self.baseline:
            subjects.append(self.baseline)
        return Conclusion([sentences[0], *self._costs(subject), *sentences[1:]], subjects)

    def _one_variant(self) -> Conclusion:
        score = self.baseline
        assert score.interval
        low, high = whole_percents(score.interval)
        headline = self._about_baseline(wording.ONE_VARIANT, correct=score.correct, count=score.judged)
        return Conclusion([headline, wording.RATE_RANGE(low=f"{low}%", high=f"{high}%")], [score])

    def _against_baseline(self, rivals: list[Score]) -> Conclusion:
        rival = max(rivals, key=self._promise)
        test = _test_of(rival)
        subjects = [rival, self.baseline]
        for score in subjects:
            if score.fails_often:
                counts = {"failed": score.failed, "requests": score.failed + score.answered}
                headline = wording.TOO_MANY_FAILURES(name=self.names[score.letter], **counts)
                return Conclusion([headline, *self._pass_rates(rival), *self._costs(rival)], subjects)
        if test.has_too_few_rows:
            figures = [*self._pass_rates(rival), *self._costs(rival), _possible_loss(rival)]
            return Conclusion([wording.TOO_FEW_ROWS(count=test.rows), *figures], subjects)

        finding = self._finding(rival)
        if test.outcome == "better":
            return Conclusion(finding, subjects, rival.letter)
        keep_baseline = self._about_baseline(wording.KEEP_BASELINE)
        contenders = [score for score in rivals if _test_of(score).outcome != "worse" and not score.fails_often]
        if not contenders:
            return Conclusion([keep_baseline, *finding], subjects, self.baseline.letter)
        if test.outcome == "undecided" and rival.is_cheaper_than(self.baseline):
            return self._for_cheaper(rival, contenders)
        if rival.mean_cost is None or self.baseline.mean_cost is None:
            return Conclusion([*finding, _possible_loss(rival)], subjects)
        if all(self._loses_to_baseline(score) for score in contenders):
            return Conclusion([keep_baseline, *finding, _possible_gain(rival)], subjects, self.baseline.letter)
        return Conclusion([wording.NO_CLEAR_WINNER(), *finding, _possible_gain(rival)], subjects)

    def _for_cheaper(self, rival: Score, contenders: list[Score]) -> Conclusion:
        """A cheaper variant is not called the best if it is behind, or if a costlier one passes far more."""
        assert rival.interval
        sentences = [*self._finding(rival), _possible_loss(rival)]
        leader = max(contenders, key=lambda score: (score.rate, -_cost_order(score)))
        highest_rate = leader.rate or 0
        if highest_rate > max(rival.rate or 0, self.baseline.rate or 0):
            sentences.append(wording.PASSES_MOST(name=self.names[leader.letter], rate=percentage(highest_rate)))
        _low, high = whole_percents(rival.interval)
        best = ""
        if _test_of(rival).difference >= 0 and 100 * highest_rate <= high:
            best = rival.letter
        return Conclusion(sentences, [rival, self.baseline], best)

    def _promise(self, score: Score) -> tuple[object, ...]:
        """Return the key that orders the rivals of the baseline. The decision is about the one that comes last."""
        test = _test_of(score)
        is_cheaper = test.outcome == "undecided" and score.is_cheaper_than(self.baseline)
        return (
            not score.fails_often,
            not test.has_too_few_rows,
            test.outcome == "better",
            test.outcome != "worse",
            score.correct > 0,
            is_cheaper,
            test.difference,
            -_cost_order(score),
        )

    def _loses_to_baseline(self, score: Score) -> bool:
        return _test_of(score).difference <= 0 and self.baseline.is_cheaper_than(score)

    def _finding(self, rival: Score) -> list[Phrase]:
        test = _test_of(rival)
        finding = _finding_for(test)
        counts = {"rows": test.rows, "worse": test.worse, "better": test.better}
        name = self.names[rival.letter]
        if rival.mean_cost is None or self.baseline.mean_cost is None:
            sentences = [finding.unpriced(name=name, **counts)]
        else:
            cost = self._monthly(rival.mean_cost)
            baseline_cost = self._monthly(self.baseline.mean_cost)
            sentences = [finding.priced(name=name, cost=cost, baseline_cost=baseline_cost, **counts)]
        if test.outcome != "undecided":
            sentences.append(wording.ROW_COUNTS(**counts))
        rate = percentage(rival.rate)
        if rival.rate == self.baseline.rate:
            sentences.append(wording.SAME_PASS_RATE(rate=rate))
        else:
            sentences.append(wording.ITS_PASS_RATE(rate=rate, baseline_rate=percentage(self.baseline.rate)))
        if test.outcome == "undecided" and test.difference:
            sentences.append(wording.MAY_BE_CHANCE())
        return sentences

    def _about_baseline(self, finding: wording.Finding, **arguments: Argument) -> Phrase:
        name = self.names[self.baseline.letter]
        if self.baseline.mean_cost is None:
            return finding.unpriced(name=name, **arguments)
        return finding.priced(name=name, cost=self._monthly(self.baseline.mean_cost), **arguments)

    def _pass_rates(self, rival: Score) -> list[Phrase]:
        rates = {"rate": percentage(rival.rate), "baseline_rate": percentage(self.baseline.rate)}
        return [wording.PASS_RATES(name=self.names[rival.letter], **rates)]

    def _costs(self, score: Score) -> list[Phrase]:
        if score.mean_cost is None:
            return []
        name = self.names[score.letter]
        cost = self._monthly(score.mean_cost)
        if score is self.baseline or self.baseline.mean_cost is None:
            return [wording.MONTHLY_COST(name=name, cost=cost)]
        return [wording.MONTHLY_COSTS(name=name, cost=cost, baseline_cost=self._monthly(self.baseline.mean_cost))]

    def _monthly(self, cost: Decimal) -> str:
        return rounded_money(cost * self.requests_a_month)

    def _names(self, scores: list[Score]) -> list[str]:
        return [self.names[score.letter] for score in scores]


def _possible_loss(rival: Score) -> Phrase:
    low, _high = _test_of(rival).interval
    return wording.POSSIBLE_LOSS(count=_points(-low))


def _possible_gain(rival: Score) -> Phrase:
    _low, high = _test_of(rival).interval
    return wording.POSSIBLE_GAIN(count=_points(high))


def _test_of(rival: Score) -> PairedTest:
    assert rival.test
    return rival.test


def _finding_for(test: PairedTest) -> wording.Finding:
    if test.outcome == "better":
        return wording.BETTER
    if test.outcome == "worse":
        return wording.WORSE
    if test.same == test.rows:
        return wording.MATCHES
    if test.difference < 0:
        return wording.BEHIND
    return wording.AHEAD


def _cost_order(score: Score) -> Decimal:
    """An unknown cost comes after every known one."""
    if score.mean_cost is None:
        return Decimal("Infinity")
    return score.mean_cost


def _points(share: float) -> int:
    """Round up to whole points. The exact test found no difference, so the bound is never said to be zero."""
    return max(math.ceil(100 * share), 1)
