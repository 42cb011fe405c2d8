"""Messages, in the shapes that Z.ai sends: no usage until the end, and input that excludes cache reads."""

import hashlib
from collections.abc import Iterator
from typing import Literal

from msgspec import DecodeError, Struct, convert, json

from .prompt import Json, Prompt, Refusal, Tool, ToolName, Turn, read_settings
from .reply import BROKEN, Call, Events, Reply, new_id

STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use", "sensitive": "refusal"}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    503: "overloaded_error",
}
# For each kind of block: how it starts, its delta's type and that delta's field.
STREAMED: dict[str, tuple[Json, str, str]] = {
    "thinking": ({"thinking": "", "signature": ""}, "thinking_delta", "thinking"),
    "text": ({"text": ""}, "text_delta", "text"),
    "tool_use": ({"input": {}}, "input_json_delta", "partial_json"),
}


class Text(Struct, tag="text"):
    text: str


class Thinking(Struct, tag="thinking"):
    thinking: str
    signature: str


class Redacted(Struct, tag="redacted_thinking"):
    data: str


class ToolUse(Struct, tag="tool_use"):
    id: str
    name: str
    input: Json


class ToolResult(Struct, tag="tool_result"):
    tool_use_id: str
    content: str | list[Text] = ""


class Message(Struct):
    role: Literal["user", "assistant"]
    content: str | list[Text | Thinking | Redacted | ToolUse | ToolResult]


class Function(Struct):
    name: ToolName
    input_schema: Json
    description: str = ""


class Body(Struct):
    messages: list[Message]
    system: str | list[Text] = ""
    tools: list[Function] = []


def read(body: Json) -> Prompt:
    prompt, typed = read_settings("messages", body), convert(body, Body)
    prompt.turns = [Turn("system", _text(typed.system))] if typed.system else []
    prompt.turns += [turn for message in typed.messages for turn in _turns(message)]
    prompt.tools = [Tool(tool.name, tool.description, tool.input_schema) for tool in typed.tools]
    return prompt


def _text(content: str | list[Text]) -> str:
    return content if isinstance(content, str) else "".join(block.text for block in content)


def _turns(message: Message) -> Iterator[Turn]:
    blocks = [Text(message.content)] if isinstance(message.content, str) else message.content
    for block in blocks:
        match block:
            case Thinking():
                yield Turn("reasoning", block.thinking)
            case ToolUse():
                yield Turn("call", json.encode(block.input).decode(), block.id)
            case ToolResult():
                yield Turn("tool", _text(block.content), block.tool_use_id)
    if texts := [block for block in blocks if isinstance(block, Text)]:
        yield Turn(message.role, _text(texts))


def error(refusal: Refusal) -> Json:
    kind = ERROR_TYPES.get(refusal.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": refusal.message}}


def whole(prompt: Prompt, reply: Reply) -> Json:
    if reply.finish == "network_error":
        raise Refusal(BROKEN, 500)
    return _head(prompt) | {"content": [block for block, _ in _blocks(reply)], "usage": _usage(reply)} | _stop(reply)


def events(prompt: Prompt, reply: Reply) -> Events:
    empty: Json = {"content": [], "stop_reason": None, "stop_sequence": None}
    usage = {"input_tokens": 0, "output_tokens": 0}
    yield {"type": "message_start", "message": _head(prompt) | empty | {"usage": usage}}
    yield {"type": "ping"}
    for index, (block, pieces) in enumerate(_blocks(reply)):
        start, kind, name = STREAMED[block["type"]]
        delta: Json = {"type": "content_block_delta", "index": index}
        yield {"type": "content_block_start", "index": index, "content_block": block | start}
        for piece in pieces:
            yield from (None, delta | {"delta": {"type": kind, name: piece}})
        if "signature" in block:
            yield delta | {"delta": {"type": "signature_delta", "signature": block["signature"]}}
        yield {"type": "content_block_stop", "index": index}
    if reply.finish == "network_error":
        yield error(Refusal(BROKEN, 500))
    else:
        yield {"type": "message_delta", "delta": _stop(reply), "usage": _usage(reply)}
        yield {"type": "message_stop"}


def _head(prompt: Prompt) -> Json:
    return {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": prompt.target.model.id}


def _blocks(reply: Reply) -> Iterator[tuple[Json, list[str]]]:
    if thinking := "".join(reply.reasoning):
        signature = hashlib.sha256(thinking.encode()).hexdigest()[:24]
        yield {"type": "thinking", "thinking": thinking, "signature": signature}, reply.reasoning
    if reply.text:
        yield {"type": "text", "text": "".join(reply.text)}, reply.text
    for call in reply.calls:
        yield {"type": "tool_use", "id": call.id, "name": call.tool.name, "input": _input(call)}, call.chunks


def _input(call: Call) -> object:
    try:
        return json.decode(call.arguments)
    except DecodeError:  # The output limit cut the arguments short.
        return {}


def _stop(reply: Reply) -> Json:
    reason = "stop_sequence" if reply.stop_string else STOP_REASONS.get(reply.finish, reply.finish)
    return {"stop_reason": reason, "stop_sequence": reply.stop_string}


def _usage(reply: Reply) -> Json:
    return {
        "input_tokens": reply.input_tokens - reply.cached_tokens,
        "output_tokens": reply.output_tokens,
        "cache_read_input_tokens": reply.cached_tokens,
        "server_tool_use": {"web_search_requests": 0},
    }
