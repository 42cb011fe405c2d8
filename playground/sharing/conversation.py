"""A conversation as a subject of shares, and how its snapshot is drawn.

Every request repeats the history before it, so only a short branch has all its requests and code on the page.
A long one links to each; in a file, each shows what it added, and the last is whole.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

import msgspec
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse

from playground.accounts.models import User
from playground.conversations.models import Conversation
from playground.conversations.tree import conversations_of
from playground.runs.models import Archive
from playground.runs.shown import Shown, ShownPart
from playground.wire.formats.base import Unsendable
from playground.wire.request import Request
from playground.wire.settings import Settings, differences
from playground.wire.transcript import Message

from .branch import Answered, Branch, capture
from .redaction import Redactor, Setup
from .subjects import Reader, Subject

# A branch is short while it has this many replies at most, and their requests this many bytes together.
SHORT_REPLIES = 12
SHORT_BYTES = 200_000


@dataclass
class Drawn:
    place: int
    message: Message
    # The system prompt from here on, where it changes.
    system: str | None = None
    answered: Answered | None = None
    setup: Setup | None = None
    request: Request | None = None
    # The request that the code sends; None where `request` has only the messages that are new.
    whole: Request | None = None

    @property
    def parts(self) -> list[ShownPart]:
        return [ShownPart(f"m{self.place}", index, part) for index, part in enumerate(self.message.parts)]

    @property
    def shown(self) -> Shown | None:
        if not (self.setup and (turn := self.answered)):
            return None
        return Shown(f"t{self.place}", turn.reply, self.setup.settings, turn.cost, self.setup.provider_name, turn.kind)

    @property
    def parameters(self) -> list[str]:
        return parameters_of(self.setup.settings) if self.setup else []


class Conversations(Subject[Branch]):
    kind, shape = "conversation", Branch

    def archive(self, user: User, key: str) -> Archive:
        return get_object_or_404(conversations_of(user), pk=key).archive

    def address(self, key: str) -> str:
        return reverse("conversation", args=[key])

    def capture(self, key: str, place: str, redactor: Redactor) -> tuple[str, Branch]:
        conversation = get_object_or_404(Conversation, pk=key)
        return conversation.title, capture(conversation, place, redactor)

    def request(self, snapshot: Branch, number: int) -> Request:
        if number not in snapshot.answers:
            raise Http404
        return snapshot.request(number)

    def draw(self, snapshot: Branch, reader: Reader) -> str:
        turns = list(drawn_turns(snapshot))
        short = _is_short(snapshot, reader)
        if short or reader.requests is None:
            _add_requests(snapshot, [turn for turn in turns if turn.answered], reader, short)
        costs = [turn.cost.amount for turn in snapshot.answers.values()]
        known = [cost for cost in costs if cost is not None]
        total = {"replies": len(costs), "cost": sum(known, Decimal()), "unknown": len(costs) - len(known)}
        context = {"branch": snapshot, "turns": turns, "reader": reader, "total": total}
        return render_to_string("sharing/branch.html", context)


def drawn_turns(branch: Branch) -> Iterator[Drawn]:
    """A system prompt comes before the first message that was sent with it."""
    starts = dict(zip([0, *(place + 1 for place in branch.answers)], branch.answers.values(), strict=False))
    system = ""
    for place, turn in enumerate(branch.turns):
        drawn = Drawn(place, turn.message)
        if place in starts or place == 0:
            now = branch.setups[starts[place].setup if starts else 0].settings.system
            drawn.system, system = None if now == system else now, now
        if isinstance(turn, Answered):
            drawn.answered, drawn.setup = turn, branch.setups[turn.setup]
        yield drawn


def parameters_of(settings: Settings) -> list[str]:
    """What was set, in a few words each."""
    bare = msgspec.structs.replace(settings, values={})
    values = [change.replace(" unset → ", " ", 1) for change in differences(bare, settings)]
    tools = [f"tools {len(settings.tools)}"] if settings.tools else []
    return values + tools + [f"{name[:40]} (extra)" for name in list(settings.extra)[:20]]


def _is_short(branch: Branch, reader: Reader) -> bool:
    if len(branch.answers) > SHORT_REPLIES:
        return False
    history = total = 0
    for turn in branch.turns:
        if isinstance(turn, Answered):
            total += history + len(msgspec.json.encode(branch.setups[turn.setup]))
        history += len(msgspec.json.encode(turn.message.text)) + len(msgspec.json.encode(turn.message.results))
        history += sum(reader.sizes.get(image.digest or "", 0) for image in turn.message.images)
    return total <= SHORT_BYTES


def _add_requests(branch: Branch, replies: list[Drawn], reader: Reader, short: bool) -> None:
    since = 0
    for turn in replies:
        with suppress(Unsendable):
            if short or turn is replies[-1]:
                turn.request = request = branch.request(turn.place)
                turn.whole = reader.embedded(request) if short else request.with_images(_image_note)
            else:
                turn.request = branch.request(turn.place, since)
        since = turn.place


def _image_note(digest: str) -> str:
    return f"data:… [uploaded image {digest[:8]}: put its data URL here]"
