"""What the script decided to say, in chunks. One chunk is one output token."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from .prompt import Json, Tool

MAX_CHUNKS = 131_072
CHUNK = re.compile(r"\s?\S{1,4}|\s{1,4}")
BROKEN = "The Demo provider failed mid-reply, as asked."

# A format's stream. Each None is a beat: the wait before a chunk.
Events = Iterator[Json | None]


def new_id(prefix: str = "") -> str:
    return prefix + secrets.token_hex(12)


def chunks(text: str) -> list[str]:
    """Stops one past the largest output limit, which is enough to end with "length"."""
    return [match[0] for match in islice(CHUNK.finditer(text), MAX_CHUNKS + 1)]


@dataclass
class Call:
    tool: Tool
    chunks: list[str]
    id: str = field(default_factory=lambda: new_id("call_"))
    always_split: bool = False

    @property
    def arguments(self) -> str:
        return "".join(self.chunks)


@dataclass(frozen=True)
class Source:
    title: str
    url: str

    @property
    def link(self) -> str:
        return f"[{self.title}]({self.url})"


@dataclass
class Reply:
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    # In Chat's words; the other formats translate it.
    finish: str = "stop"
    stop_string: str | None = None
    # "cut" or "stall" in place of the format's ending.
    fault: str | None = None
    # Chunks a second; 0 is unpaced.
    rate: float = 0
    input_tokens: int = 0
    cached_tokens: int = 0

    @property
    def output_tokens(self) -> int:
        return len(self.reasoning) + len(self.text) + sum(len(call.chunks) for call in self.calls)

    def stop_at(self, stops: list[str]) -> None:
        text = "".join(self.text)
        if hits := [(place, stop) for stop in stops if (place := text.find(stop)) >= 0]:
            place, self.stop_string = min(hits)
            self.text, self.calls, self.finish, self.fault = chunks(text[:place]), [], "stop", None

    def limit_to(self, room: int) -> None:
        if self.output_tokens <= room:
            return
        for part in (self.reasoning, self.text, *(call.chunks for call in self.calls)):
            del part[room:]
            room -= len(part)
        self.calls = [call for call in self.calls if call.chunks]
        self.finish, self.stop_string = "length", None
