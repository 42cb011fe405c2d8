"""An HTTP answer as bytes with due times, and playing it out without holding the event loop."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.json import encode

from .prompt import Json
from .reply import Events, Reply

# Bytes, and the seconds after the start at which they are due.
Frame = tuple[float, bytes]
NEVER: Frame = (math.inf, b"")
# Frames that are already due go out together, up to this many.
BATCH = 64


@dataclass
class Answer:
    frames: Iterable[Frame]
    status: int = 200
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "application/json"})


def as_json(body: Json, status: int = 200) -> Answer:
    return Answer([(0, encode(body))], status)


def as_whole(body: Json, reply: Reply) -> Answer:
    data, due = encode(body), reply.output_tokens / reply.rate if reply.rate else 0
    return Answer([NEVER if reply.fault == "stall" else (due, data[: len(data) // 2] if reply.fault else data)])


def as_stream(events: Events, reply: Reply, last: bytes = b"") -> Answer:
    return Answer(_frames(events, reply, last), headers={"content-type": "text/event-stream"})


def _frames(events: Events, reply: Reply, last: bytes) -> Iterator[Frame]:
    beats, due = 0, 0.0
    for event in events:
        if event is None:
            beats, due = beats + 1, beats / reply.rate if reply.rate else 0
            continue
        name = f"event: {event['type']}\n".encode() if "type" in event else b""
        yield due, b"%bdata: %b\n\n" % (name, encode(event))
        if reply.fault and beats == reply.output_tokens:
            yield NEVER if reply.fault == "stall" else (due, b"")
            return
    yield due, last


class Playback:
    """Raises TimeoutError after a silence longer than `patience`. Any task may close it."""

    def __init__(self, frames: Iterable[Frame], patience: float | None = None) -> None:
        self._frames, self._patience = frames, patience or math.inf
        self._closed = False
        self._wake = asyncio.Event()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        clock = asyncio.get_running_loop().time
        start, batch = clock(), list[bytes]()
        for due, data in self._frames:
            if len(batch) == BATCH or start + due > clock():
                if ready := b"".join(batch):
                    yield ready
                batch.clear()
                await self._pause(start + due - clock())
            if self._closed:
                return
            batch.append(data)
        if ready := b"".join(batch):
            yield ready

    async def _pause(self, seconds: float) -> None:
        if self._closed:
            return
        timer = asyncio.get_running_loop().call_later(min(seconds, self._patience), self._wake.set)
        try:
            await self._wake.wait()
        finally:
            timer.cancel()
        self._wake.clear()
        if seconds > self._patience and not self._closed:
            raise TimeoutError
