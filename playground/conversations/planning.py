"""From settings and a branch to a request that is ready to send. The preview and Send both come through here."""

from dataclasses import dataclass

from msgspec.structs import replace

from playground.accounts.models import User
from playground.catalog.target import Target
from playground.catalog.types import STORED_ID
from playground.costs.quote import Anchor, quote
from playground.providers.registry import Connection
from playground.runs.models import Run, StoredResponse
from playground.runs.pieces import settings_of
from playground.runs.start import Plan
from playground.runs.stored import obstacle
from playground.storage.fields import plain_text
from playground.wire.formats.base import Unsendable
from playground.wire.request import build
from playground.wire.settings import Settings
from playground.wire.transcript import Message

from .tree import Turn


class CannotContinue(Unsendable):
    """A stored response cannot be used. Local history can."""


@dataclass(frozen=True)
class Continuation:
    """The stored response that a request starts from, and how many of the branch's messages it already holds."""

    id: str | None = None
    holds: int = 0


def plan(
    user: User, connection: Connection, target: Target, settings: Settings, path: list[Turn], new: list[Message]
) -> Plan:
    """Raises `Unsendable`."""
    messages = [turn.message for turn in path] + new
    start = _continuation(user, connection, settings, path) if STORED_ID in target.parameters else Continuation()
    values = {path: value for path, value in settings.values.items() if path != STORED_ID}
    sent = replace(settings, values=values | ({STORED_ID: start.id} if start.id else {}))
    request = build(target, sent, messages[start.holds :])
    return Plan(connection, settings, request, quote(target, settings, messages, _anchor(path)))


def _continuation(user: User, connection: Connection, settings: Settings, path: list[Turn]) -> Continuation:
    """The branch's latest stored reply. A pasted id comes before the whole branch, so that nothing is dropped."""
    if settings.local_history:
        return Continuation()
    pasted = settings.values.get(STORED_ID)
    places = {turn.run_id: place for place, turn in enumerate(path, 1) if turn.run_id and turn.reply and turn.reply.id}
    nearby = StoredResponse.objects.filter(run__node__conversation__node=path[0].id) if places else []
    stored = sorted((row for row in nearby if row.run_id in places), key=lambda row: places[row.run_id or ""])
    chosen = stored[-1] if stored else None
    if pasted and not (chosen and chosen.run and _settings(chosen.run).values.get(STORED_ID) == pasted):
        chosen = next((row for row in stored if row.response_id == pasted), None) or _saved(user, str(pasted))
    if chosen is None:
        return Continuation(str(pasted) if pasted else None)
    if reason := obstacle(chosen, connection):
        raise CannotContinue(f"The stored response {chosen.response_id} {reason}.")
    return Continuation(chosen.response_id, places.get(chosen.run_id or "", 0))


def _saved(user: User, response_id: str) -> StoredResponse | None:
    """Members share the provider's account, so it would hand one of them another's history."""
    rows = list(StoredResponse.objects.filter(response_id=plain_text(response_id)).order_by("-pk"))
    own = next((row for row in rows if row.owner_id == user.pk), None)
    if rows and not own:
        raise CannotContinue("That response id was saved by another member, so it cannot be used.")
    return own


def _anchor(path: list[Turn]) -> Anchor | None:
    """The last reported input. One that held search results says little about the next."""
    for place, turn in reversed(list(enumerate(path))):
        if turn.reply and turn.reply.usage and not turn.reply.searches:
            run = Run.objects.only("archive", "settings_shelf").get(pk=turn.run_id or "")
            return Anchor(turn.reply.usage.input, place, _settings(run))
    return None


def _settings(run: Run) -> Settings:
    return settings_of([run])[run.pk]
