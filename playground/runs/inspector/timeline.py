"""Divides a run's duration into waiting, reasoning and answering."""

from django.utils.translation import gettext as _
from msgspec import Struct

from playground.wire.replies.reply import Timing


class Phase(Struct, frozen=True):
    code: str
    label: str
    # These are milliseconds since the request was sent.
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start


def phases_of(timing: Timing) -> list[Phase]:
    """Return the phases that took any time."""
    first_token = timing.total if timing.first_token is None else timing.first_token
    first_answer = timing.total if timing.first_answer is None else timing.first_answer
    phases = [
        Phase("waiting", _("Waiting"), 0, first_token),
        Phase("reasoning", _("Reasoning"), first_token, first_answer),
        Phase("answering", _("Answering"), first_answer, timing.total),
    ]
    return [phase for phase in phases if phase.length > 0]
