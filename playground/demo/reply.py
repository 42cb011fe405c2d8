"""A reply is what the script decided to say, in chunks. One chunk is one output token."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Final

from msgspec import Struct

from .prompt import Json, Tool

MAX_CHUNKS = 131_072
CHUNK = re.compile(r"\s?\S{1,4}|\s{1,4}")
FAILURE_MESSAGE = "The Demo provider failed mid-reply, as asked."

# A format's stream yields this before each chunk of output, so that playback can wait until the chunk is due.
NEXT_CHUNK: Final = None
Events = Iterator[Json | None]


def new_id(prefix: str = "") -> str:
    return prefix + secrets.token_hex(12)


def split_chunks(text: str) -> list[str]:
    """Split text into chunks. It stops one past the largest output limit, which is enough to end with "length"."""
    return [match[0] for match in islice(CHUNK.finditer(text), MAX_CHUNKS + 1)]


@dataclass
class Call:
    tool: Tool
    chunks: list[str]
    id: str = field(default_factory=lambda: new_id("call_"))
    # If this is true, Chat streams the arguments in chunks even without tool_stream.
    always_split: bool = False

    @property
    def arguments(self) -> str:
        return "".join(self.chunks)


class Source(Struct, frozen=True):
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
    # This is Chat's finish reason, which the other formats map to their own.
    finish: str = "stop"
    stop_string: str | None = None
    # A fault is "cut" or "stall", and takes the place of the format's ending.
    fault: str | None = None
    # The rate is in chunks a second, and 0 sends them without waiting.
    rate: float = 0
    input_tokens: int = 0
    cached_tokens: int = 0

    @property
    def output_tokens(self) -> int:
        return len(self.reasoning) + len(self.text) + sum(len(call.chunks) for call in self.calls)

    def seconds_for(self, chunk_count: int) -> float:
        if not self.rate:
            return 0
        return chunk_count / self.rate

    def stop_at(self, stop_strings: list[str]) -> None:
        """End the reply before the first stop string in its text, if there is one."""
        text = "".join(self.text)
        matches = [(text.index(stop_string), stop_string) for stop_string in stop_strings if stop_string in text]
        if not matches:
            return
        position, self.stop_string = min(matches)
        self.text = split_chunks(text[:position])
        self.calls = []
        self.finish = "stop"
        self.fault = None

    def limit_to(self, max_tokens: int) -> None:
        if self.output_tokens <= max_tokens:
            return
        tokens_left = max_tokens
        for chunks in (self.reasoning, self.text, *(call.chunks for call in self.calls)):
            del chunks[tokens_left:]
            tokens_left -= len(chunks)
        self.calls = [call for call in self.calls if call.chunks]
        self.finish = "length"
        self.stop_string = None
