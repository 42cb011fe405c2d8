"""Reads a call's body as spans. A blob is read once for its session, so a call costs only as much as its new text."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, repeat
from typing import Any

from playground.catalog.types import STORED_ID, Format
from playground.runs.archive.blob_kinds import BlobReader
from playground.traffic import segments
from playground.traffic.models import Call
from playground.traffic.segments import Segment
from playground.wire.formats import CODECS
from playground.wire.transcript import Json

from .outlines import Span, short_digest, spans_of

# These fields can change the prompt, besides the tools, the system prompt and the messages.
SETTING_FIELDS = ("reasoning_effort", "reasoning", "output_config", "thinking", "chat_template_kwargs", STORED_ID)
MOST_SESSIONS_REMEMBERED = 16
MOST_BLOBS_REMEMBERED = 20_000

# The number of each field's value, or of each message in the history.
Sources = dict[str, list[int]]
# What was read from a blob, by the field that holds it and its number. It has none of the prompt's text.
Remembered = dict[tuple[str, int], Any]
_remembered_by_session: OrderedDict[str, Remembered] = OrderedDict()


class Body:
    """One request's body, as numbered values."""

    def __init__(
        self, format: Format, sources: Sources, load: Callable[[list[int]], dict[int, Any]], has_text: bool
    ) -> None:
        self.format = format
        self.has_text = has_text
        self.history_key = CODECS[format].history_key
        self.system_key = segments.SYSTEM_FIELDS.get(format, "")
        self.sources = sources
        self.load = load
        self.message_sources = self._sources_of(self.history_key)
        self.remembered: Remembered = {}

    @classmethod
    def in_archive(cls, call: Call, reader: BlobReader) -> "Body":
        """The call's run must be loaded. The reader is for the archive of its session."""
        sources = {key: reader.numbers_in(ref) for key, ref in call.run.body_refs.items()}
        body = cls(call.run.envelope.format, sources, reader.values, has_text=True)
        body.remembered = _remembered_for(call.session_id)
        return body

    @classmethod
    def in_memory(cls, format: Format, fields: Json) -> "Body":
        """Return the body of a call whose text is not stored."""
        history = segments.history_of(format, fields)
        values = dict(enumerate([*history, *fields.values()]))
        sources = {key: [number] for number, key in enumerate(fields, len(history))}
        sources[CODECS[format].history_key] = list(range(len(history)))
        return cls(format, sources, lambda numbers: values, has_text=False)

    def read(self) -> None:
        """Load what has not been read for an earlier call. Call this before using the properties below."""
        keys = (self.history_key, self.system_key, "tools", *SETTING_FIELDS)
        missing = [place for key in keys for place in self._places_of(key) if place not in self.remembered]
        values = self.load([source for _, source in missing])
        for key, source in missing:
            self.remembered[key, source] = self._read_value(key, source, values.get(source))

    @property
    def settings(self) -> Json:
        return {key: self.remembered[key, source] for key in SETTING_FIELDS for source in self._sources_of(key)}

    @property
    def tools(self) -> list[Span]:
        return self._spans_in("tools")

    @property
    def system(self) -> list[Span]:
        return self._spans_in(self.system_key)

    @cached_property
    def messages(self) -> list[Span]:
        return self._spans_in(self.history_key)

    @property
    def billing_header(self) -> int:
        sources = self._sources_of(self.system_key)
        return sum(self.remembered["billing_header", source] for source in sources)

    def _sources_of(self, key: str) -> list[int]:
        return self.sources.get(key, [])

    def _spans_in(self, key: str) -> list[Span]:
        return list(chain.from_iterable(map(self.remembered.__getitem__, self._places_of(key))))

    def _places_of(self, key: str) -> Iterable[tuple[str, int]]:
        return zip(repeat(key), self._sources_of(key))

    def _read_value(self, key: str, source: int, value: Any) -> Any:
        if key in SETTING_FIELDS:
            return value
        if key == self.system_key:
            self.remembered["billing_header", source] = short_digest(segments.billing_header({key: value}))
        return spans_of(segments_in(self.format, key, value), source, keeps_names=self.has_text)


def segments_in(format: Format, key: str, value: Any) -> list[Segment]:
    """Return the segments in the value of a body's field, or in one of its messages."""
    if key == "tools":
        return segments.tool_segments({key: value})
    if key != CODECS[format].history_key:
        return segments.system_segments(format, {key: value})
    items = value if isinstance(value, list) else [value]
    return [segment for item in items for segment in segments.item_segments(item)]


def load_blobs(archive_id: int, numbers: Iterable[int]) -> dict[int, Any]:
    return BlobReader(archive_id).values(numbers)


def _remembered_for(session_id: str) -> Remembered:
    remembered = _remembered_by_session.pop(session_id, {})
    if len(remembered) > MOST_BLOBS_REMEMBERED:
        remembered = {}
    _remembered_by_session[session_id] = remembered
    if len(_remembered_by_session) > MOST_SESSIONS_REMEMBERED:
        _remembered_by_session.popitem(last=False)
    return remembered
