"""A conversation as a subject of shares, and how its snapshot is drawn.

Every request repeats the history before it, so only a short branch has all its requests and code on the page.
A long one links to each; in a file, each shows what it added, and the last is whole.
"""

from contextlib import suppress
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
from playground.wire.formats.base import Unsendable
from playground.wire.request import Request

from . import forking, markdown
from .branch import Answered, Branch, capture
from .models import Share
from .redaction import Redactor
from .subjects import Reader, Subject
from .turns import Drawn, drawn_turns

# A branch is short while it has this many replies at most, and their requests this many bytes together.
SHORT_REPLIES = 12
SHORT_BYTES = 200_000


class Conversations(Subject[Branch]):
    kind, shape = "conversation", Branch
    files = {"md": "Markdown", "json": "JSON"}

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

    def file(self, share: Share, snapshot: Branch, ending: str) -> bytes:
        if ending == "md":
            return markdown.write(share, snapshot).encode()
        return msgspec.json.encode(forking.document_of(share, snapshot))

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
