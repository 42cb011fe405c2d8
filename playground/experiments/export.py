"""Results as CSV: one line a request that was sent, with an empty cell for what is unknown."""

import csv
import re
from functools import lru_cache

from django.http import HttpResponse

from playground.costs.export import COUNTS, as_text
from playground.costs.figures import plain
from playground.storage.fields import plain_text

from .judging import answer_of
from .models import Cell, Experiment
from .variants import letter

PLACE = ["row", "repeat", "variant", "label", "provider", "format", "model", "effort"]
OUTCOME = ["status", "answer", "passed", "thumb", "remark", "truncated", "first_answer_ms", "total_ms"]
NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


def write(experiment: Experiment, file: HttpResponse) -> None:
    design, writer = experiment.design, csv.writer(file)
    given = [f"row.{plain_text(name)}" for name in design.columns]
    writer.writerow([*PLACE, *given, *OUTCOME, *COUNTS, "cost_usd", "uncached_cost_usd", "kind", "run"])

    @lru_cache(maxsize=1)
    def batch(start: int) -> dict[int, list[str]]:
        return dict(experiment.row_set.filter(number__range=(start, start + 499)).values_list("number", "values"))

    cells = experiment.cell_set.exclude(run=None).select_related("run__entry").order_by("number")
    unread = (f"run__{name}" for name in ("settings_shelf", "envelope", "body_shelf", "head"))
    for cell in cells.defer(*unread).iterator(chunk_size=100):
        assert cell.run
        (repeat, row, index), entry = design.place(cell.number), cell.run.entry
        ran = design.variants[index].label, entry.provider, entry.format, entry.model, entry.effort
        texts = map(_text, (letter(index), *ran, *batch(row - row % 500)[row]))
        figures = *(getattr(entry, name) for name in COUNTS.values()), plain(entry.amount), plain(entry.cost.uncached)
        writer.writerow([row + 1, repeat + 1, *texts, entry.status, *_outcome(cell), *figures, entry.kind, entry.pk])


def _outcome(cell: Cell) -> list[object]:
    reply = cell.run.reply if cell.run else None
    answer, total = (_text(answer_of(reply)), reply.timing.total) if reply else ("", None)
    return [answer, cell.passed, cell.thumb, _text(cell.remark), cell.truncated, cell.first_answer, total]


def _text(text: str) -> str:
    """A negative number is no formula. Only a text's start decides, and only that is given to the cache."""
    text = plain_text(text)
    start = text[: len(text) - len(text.lstrip()) + 1]
    return text if NUMBER.fullmatch(text) else as_text(start) + text[len(start) :]
