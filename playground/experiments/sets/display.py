"""Rows as a table shows them: short enough that a page of long conversations stays small."""

from itertools import islice

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct

from playground.experiments.models import shortened
from playground.experiments.suites.rows import Row
from playground.wire.transcript import Message, json_text

CELL_CHARACTERS = 300
LAST_LINES = 4
MAX_EARLIER_LINES = 12
MAX_MOCKS = 5
SPEAKERS = {
    "system": gettext_lazy("System"),
    "developer": gettext_lazy("Developer"),
    "user": gettext_lazy("User"),
    "assistant": gettext_lazy("Model"),
}


class Line(Struct, frozen=True):
    label: str
    text: str
    is_code: bool = False


class TranscriptView(Struct, frozen=True):
    # These many lines come before all that are shown.
    hidden: int
    earlier: list[Line]
    last: list[Line]

    @property
    def folded(self) -> int:
        return self.hidden + len(self.earlier)


class RowView(Struct, frozen=True):
    values: list[Line]
    transcript: TranscriptView
    tools: list[Line]


class RowsView(Struct, frozen=True):
    columns: list[str]
    rows: list[RowView]
    has_messages: bool
    has_tools: bool


def rows_view(columns: list[str], rows: list[Row]) -> RowsView:
    views = []
    for row in rows:
        cells = zip(columns, row.values, strict=True)
        values = [Line(name, shortened(value, CELL_CHARACTERS)) for name, value in cells]
        views.append(RowView(values, transcript_view(row.messages), _tool_lines(row)))
    return RowsView(columns, views, any(row.messages for row in rows), any(view.tools for view in views))


def transcript_view(messages: list[Message], characters: int = CELL_CHARACTERS) -> TranscriptView:
    lines = [line for message in messages for line in _lines_of(message, characters)]
    # One folded line would take as much room as its fold.
    if len(lines) <= LAST_LINES + 1:
        return TranscriptView(0, [], lines)
    earlier = lines[:-LAST_LINES]
    shown = earlier[-MAX_EARLIER_LINES:]
    return TranscriptView(len(earlier) - len(shown), shown, lines[-LAST_LINES:])


def _lines_of(message: Message, characters: int) -> list[Line]:
    texts = [_("[image]")] * len(message.images)
    if message.text:
        texts.append(shortened(message.text, characters))
    lines = []
    if texts:
        lines.append(Line(str(SPEAKERS[message.role]), " ".join(texts)))
    for call in message.calls:
        lines.append(Line(_("Tool call"), shortened(f"{call.name}({call.arguments})", characters), is_code=True))
    for result in message.results:
        lines.append(Line(_("Tool result"), shortened(result.text, characters), is_code=True))
    return lines


def _tool_lines(row: Row) -> list[Line]:
    lines = []
    call = row.expected_call
    if call:
        written = call.name if call.arguments is None else f"{call.name}({json_text(call.arguments)})"
        lines.append(Line(_("Expected call"), shortened(written, CELL_CHARACTERS), is_code=True))
    for name, result in islice(row.mocks.items(), MAX_MOCKS):
        lines.append(Line(_("Mock result"), shortened(f"{name} → {result}", CELL_CHARACTERS), is_code=True))
    if len(row.mocks) > MAX_MOCKS:
        lines.append(Line(_("Mock result"), "…"))
    return lines
