"""Decides which requests an experiment sends next, and makes their plans."""

from django.db.models import QuerySet
from msgspec import Struct

from playground.costs.pricing.quote import PriceLookups
from playground.experiments.checks import rubric
from playground.experiments.models import WAITING, Cell, Experiment, Judgement
from playground.experiments.suites.suite import MAX_PARALLEL_REQUESTS
from playground.prompts.variables import fill_system
from playground.providers.registry import load_connections
from playground.runs.execution.plans import Destination, Plan, destination_of, make_plan
from playground.storage.prepared import prepared
from playground.wire.replies.reply import Reply

from .rounds import answer_of, ended_rounds, loop_messages


class NextRequest(Struct, frozen=True):
    """A cell's next round or, with `judgement`, a question about its answer. A cell that was never sent is unsaved."""

    cell: Cell
    # These are the replies of its rounds so far, without one that failed.
    replies: list[Reply]
    judgement: Judgement | None = None


def next_requests(experiment: Experiment, count: int) -> list[NextRequest]:
    """Finish what has been begun: retries and tool loops come first, then judges, and then new cells."""
    waiting: list[Cell] = []
    never_sent = range(0)
    if not experiment.only_judging:
        waiting = _waiting_cells(experiment.pk)[:count]
        never_sent = range(experiment.next_cell, experiment.size)
    judgements: list[Judgement] = []
    if experiment.design.rubrics:
        queued = experiment.judgements.filter(state=Judgement.State.QUEUED).select_related("cell")
        judgements = list(queued.order_by("pk")[: count - len(waiting)])

    rounds = ended_rounds([*waiting, *(judgement.cell for judgement in judgements)])
    requests = []
    for cell in waiting:
        replies = [each.reply for each in rounds[cell.pk]]
        if cell.state == Cell.State.QUEUED:
            replies = replies[:-1]
        requests.append(NextRequest(cell, replies))
    for judgement in judgements:
        requests.append(NextRequest(judgement.cell, [each.reply for each in rounds[judgement.cell_id]], judgement))
    for number in never_sent[: count - len(requests)]:
        requests.append(NextRequest(Cell(experiment=experiment, number=number), []))
    return requests


@prepared
def _waiting_cells(experiment_id: str) -> QuerySet[Cell]:
    return Cell.objects.filter(experiment=experiment_id, state__in=WAITING).order_by("number")[:MAX_PARALLEL_REQUESTS]


class Planner:
    """Makes the plans of one batch, and looks up once what they share."""

    def __init__(self, experiment: Experiment, requests: list[NextRequest]) -> None:
        self.design = experiment.design
        self.connections = load_connections()
        self.rows = experiment.rows_of_cells([request.cell.number for request in requests])
        self.lookups = PriceLookups()
        self.destinations: dict[int, Destination] = {}

    def plan(self, request: NextRequest) -> Plan:
        """Raise `Refused`, `Unsendable` or `NotOffered` if it cannot be sent."""
        design = self.design
        number = request.cell.number
        variant = design.variant_of(number)
        row = self.rows[number]
        values = design.by_column_key(row.values)
        messages = variant.transcript(design.prompt, row, values)
        if request.judgement is None:
            messages += loop_messages(request.replies, variant.mocks_for(row))
            return make_plan(
                self._destination(number), fill_system(variant.settings, values), messages, lookups=self.lookups
            )

        # The judge sees nothing that tells one variant from another but the answer and its calls.
        opening, _ = variant.split_template(design.prompt)
        conversation = messages[len(opening) :] + loop_messages(request.replies[:-1], variant.mocks_for(row))
        check = design.rubrics[request.judgement.rubric]
        destination, settings = rubric.judge_of(check, self.connections)
        question = rubric.question(check, values, conversation, answer_of(request.replies[-1]))
        return make_plan(destination, settings, question, lookups=self.lookups)

    def _destination(self, cell_number: int) -> Destination:
        index = self.design.variant_index_of(cell_number)
        if index not in self.destinations:
            variant = self.design.variants[index]
            self.destinations[index] = destination_of(self.connections, variant.settings, variant.provider_name)
        return self.destinations[index]
