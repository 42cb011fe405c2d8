"""What a model reads for a request, as GLM's chat template lays it out: texts, and marker tokens between them.

The bounds leave room for the templates of other models, which have more markers.
"""

import json
from dataclasses import dataclass, field

import msgspec

from playground.catalog.target import Target
from playground.catalog.types import NO_THINKING
from playground.wire.formats.base import schema_of
from playground.wire.json_text.size import has_too_many_values
from playground.wire.requests.history import tool_loop_start
from playground.wire.requests.settings import Settings
from playground.wire.transcript import Json, Message, Reasoning, Text, ToolCall, json_text

from . import tokens
from .tokens import MeasuredText, TokenEstimate

# [gMASK]<sop> at the start, and <|assistant|><think> at the end.
REQUEST = TokenEstimate(4, 32)
# "<|system|>Reasoning Effort: Max", from GLM-5.2 on. The request's bound covers it.
EFFORT_LINE = TokenEstimate(7, 0)
# <|system|>, <|user|>, <|assistant|> or <|observation|>.
ROLE = TokenEstimate(1, 8)
# The paragraphs before and after the list of tools.
TOOL_INSTRUCTIONS = TokenEstimate(96, 256)
# Some servers keep the {"type": "function", "function": …} around each tool.
TOOL = TokenEstimate(0, 36)
# A pair such as <think></think>, <tool_call></tool_call>, <arg_key></arg_key> or <tool_response></tool_response>.
TAG_PAIR = TokenEstimate(2, 16)


@dataclass
class Prompt:
    texts: list[str] = field(default_factory=list)
    markers: TokenEstimate = field(default_factory=TokenEstimate)

    @property
    def text(self) -> str:
        """Return the texts together. The space between two of them stands for a marker, which also ends a word."""
        return " ".join(filter(None, self.texts))

    @property
    def bound(self) -> int:
        """Return the bound of `measure` alone, which takes much less work than the likely tokens."""
        return tokens.bound(self.text) + self.markers.bound

    def measure(self) -> MeasuredText:
        measured = tokens.measure(self.text)
        return MeasuredText(measured.tokens + self.markers, measured.kind)

    def add_settings(self, target: Target, settings: Settings) -> None:
        self.markers += REQUEST
        if target.model.efforts and target.effort_level(settings.values) != NO_THINKING:
            self.markers += EFFORT_LINE
        if settings.system:
            self._add(ROLE, settings.system)
        if settings.tools:
            self.markers += TOOL_INSTRUCTIONS
        for tool in settings.tools:
            definition: Json = {"name": tool.name, "description": tool.description or "", "parameters": schema_of(tool)}
            if tool.tools:
                definition["tools"] = tool.tools
            compact = msgspec.json.encode(definition | tool.extra)
            self._add(TOOL, msgspec.json.format(compact, indent=0).decode())

    def add_messages(self, messages: list[Message], keeps_reasoning: bool) -> None:
        """Add the messages, without their images. The reasoning after the last user message is always kept."""
        first_with_reasoning = 0
        if not keeps_reasoning:
            first_with_reasoning = tool_loop_start(messages)
        for position, message in enumerate(messages):
            if message.role == "assistant":
                self.markers += TAG_PAIR
            # Most messages are one text, and a test set can have a hundred thousand of them.
            if len(message.parts) == 1 and isinstance(message.parts[0], Text):
                self._add(ROLE, message.parts[0].text)
                continue
            self._add(ROLE, message.text)
            if position >= first_with_reasoning:
                self._add_reasoning(message)
            for call in message.calls:
                self._add_call(call)
            for result in message.results:
                self._add(TAG_PAIR, result.text)

    def _add_reasoning(self, message: Message) -> None:
        """Some providers show a summary, take the whole reasoning back encrypted, and bill it as input."""
        for part in message.parts:
            if isinstance(part, Reasoning):
                encrypted_size = sum(len(json_text(value)) for value in part.opaque.values())
                self._add(TokenEstimate(0, encrypted_size), part.text)

    def _add_call(self, call: ToolCall) -> None:
        self._add(TAG_PAIR, call.name)
        for name, value in _arguments_of(call).items():
            self._add(TAG_PAIR, name)
            self._add(TAG_PAIR, value)

    def _add(self, markers: TokenEstimate, text: str) -> None:
        self.markers += markers
        self.texts.append(text)


def dropped_reasoning(messages: list[Message], earlier_count: int) -> int:
    """Return the likely tokens of reasoning that a request of the first messages held, and one of all of them lacks."""
    if tool_loop_start(messages) <= earlier_count:
        return 0
    earlier = messages[:earlier_count]
    last_turn = earlier[tool_loop_start(earlier) :]
    return round(sum(tokens.likely(message.reasoning) for message in last_turn))


def _arguments_of(call: ToolCall) -> dict[str, str]:
    """Return each argument as the template writes it. What is not a JSON object is one argument without a name."""
    as_it_is = {"": call.arguments}
    encoded = call.arguments.encode()
    if has_too_many_values(encoded):
        return as_it_is
    try:
        arguments = msgspec.json.decode(encoded, type=dict)
        return {name: _written(value) for name, value in arguments.items()}
    except (msgspec.DecodeError, ValueError, RecursionError):
        return as_it_is


def _written(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
