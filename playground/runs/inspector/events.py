"""The raw events of a run's reply, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import msgspec
from django.db.models import Max
from django.utils.translation import ngettext
from msgspec import Struct

from playground.language.numbers import local_number
from playground.runs.archive import raw
from playground.runs.models import Run
from playground.storage.fields import plain_text
from playground.wire.replies import sse

EVENTS_A_PAGE = 100
MAX_EVENT_BYTES_ON_PAGE = 20_000


@dataclass(frozen=True)
class RawEvent:
    number: int
    # Comments and plain bodies are not counted. They carry the number of the event before them.
    is_counted: bool
    milliseconds: int
    data: bytes
    # The event has this many more bytes than `data` holds.
    omitted_bytes: int = 0

    def shortened(self) -> "RawEvent":
        omitted_bytes = max(len(self.data) - MAX_EVENT_BYTES_ON_PAGE, 0)
        return replace(self, data=self.data[:MAX_EVENT_BYTES_ON_PAGE], omitted_bytes=omitted_bytes)

    @property
    def text(self) -> str:
        text = plain_text(self.data.decode(errors="replace"))
        if not self.omitted_bytes:
            return text
        note = ngettext(
            "%(count)s more byte is in the download", "%(count)s more bytes are in the download", self.omitted_bytes
        ) % {"count": local_number(self.omitted_bytes)}
        return f"{text}… [{note}]"


class EventPage(Struct, frozen=True):
    events: list[RawEvent]
    # These are the numbers at which the neighbouring pages start, if there are any.
    previous_start: int | None
    next_start: int | None
    # The whole reply has this many events.
    total: int


def events(run_id: str, first: int = 0, search: str = "") -> Iterator[RawEvent]:
    """Yield the events from number `first` on that contain `search`, whatever its case."""
    needle = search.encode().lower()
    for milliseconds, last_number, block in raw.blocks_of(run_id, from_event=first, containing=needle):
        if last_number < first or needle not in block.lower():
            continue
        frames = [(b"\n".join(lines), bool(sse.data_of(lines))) for lines in sse.frames(block)]
        number = last_number - sum(is_counted for _, is_counted in frames)
        for data, is_counted in frames:
            if is_counted:
                number += 1
            if number >= first and needle in data.lower():
                yield RawEvent(number, is_counted, milliseconds, data)


def page_of_events(run: Run, start: int, search: str) -> EventPage:
    # The first page also holds any comments that came before event 1.
    first = start if start > 1 else 0
    matches = map(RawEvent.shortened, events(run.pk, first, search))
    page = list(islice(matches, EVENTS_A_PAGE))
    next_start = None
    for event in matches:
        if event.is_counted:
            next_start = event.number
            break
        if len(page) < 2 * EVENTS_A_PAGE:
            page.append(event)
    previous_start = None
    if first and not search:
        previous_start = max(first - EVENTS_A_PAGE, 1)
    total = run.checkpoint_set.aggregate(total=Max("events"))["total"] or 0
    return EventPage(page, previous_start, next_start, total)


def json_lines(run_id: str) -> Iterator[bytes]:
    """Yield each event as a line of JSON, with the time at which it arrived."""
    for event in events(run_id):
        yield msgspec.json.encode({"ms": event.milliseconds, "raw": event.data.decode(errors="replace")}) + b"\n"
