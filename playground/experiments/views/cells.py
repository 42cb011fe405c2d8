"""One answer of an experiment, and what a person can do with it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event
from msgspec import Struct

from playground.conversations.comparisons.labels import letter
from playground.experiments.execution.judging import set_thumb
from playground.experiments.models import Cell, Experiment, started_experiment, visible_experiment
from playground.experiments.reuse import exchange_of, open_as_conversation
from playground.experiments.views.decisions import RESULTS_CHANGED
from playground.language.phrases import UserError
from playground.runs.archive.records import reply_views
from playground.runs.display.replies import PartView, ReplyView, fitted_views
from playground.runs.models import Run
from playground.runs.runtime import RuntimeRequest
from playground.wire.transcript import Message

THUMBS = {"up": True, "down": False}
# Of a long history, only the last messages are shown. The conversation that it opens as has all.
MAX_EARLIER_MESSAGES = 40


class MessageView(Struct, frozen=True):
    position: int
    message: Message

    @property
    def parts(self) -> list[PartView]:
        return fitted_views(f"m{self.position}", self.message)


@require_GET
def cell(request: RuntimeRequest, id: str, number: int) -> HttpResponse:
    return _render_cell(request, visible_experiment(request.user, id), number)


@require_POST
def thumb(request: RuntimeRequest, id: str, number: int) -> HttpResponse:
    experiment = started_experiment(request.user, id)
    set_thumb(experiment, number, THUMBS.get(request.POST.get("thumb", "")))
    if not request.htmx:
        return redirect("experiment-cell", id, number)
    return trigger_client_event(_render_cell(request, experiment, number), RESULTS_CHANGED)


@require_POST
def as_conversation(request: RuntimeRequest, id: str, number: int) -> HttpResponse:
    experiment = visible_experiment(request.user, id)
    try:
        return redirect(open_as_conversation(request.user, experiment, _sent_cell(experiment, number)))
    except UserError as error:
        messages.error(request, str(error.phrase))
        return redirect("experiment-cell", id, number)


def _sent_cell(experiment: Experiment, number: int) -> Cell:
    return get_object_or_404(experiment.cell_set.exclude(run=None), number=number)


def _render_cell(request: RuntimeRequest, experiment: Experiment, number: int) -> HttpResponse:
    cell = _sent_cell(experiment, number)
    design = experiment.design
    settings, steps = exchange_of(experiment, cell)
    replies = reply_views(step for step in steps if isinstance(step, Run))
    views: list[MessageView | ReplyView] = []
    for position, step in enumerate(steps):
        if isinstance(step, Run):
            views.append(replies[step.pk])
        else:
            views.append(MessageView(position, step))
    first_reply = next(position for position, step in enumerate(steps) if isinstance(step, Run))
    earlier = views[: first_reply - 1]
    context = {
        "experiment": experiment,
        "is_own": experiment.owner == request.user,
        "cell": cell,
        "row": design.row_of(number) + 1,
        "repeat": design.repeat_of(number) + 1,
        "letter": letter(design.variant_index_of(number)),
        "system": settings.system,
        "earlier": earlier[-MAX_EARLIER_MESSAGES:],
        "earlier_count": len(earlier),
        "turns": views[first_reply - 1 :],
        "outcomes": list(zip(design.checks, cell.outcomes, strict=False)),
    }
    return render(request, "experiments/cell.html", context)
