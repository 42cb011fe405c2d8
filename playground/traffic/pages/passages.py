"""How much of a transcript one page shows, and how each passage looks there."""

from collections.abc import Iterable, Iterator

from django.utils.safestring import SafeString
from django.utils.translation import gettext, gettext_noop
from msgspec import Struct

from playground.runs.display.replies import PartView
from playground.storage.fields import plain_text
from playground.wire.transcript import Text

from .transcript import CallText, Passage

CALLS_A_PART = 50
# A longer text is folded.
SHORT_CHARACTERS = 500
SHORT_LINES = 6
LONG_ANSWER_CHARACTERS = 4000
# A page shows this much of one passage, and only the start of each once its room is used up.
MAX_CHARACTERS = 100_000
PAGE_CHARACTERS = 1_500_000
# A session may start in the middle of a conversation. Of such a request, a page shows the first and last passages.
MAX_PASSAGES_A_CALL = 300
PAGE_PASSAGES = 1500
FEWEST_PASSAGES_A_CALL = 10

LABELS = {
    "system": gettext_noop("System prompt"),
    "user": gettext_noop("User"),
    "assistant": gettext_noop("Assistant"),
    "reasoning": gettext_noop("Reasoning"),
    "call": gettext_noop("Tool call"),
    "result": gettext_noop("Tool result"),
    "attachment": gettext_noop("Image or file"),
}


class PassageView(Struct, frozen=True):
    kind: str
    label: str
    name: str
    text: str
    length: int
    is_folded: bool

    @property
    def is_shortened(self) -> bool:
        return len(self.text) < self.length

    @property
    def markdown(self) -> SafeString:
        return PartView("", 0, Text(self.text)).markdown


class CallView(Struct, frozen=True):
    call: CallText
    passages: list[PassageView]
    left_out: int


def call_views(calls: Iterable[CallText], is_whole: bool = False) -> Iterator[CallView]:
    """Give a page's room to the calls in order. With `is_whole`, nothing is left out."""
    labels = {kind: gettext(label) for kind, label in LABELS.items()}
    characters_left = PAGE_CHARACTERS
    passages_left = PAGE_PASSAGES
    for call in calls:
        passages = call.sent + call.received
        most = max(min(MAX_PASSAGES_A_CALL, passages_left), FEWEST_PASSAGES_A_CALL)
        if len(passages) > most and not is_whole:
            passages = passages[:2] + passages[2 - most :]
        passages_left -= len(passages)
        views = []
        for passage in passages:
            text = passage.text
            if not is_whole:
                text = text[: max(min(MAX_CHARACTERS, characters_left), SHORT_CHARACTERS)]
            characters_left -= len(text)
            label = labels[passage.kind]
            name = plain_text(passage.name[:SHORT_CHARACTERS])
            views.append(PassageView(passage.kind, label, name, plain_text(text), len(passage.text), _is_long(passage)))
        yield CallView(call, views, len(call.sent) + len(call.received) - len(passages))


def _is_long(passage: Passage) -> bool:
    if passage.kind == "assistant":
        return len(passage.text) > LONG_ANSWER_CHARACTERS
    return len(passage.text) > SHORT_CHARACTERS or passage.text.count("\n") >= SHORT_LINES
