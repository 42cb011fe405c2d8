"""Recorded runs, read for a page."""

from collections.abc import Iterable

from django.db.models import QuerySet

from playground.accounts.models import User

from .models import Run
from .pieces import settings_of
from .shown import Shown


def runs_of(user: User) -> QuerySet[Run]:
    """The runs that this user may see."""
    return Run.objects.filter(archive__owner=user, archive__deleted=None).select_related("entry")


def show(runs: Iterable[Run]) -> dict[str, Shown]:
    """By run id, in one query. The runs are of one archive, and their entries are loaded."""
    runs = list(runs)
    settings = settings_of(runs)
    return {
        run.pk: Shown(run.pk, run.reply, settings[run.pk], run.entry.cost, run.entry.provider_name, run.entry.kind)
        for run in runs
    }
