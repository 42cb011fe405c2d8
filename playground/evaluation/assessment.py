"""Decides whether a suite's run passed, failed or did not finish, and says why."""

from decimal import Decimal
from functools import cached_property
from typing import Literal

from msgspec import Struct

from playground.costs.formatting import plain
from playground.experiments.execution.failures import provider_remarks
from playground.experiments.models import FAILURES, Cell, Experiment
from playground.experiments.results.scores import Score
from playground.experiments.results.statistics import PairedTest, paired_test
from playground.experiments.results.summary import Results, Verdicts
from playground.language.phrases import Phrase

from . import wording
from .baselines import names_of

Status = Literal["passed", "failed", "unfinished"]


class VariantAssessment(Struct, frozen=True):
    name: str
    score: Score
    passed: int
    judged: int
    # This compares it with itself in the baseline file. It is None if there is no such file, or it is not in it.
    change: PairedTest | None

    @property
    def rate(self) -> float | None:
        if not self.judged:
            return None
        return self.passed / self.judged

    def shortfall(self, min_pass: Decimal) -> Phrase | None:
        """Return why it does not reach the minimum pass rate, or None if it does."""
        if min_pass and not self.judged:
            return wording.NOTHING_JUDGED(name=self.name)
        if self.passed < min_pass * self.judged:
            minimum = f"{plain(min_pass * 100)}%"
            return wording.BELOW_MINIMUM(name=self.name, passed=self.passed, judged=self.judged, minimum=minimum)
        return None

    def regression(self) -> Phrase | None:
        change = self.change
        if change is None or change.outcome != "worse":
            return None
        return wording.REGRESSED(name=self.name, worse=change.worse, better=change.better, rows=change.rows)


class Assessment:
    def __init__(
        self, experiment: Experiment, min_pass: Decimal, baseline: dict[int, Verdicts] | None, was_interrupted: bool
    ) -> None:
        self.experiment = experiment
        self.design = experiment.design
        self.results = Results(experiment)
        self.min_pass = min_pass
        self.baseline = baseline
        self.was_interrupted = was_interrupted

    @property
    def status(self) -> Status:
        if self.obstacles:
            return "unfinished"
        if self.failures:
            return "failed"
        return "passed"

    @cached_property
    def variants(self) -> list[VariantAssessment]:
        return [self._variant(index, name) for index, name in enumerate(names_of(self.design.variants))]

    @cached_property
    def failures(self) -> list[Phrase]:
        """Return why variants did not pass."""
        reasons = [(variant.shortfall(self.min_pass), variant.regression()) for variant in self.variants]
        return [reason for pair in reasons for reason in pair if reason]

    @cached_property
    def obstacles(self) -> list[Phrase]:
        """Return why the run did not finish. An answer that could not be checked leaves it unfinished too."""
        if self.experiment.status != Experiment.State.FINISHED and self.was_interrupted:
            return [wording.INTERRUPTED()]
        obstacles = []
        if self.experiment.status != Experiment.State.FINISHED:
            obstacles += self.experiment.why_paused
        failed = self.experiment.cell_set.filter(state__in=FAILURES).order_by("number")
        first_failed = failed.first()
        if first_failed:
            obstacles.append(wording.REQUESTS_FAILED(count=failed.count(), first=first_failed.remark or ""))
            obstacles += [phrase for phrase in _providers_words(first_failed) if phrase not in obstacles]
        undecided = [cell for cell in self._without_verdict if is_undecided(cell)]
        if undecided:
            obstacles.append(wording.UNDECIDED(count=len(undecided), first=undecided[0].remark or ""))
        return obstacles

    @cached_property
    def notes(self) -> list[Phrase]:
        """Return what a reader of the status should know, although it does not change the status."""
        notes = []
        if not self.design.checks:
            notes.append(wording.NO_CHECKS())
        unchecked = sum(not is_undecided(cell) for cell in self._without_verdict)
        if unchecked:
            notes.append(wording.ROWS_NOT_CHECKED(count=unchecked))
        if self.baseline is not None:
            for variant in self.variants:
                notes += self._notes_on_change(variant.name, variant.change)
        return notes

    def verdict_of(self, cell: Cell) -> bool | None:
        if cell.state != Cell.State.ANSWERED:
            return None
        if not self.design.checks:
            return True
        return cell.passed

    @cached_property
    def _without_verdict(self) -> list[Cell]:
        if not self.design.checks:
            return []
        return list(self.experiment.cell_set.filter(state=Cell.State.ANSWERED, checked=None).order_by("number"))

    def _variant(self, index: int, name: str) -> VariantAssessment:
        verdicts = self._verdicts(index)
        change = None
        if self.baseline and index in self.baseline:
            change = paired_test(verdicts, self.baseline[index], comparisons=len(self.baseline))
        passed = sum(map(sum, verdicts.values()))
        judged = sum(map(len, verdicts.values()))
        return VariantAssessment(name, self.results.summary.scores[index], passed, judged, change)

    def _verdicts(self, index: int) -> Verdicts:
        if self.design.checks:
            return self.results.verdicts[index]
        verdicts: Verdicts = {}
        for cell in self.results.answers[index]:
            verdicts.setdefault(self.design.row_of(cell.number), []).append(True)
        return verdicts

    def _notes_on_change(self, name: str, change: PairedTest | None) -> list[Phrase]:
        if change is None:
            return [wording.NOT_IN_BASELINE(name=name)]
        notes = []
        if change.worse and change.outcome == "undecided":
            notes.append(wording.SOME_WORSE(name=name, worse=change.worse, better=change.better, rows=change.rows))
        if change.rows < self.design.rows:
            notes.append(wording.ROWS_NOT_COMPARED(name=name, count=self.design.rows - change.rows))
        return notes


def _providers_words(cell: Cell) -> list[Phrase]:
    """In CI the data folder is thrown away, so the log must say what the provider said."""
    if cell.run is None or cell.run.reply is None:
        return []
    return provider_remarks(cell.run.reply.ending)


def is_undecided(cell: Cell) -> bool:
    """Return whether an answer lacks its verdict because a check that applies to its row could not be made."""
    is_open = [outcome.passed is None and not outcome.skipped for outcome in cell.outcomes]
    return cell.passed is None and (cell.unchecked or any(is_open))
