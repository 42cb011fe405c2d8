"""Changes the checks of an experiment that has started. Its saved answers are checked again, and none is sent again."""

import hashlib
from dataclasses import dataclass
from decimal import Decimal

import msgspec
from django.db import transaction
from django.db.models import Avg, BigIntegerField, Count, Q
from django.db.models.functions import Coalesce
from msgspec import Struct
from msgspec.structs import replace

from playground.costs.models import LedgerEntry
from playground.experiments import wording
from playground.experiments.checks.check import Check, rubrics_of
from playground.experiments.models import Cell, Experiment, Judgement
from playground.experiments.suites.pricing import VariantPrice, longest_answer, price_judge, total_ceiling
from playground.experiments.suites.suite import validate_checks
from playground.language.refusals import Refused
from playground.providers.registry import Connection, load_connections
from playground.runs.runtime import Runtime
from playground.storage.batches import size_of

from . import control
from .judging import judge_some

NO_VERDICT = Q(state=Judgement.State.READ, passed=None)


@dataclass(frozen=True)
class JudgingCost:
    """What a change of the checks would ask of judges, at most."""

    requests: int = 0
    # It is None if a judge has no price.
    ceiling: Decimal | None = Decimal()

    def is_within(self, agreed: "JudgingCost") -> bool:
        if self.requests > agreed.requests:
            return False
        if self.ceiling is None or agreed.ceiling is None:
            return agreed.ceiling is None
        return self.ceiling <= agreed.ceiling


@dataclass(frozen=True, kw_only=True)
class ChangeOfChecks:
    checks: list[Check]
    # This is the `checks_digest` of the checks that the person set out from.
    based_on: str
    agreed: JudgingCost = JudgingCost()
    new_cap: Decimal | None = None


def checks_digest(checks: list[Check]) -> str:
    return hashlib.sha256(msgspec.json.encode(checks)).hexdigest()[:16]


def judging_cost(experiment: Experiment, checks: list[Check], connections: dict[str, Connection]) -> JudgingCost:
    """The checks must be valid. An answer that has a verdict by the same rubric and judge costs nothing."""
    requests = 0
    prices: list[VariantPrice] = []
    rubrics = rubrics_of(checks)
    if not rubrics:
        return JudgingCost()
    sizes = _Sizes.of(experiment, connections)
    for key, check in rubrics.items():
        is_asked_anyway = key in experiment.design.rubrics and experiment.status == Experiment.State.RUNNING
        judgements = experiment.judgements.filter(rubric=key)
        if is_asked_anyway:
            answered = judgements.filter(NO_VERDICT).count()
        else:
            answered = sizes.answered - judgements.exclude(NO_VERDICT).exclude(state=Judgement.State.QUEUED).count()
        later = 0 if key in experiment.design.rubrics else sizes.later
        for count, size in (answered, sizes.answered_bytes), (later, sizes.later_bytes):
            if count > 0:
                requests += count
                prices.append(price_judge(check, connections, count, size + sizes.row_bytes * len(check.columns)))
    return JudgingCost(requests, total_ceiling(prices))


def change_checks(runtime: Runtime, experiment: Experiment, change: ChangeOfChecks) -> None:
    """Apply the checks to every answer, and ask the judges for the verdicts that are missing. Raise `UserError`.

    The first answers are checked at once, and the rest in the background.
    """
    connections = load_connections()
    validate_checks(change.checks, experiment.design.columns, connections)
    with transaction.atomic():
        locked = Experiment.objects.select_for_update().get(pk=experiment.pk)
        if checks_digest(locked.design.checks) not in (change.based_on, checks_digest(change.checks)):
            raise Refused(wording.CHECKS_CHANGED_ELSEWHERE())
        cost = judging_cost(locked, change.checks, connections)
        if not cost.is_within(change.agreed):
            raise Refused(wording.JUDGING_COST_CHANGED())
        if change.checks == locked.design.checks and not cost.requests:
            return

        locked.design = replace(locked.design, checks=change.checks)
        kept = list(locked.design.rubrics)
        locked.judgements.filter(state=Judgement.State.QUEUED).exclude(rubric__in=kept).delete()
        # Without its rubric, a failed judgement counts only for its cost, and the question is asked again.
        locked.judgements.filter(NO_VERDICT, rubric__in=kept).update(rubric="")
        _mark_unchecked(locked)
        if cost.requests and change.new_cap is not None:
            locked.cap = change.new_cap
        locked.save(update_fields=["design", "cap"])
        if cost.requests:
            control.set_going(runtime, locked, only_judging=True)
    judge_some(locked)


def recheck_costs(entry_ids: list[str]) -> None:
    """Check the answers again where a limit on their cost applies, because the cost of these entries has changed."""
    archives = LedgerEntry.objects.filter(pk__in=entry_ids).values("run__archive")
    for experiment in Experiment.objects.filter(archive__in=archives).order_by("pk").select_for_update():
        if any(check.kind == "max_cost" for check in experiment.design.checks):
            _mark_unchecked(experiment)


def _mark_unchecked(locked: Experiment) -> None:
    """The old verdicts go at once, so that no figure mixes two sets of checks."""
    locked.checks_version += 1
    locked.save(update_fields=["checks_version"])
    answered = locked.cell_set.filter(state=Cell.State.ANSWERED, unchecked=False)
    answered.update(unchecked=True, outcomes=[], checked=None, remark=None)


class _Sizes(Struct, frozen=True):
    """How many cells are answered and how many are still to come, and a bound on the mean size of each for a judge."""

    answered: int
    answered_bytes: int
    later: int
    later_bytes: int
    row_bytes: int

    @classmethod
    def of(cls, experiment: Experiment, connections: dict[str, Connection]) -> "_Sizes":
        is_answered = Q(state=Cell.State.ANSWERED)
        input_tokens = Coalesce("run__entry__input", "run__entry__estimated_input", output_field=BigIntegerField())
        cells = experiment.cell_set.aggregate(
            answered=Count("pk", filter=is_answered),
            failed=Count("pk", filter=Q(state=Cell.State.FAILED)),
            size=Avg(size_of("run__reply") + input_tokens, filter=is_answered, default=0),
        )
        rows = experiment.rows.aggregate(size=Avg(size_of("values", "messages", "mocks"), default=0))
        design = experiment.design
        return cls(
            answered=cells["answered"],
            answered_bytes=round(cells["size"]),
            later=experiment.size - cells["answered"] - cells["failed"],
            later_bytes=round(rows["size"])
            + len(design.prompt.encode())
            + longest_answer(design.variants, connections),
            row_bytes=round(rows["size"]),
        )
