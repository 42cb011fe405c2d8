"""The one accumulator: events in, a reply out."""

from collections.abc import Hashable

from msgspec import Struct
from msgspec.structs import replace

from . import halves
from .endings import Ending
from .events import Event, Filtered, Grow, Named, Put, Usage
from .transcript import Message, Part, Reasoning, Search, Sources, Text, ToolCall

MAX_PARTS = 2000


class Timing(Struct, omit_defaults=True):
    """Milliseconds from sending. A reply that was not streamed has no first token."""

    total: int = 0
    first_token: int | None = None
    first_answer: int | None = None


class Reply(Struct, omit_defaults=True):
    parts: list[Part]
    ending: Ending
    timing: Timing
    usage: Usage | None = None
    id: str = ""
    model: str = ""
    filters: list[Filtered] = []

    @property
    def message(self) -> Message:
        return Message("assistant", self.parts)

    @property
    def searches(self) -> int | None:
        """How many searches are known to have been made; None where the reply cannot tell."""
        if self.usage and self.usage.searches is not None:
            return self.usage.searches
        return 1 if any(isinstance(part, Sources) for part in self.parts) else None

    @property
    def tokens_per_second(self) -> float | None:
        writing = self.timing.total - (self.timing.first_token or 0)
        return self.usage.output * 1000 / writing if self.usage and writing > 0 else None

    @property
    def reasoning_ms(self) -> int | None:
        first = self.timing.first_token
        return None if first is None else (self.timing.first_answer or self.timing.total) - first


class Piece:
    """A part that is still being written. Its text is in `chunks`; `revision` counts changes other than appending."""

    __slots__ = ("chunks", "half", "part", "revision")

    def __init__(self, part: Part) -> None:
        self.part = part
        self.chunks: list[str] = []
        self.half = ""
        self.revision = 0

    def grow(self, text: str) -> None:
        if self.half or not text.isascii():
            text, self.half = self.half + text, ""
            if halves.awaits_other_half(text):
                text, self.half = text[:-1], text[-1]
            text = halves.rejoin(text)
        self.chunks.append(text)

    def put(self, part: Part) -> None:
        if text := halves.rejoin(_text_of(part)):
            self._become(text)
        old = self.part
        if isinstance(part, ToolCall) and isinstance(old, ToolCall):
            part = replace(part, id=part.id or old.id, name=part.name or old.name)
            self.revision += part.name != old.name
        if isinstance(part, Text | Reasoning | ToolCall) and isinstance(old, Text | Reasoning | ToolCall):
            part = replace(part, opaque=old.opaque | part.opaque)
        if isinstance(part, Sources) and isinstance(old, Sources):
            part = Sources(list(dict.fromkeys(old.items + part.items)))
        self.revision += type(part) is not type(old) or (isinstance(part, Sources | Search) and part != old)
        self.part = part

    def whole(self) -> Part:
        text = "".join(self.chunks)
        if isinstance(self.part, ToolCall):
            return replace(self.part, arguments=text)
        return replace(self.part, text=text) if isinstance(self.part, Text | Reasoning) else self.part

    def _become(self, text: str) -> None:
        so_far, self.half = "".join(self.chunks), ""
        if not text.startswith(so_far):
            self.chunks, self.revision = [text], self.revision + 1
        elif text != so_far:
            self.chunks.append(text[len(so_far) :])


class Draft:
    """A reply in the making."""

    def __init__(self) -> None:
        self.pieces: dict[Hashable, Piece] = {}
        self.usage: Usage | None = None
        self.ending: Ending | None = None
        self.named = Named("", "")
        self.filters: dict[Filtered, None] = {}
        self.timing = Timing()

    def add(self, event: Event, at: int | None) -> None:
        """`at` is the time of arrival in a stream."""
        if isinstance(event, Grow):
            piece = self.pieces.get(event.key) or self._open(event.key, _empty(event.kind))
            piece.grow(event.text)
            if self.timing.first_answer is None:
                self._time(piece, at)
        elif isinstance(event, Put):
            piece = self.pieces.get(event.key) or self._open(event.key, event.part)
            piece.put(event.part)
            if self.timing.first_answer is None and (piece.chunks or isinstance(event.part, ToolCall)):
                self._time(piece, at)
        elif isinstance(event, Usage):
            # Some gateways send zeros where they have no counts, and no real request is that small.
            self.usage = event if event.input or event.output else self.usage
        elif isinstance(event, Named):
            self.named = Named(event.id or self.named.id, event.model or self.named.model)
        elif isinstance(event, Filtered):
            self.filters[event] = None
        elif not (self.ending and self.ending.status == "failed"):
            self.ending = event

    def finish(self, ending: Ending) -> Reply:
        for number, piece in enumerate(self.pieces.values()):
            if piece.half:
                piece.chunks.append(halves.rejoin(piece.half))
                piece.half = ""
            if isinstance(piece.part, ToolCall) and not piece.part.id:
                piece.part = replace(piece.part, id=f"call_{number}")
        parts = [piece.whole() for piece in self.pieces.values()]
        message = Message("assistant", parts)
        if ending.cause == "length" and message.reasoning and not (message.text.strip() or message.calls):
            ending = replace(ending, cause="length_reasoning")
        return Reply(parts, ending, self.timing, self.usage, self.named.id, self.named.model, list(self.filters))

    def _open(self, key: Hashable, part: Part) -> Piece:
        if len(self.pieces) >= MAX_PARTS:
            raise OverflowError("too many parts")
        self.pieces[key] = Piece(part)
        return self.pieces[key]

    def _time(self, piece: Piece, at: int | None) -> None:
        if self.timing.first_token is None:
            self.timing.first_token = at
        if not isinstance(piece.part, Reasoning):
            self.timing.first_answer = at


def _empty(kind: type[Text | Reasoning | ToolCall]) -> Part:
    return ToolCall("", "", "") if issubclass(kind, ToolCall) else kind("")


def _text_of(part: Part) -> str:
    return part.arguments if isinstance(part, ToolCall) else part.text if isinstance(part, Text | Reasoning) else ""
