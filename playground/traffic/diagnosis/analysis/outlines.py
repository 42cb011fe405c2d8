"""What is kept of a call: the outline of its prompt, which later calls are compared with, and its analysis."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from itertools import accumulate, islice
from typing import Literal

from msgspec import Struct

from playground.costs.pricing import chat_template, tokens
from playground.language.phrases import Phrase
from playground.traffic.segments import REPLY_KINDS, Kind, Segment, digest_of

# These are the public values of `data-cache-break`.
BreakKind = Literal["model", "effort", "tools", "system", "history", "reasoning"]

# Providers cache whole blocks of this many tokens, so a shorter prefix is never cached.
CACHE_BLOCK_TOKENS = 64
# A system prompt is cut into lines, a longer line into sentences, and those into stretches of this many characters.
CHUNK_CHARACTERS = 256
MOST_CHUNKS = 1000
MAX_NAME_LENGTH = 100
NAME_DIGEST_MARK = "#"
# The size of an image or a file cannot be told from its text. Scaling to the reported count corrects much of this.
ATTACHMENT_TOKENS = 1000
LINE = re.compile(r"^.*$", re.MULTILINE)
SENTENCE_END = re.compile(r"[.!?] |。")
NO_SOURCE = -1


class Span(Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    """A segment of a prompt, or a chunk of a system prompt, without its text."""

    kind: Kind
    digest: int
    # This is our estimate.
    tokens: int
    # This is the number of the blob that holds the text.
    source: int = NO_SOURCE
    # A tool's definition and a call have the tool's name. Without text, they have a digest of it.
    name: str = ""
    # A chunk of a system prompt has the number of its line.
    line: int = 0


class Outline(Struct, dict=True):
    """A prompt in the order of GLM's chat template: model, effort, tools, system prompt and messages."""

    spans: list[Span]
    # The spans from this index on come from the list of messages.
    messages_start: int
    # The call ended at this time.
    ended: datetime
    reply_had_reasoning: bool = False
    # This stands for the reply in the prompt of a call that continues it as a stored response.
    stored_reply: Span | None = None
    # The provider holds this prompt's earlier history, so the client cannot have changed that.
    continues_stored: bool = False
    billing_header: int = 0

    @cached_property
    def digests(self) -> list[int]:
        return [span.digest for span in self.spans]

    @cached_property
    def distinct_digests(self) -> set[int]:
        return set(self.digests)

    @cached_property
    def tokens_before(self) -> list[int]:
        """Return the tokens before each span, and last the tokens of the whole prompt."""
        return list(accumulate([span.tokens for span in self.spans], initial=0))

    @cached_property
    def history_start(self) -> int:
        """Return the index of the first span after the system prompt."""
        for index in range(self.messages_start, len(self.spans)):
            if self.spans[index].kind != "system":
                return index
        return len(self.spans)

    @cached_property
    def tools(self) -> list[Span]:
        return [span for span in self.spans[: self.messages_start] if span.kind == "tool" and span.name]

    @cached_property
    def tools_digest(self) -> int:
        return short_digest(*(str(span.digest) for span in self.tools))

    @cached_property
    def system(self) -> list[Span]:
        return [span for span in self.spans[: self.history_start] if span.kind == "system"]

    def has_reply_from(self, start: int) -> bool:
        return any(span.kind in REPLY_KINDS for span in islice(self.spans, start, None))

    def part_at(self, index: int) -> BreakKind:
        if index >= self.history_start:
            return "history"
        kind = self.spans[index].kind
        if kind == "model" or kind == "effort":
            return kind
        if kind == "tool":
            return "tools"
        return "system"


class EarlierCall(Struct, array_like=True, gc=False):
    session_id: str
    position: int
    # These are the seconds from its end to the start of the later call. They are negative if the two overlapped.
    idle: float


class Frequency(Struct, array_like=True, frozen=True, gc=False):
    """Of the application's latest conversations, this many began with a new version of the prefix."""

    changed: int
    conversations: int


