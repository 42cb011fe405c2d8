"""Reads all that is known about each cell that was sent, a few cells at a time. The result files are made of these."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from msgspec import Struct

from playground.costs.models import LedgerEntry
from playground.costs.reports.usage_csv import COUNTS
from playground.experiments.execution.rounds import answer_of
from playground.experiments.models import Cell, Experiment, Judgement, Round
from playground.experiments.suites.rows import Row
from playground.runs.models import Run
from playground.storage.batches import batched, sized_keys

UNUSED_FIELDS = ["run__settings_refs", "run__envelope", "run__body_refs", "run__head"]
ROWS_PER_QUERY = 500


class CellRecord(Struct, frozen=True):
    """Its sums are over all the rounds of a tool loop, and are None if one round's figure is unknown."""

    cell: Cell
    row: Row
    runs: list[Run]
    judge_cost: Decimal | None

    @property
    def last_entry(self) -> LedgerEntry:
        return self.runs[-1].entry

    @property
    def answer(self) -> str:
        reply = self.runs[-1].reply
        if reply is None:
            return ""
        return answer_of(reply)

    @property
    def tool_calls(self) -> list[dict[str, str]]:
        calls = [call for run in self.runs if run.reply for call in run.reply.message.calls]
        return [{"name": call.name, "arguments": call.arguments} for call in calls]

    @property
    def counts(self) -> dict[str, Any]:
        """Return the counts of tokens and searches, by the names that the usage file gives them."""
        return {name: _sum([getattr(run.entry, field) for run in self.runs]) for name, field in COUNTS.items()}

    @property
    def cost(self) -> Any:
        return _sum([run.entry.amount for run in self.runs])

    @property
    def uncached_cost(self) -> Any:
        return _sum([run.entry.cost.uncached for run in self.runs])


def record_batches(experiment: Experiment) -> Iterator[list[CellRecord]]:
    """Yield the records in the order of the cells. No query stays open between two batches."""
    design = experiment.design

    @lru_cache(maxsize=1)
    def rows_from(start: int) -> dict[int, Row]:
        rows = experiment.rows.filter(number__gte=start, number__lt=start + ROWS_PER_QUERY)
        return {stored.number: stored.row for stored in rows}

    cells = experiment.cell_set.exclude(run=None).order_by("number")
    whole_cells = cells.select_related("run__entry").defer(*UNUSED_FIELDS)
    for ids in batched(sized_keys(cells, "run__reply")):
        earlier_runs = _earlier_runs(ids)
        judge_costs = _judge_costs(ids)
        records = []
        for cell in whole_cells.filter(pk__in=ids):
            assert cell.run
            number = design.row_of(cell.number)
            row = rows_from(number - number % ROWS_PER_QUERY)[number]
            records.append(CellRecord(cell, row, [*earlier_runs[cell.pk], cell.run], _sum(judge_costs[cell.pk])))
        yield records


def _earlier_runs(cell_ids: Sequence[int]) -> dict[int, list[Run]]:
    """Return the runs of each tool loop but the last, which the cell itself has."""
    rounds = Round.objects.filter(cell__in=cell_ids, run__cell=None).select_related("run__entry")
    runs = defaultdict(list)
    for each in rounds.defer(*UNUSED_FIELDS).order_by("number"):
        runs[each.cell_id].append(each.run)
    return runs


def _judge_costs(cell_ids: Sequence[int]) -> dict[int, list[Decimal | None]]:
    costs = defaultdict(list)
    judgements = Judgement.objects.filter(cell__in=cell_ids).exclude(run=None)
    for cell_id, amount in judgements.values_list("cell", "run__entry__amount"):
        costs[cell_id].append(amount)
    return costs


def _sum(values: list[Any]) -> Any:
    """Return None if there is nothing to add, or if a value is unknown."""
    if not values or None in values:
        return None
    return sum(values)
