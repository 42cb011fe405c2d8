"""The snapshot of one branch of a conversation. Each message is in it once; a request is built when it is asked for."""

from functools import cached_property

from django.http import Http404
from msgspec import Struct

from playground.conversations.models import Conversation
from playground.conversations.tree import Tree
from playground.costs.pricing import Cost
from playground.runs.models import Run
from playground.wire.reply import Reply
from playground.wire.request import Request
from playground.wire.transcript import Message

from .redaction import Redactor, Setup


class Answered(Struct, tag="reply", omit_defaults=True):
    reply: Reply
    # A place in `Branch.setups`.
    setup: int
    cost: Cost
    # A value of `Entry.Kind`.
    kind: str
    continued_stored: bool = False

    @property
    def message(self) -> Message:
        return self.reply.message


class Said(Struct, tag="message"):
    message: Message


class Branch(Struct, dict=True):
    setups: list[Setup]
    turns: list[Said | Answered]
    # A reply was still being written, and is not here.
    unfinished: bool = False

    @cached_property
    def messages(self) -> list[Message]:
        return [turn.message for turn in self.turns]

    @cached_property
    def answers(self) -> dict[int, Answered]:
        """By their place among the turns."""
        return {place: turn for place, turn in enumerate(self.turns) if isinstance(turn, Answered)}

    @property
    def last_setup(self) -> Setup:
        return self.setups[self.answers[max(self.answers)].setup if self.answers else 0]

    def request(self, place: int, since: int = 0) -> Request:
        """For the reply at `place`, with the local history from `since` on. Raises `Unsendable`."""
        return self.setups[self.answers[place].setup].request(self.messages[since:place])


def capture(conversation: Conversation, head: str, redactor: Redactor) -> Branch:
    """The branch that ends at `head`, or else the one that the conversation shows."""
    tree = Tree(conversation)
    if head and not (head.isdecimal() and len(head) < 20 and int(head) in tree.turns):
        raise Http404
    path = tree.path(int(head) if head else conversation.head_id)
    found = Run.objects.filter(archive=conversation.archive_id).select_related("entry")
    runs = {run.pk: run for run in found.defer("body_shelf", "head", "reply")}
    current = redactor.unsent(conversation.settings)
    branch, places = Branch([], [], any(turn.streaming for turn in path)), dict[int, int]()
    for turn in path:
        if turn.run_id and turn.reply:
            setup = redactor.setup(run := runs[turn.run_id])
            if places.setdefault(id(setup), len(places)) == len(branch.setups):
                branch.setups.append(setup)
            reply, cost = redactor.reply(turn.reply), redactor.cost(run.entry.cost)
            branch.turns.append(Answered(reply, places[id(setup)], cost, run.entry.kind, run.continues_stored))
        elif not turn.run_id and (message := redactor.message(turn.message)):
            branch.turns.append(Said(message))
    branch.setups = branch.setups or [current]
    return branch