class CacheBreak(Struct, omit_defaults=True, gc=False):
    kind: BreakKind
    change: Phrase
    earlier: EarlierCall
    # Without the change, a cache could have served this many tokens.
    reusable_tokens: int
    # Only a break between conversations has this, and only if some of them did not break.
    frequency: Frequency | None = None
    is_in_first_question: bool = False


class Analysis(Struct, omit_defaults=True, gc=False):
    """What one call's prompt was made of, and how it relates to earlier calls. Every count is our estimate."""

    # It is None if the body could not be read.
    prompt_digest: int | None = None
    tools_digest: int = 0
    tool_tokens: int = 0
    system_tokens: int = 0
    result_tokens: int = 0
    history_tokens: int = 0
    reasoning_tokens: int = 0
    called_tools: list[str] = []
    effort_was_set: bool = False
    # The reply was cut off at the output limit.
    cut_off: Literal["", "before_answer", "in_answer"] = ""
    dropped_loop_reasoning: bool = False

    # This earlier call has the longest prefix in common with this one.
    best_earlier: EarlierCall | None = None
    shared_tokens: int = 0
    # The request does not say whether earlier reasoning is cleared. If the provider does so, only this much is shared.
    shared_if_cleared: int | None = None
    billing_header_changed: bool = False
    cache_break: CacheBreak | None = None

    @property
    def input_tokens(self) -> int:
        return self.tool_tokens + self.system_tokens + self.result_tokens + self.history_tokens


def short_digest(*texts: str) -> int:
    return int.from_bytes(digest_of(*texts)[:6])


def span_digest(segment: Segment) -> int:
    return short_digest(segment.kind, segment.name, segment.text)


def spans_of(segments: list[Segment], source: int, keeps_names: bool) -> list[Span]:
    spans = []
    for segment in segments:
        if segment.kind == "system":
            spans += _system_spans(segment.text, source)
            continue
        name = ""
        if segment.kind in ("tool", "call"):
            name = kept_name(segment.name, keeps_names)
        spans.append(Span(segment.kind, span_digest(segment), _tokens_of(segment), source, name))
    return spans


def kept_name(name: str, keeps_names: bool) -> str:
    if keeps_names:
        return name[:MAX_NAME_LENGTH].encode(errors="replace").decode() or "?"
    return f"{NAME_DIGEST_MARK}{short_digest(name):x}"


def likely_tokens(text: str) -> float:
    return tokens.likely(text.encode(errors="replace").decode())


def _tokens_of(segment: Segment) -> int:
    if segment.kind == "attachment":
        return ATTACHMENT_TOKENS
    markers = chat_template.TAG_PAIR
    if segment.kind == "user":
        markers = chat_template.ROLE
    return round(likely_tokens(segment.text)) + markers.likely


def _system_spans(text: str, source: int) -> list[Span]:
    """Cut a system prompt into chunks, so that the digests alone tell where it changed and how much of it did not."""
    tokens_a_character = (likely_tokens(text) + chat_template.ROLE.likely) / (len(text) + 1)
    spans: list[Span] = []
    start = 0
    for line, end in islice(_chunk_ends(text), MOST_CHUNKS):
        if len(spans) == MOST_CHUNKS - 1:
            end = len(text) + 1
        chunk_tokens = round(end * tokens_a_character) - round(start * tokens_a_character)
        digest = short_digest("system", text[start:end].removesuffix("\n"))
        spans.append(Span("system", digest, chunk_tokens, source, line=line))
        start = end
    return spans


def _chunk_ends(text: str) -> Iterator[tuple[int, int]]:
    """Yield each chunk's line and end. A sentence is cut from its end, so a change at its start moves no other cut."""
    for line, found in enumerate(LINE.finditer(text), 1):
        start = found.start()
        for sentence_end in _sentence_ends(found):
            for end in reversed(range(sentence_end, start, -CHUNK_CHARACTERS)):
                yield line, end
            start = sentence_end


def _sentence_ends(line: re.Match[str]) -> Iterator[int]:
    if line.end() - line.start() > CHUNK_CHARACTERS:
        for found in SENTENCE_END.finditer(line.string, line.start(), line.end() - 1):
            yield found.end()
    yield line.end() + 1
