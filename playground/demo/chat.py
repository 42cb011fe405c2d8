"""Chat Completions, in the shapes that Z.ai sends."""

import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, convert

from .prompt import Json, Prompt, Refusal, Tool, ToolName, Turn, read_settings
from .reply import Call, Events, Reply, new_id

ERROR_CODES = {400: "1210", 402: "1113", 429: "1302", 503: "1305"}


class Text(Struct, tag="text"):
    text: str


class Image(Struct, tag="image_url"):
    image_url: Json


class Invocation(Struct):
    name: str
    arguments: str


class ToolCall(Struct):
    id: str
    type: Literal["function"]
    function: Invocation


class Message(Struct):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | list[Text | Image] | None = None
    reasoning_content: str = ""
    tool_calls: list[ToolCall] = []
    tool_call_id: str = ""


class Function(Struct):
    name: ToolName
    description: str
    parameters: Json


class FunctionTool(Struct, tag="function"):
    function: Function


class WebSearch(Struct, tag="web_search"):
    web_search: Json


class Retrieval(Struct, tag="retrieval"):
    retrieval: Json


class Body(Struct):
    messages: list[Message]
    tools: list[FunctionTool | WebSearch | Retrieval] = []


def read(body: Json) -> Prompt:
    prompt, typed = read_settings("chat", body), convert(body, Body)
    keeps_reasoning = prompt.values.get("thinking.clear_thinking") is False
    prompt.turns = [turn for message in typed.messages for turn in _turns(message, keeps_reasoning)]
    functions = [tool.function for tool in typed.tools if isinstance(tool, FunctionTool)]
    prompt.tools = [Tool(function.name, function.description, function.parameters) for function in functions]
    return prompt


def _turns(message: Message, keeps_reasoning: bool) -> Iterator[Turn]:
    if message.content is None and message.role != "assistant":
        raise Refusal(f"A {message.role} message needs content.", param="messages")
    if message.reasoning_content and keeps_reasoning:
        yield Turn("reasoning", message.reasoning_content)
    blocks = [Text(message.content)] if isinstance(message.content, str) else message.content or []
    texts = [block.text for block in blocks if isinstance(block, Text)]
    yield Turn(message.role, "".join(texts), message.tool_call_id, images=len(blocks) - len(texts))
    yield from (Turn("call", call.function.arguments, call.id) for call in message.tool_calls)


def error(refusal: Refusal) -> Json:
    code = refusal.code or ERROR_CODES.get(refusal.status, str(refusal.status))
    return {"error": {"code": code, "message": refusal.message} | ({"param": refusal.param} if refusal.param else {})}


def whole(prompt: Prompt, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": "".join(reply.text)}
    if reply.reasoning:
        message["reasoning_content"] = "".join(reply.reasoning)
    if reply.calls:
        message["tool_calls"] = [_call(index, call, call.arguments) for index, call in enumerate(reply.calls)]
    head = _head(prompt, "chat.completion")
    choices = [{"index": 0, "finish_reason": reply.finish, "message": message}]
    request_id = prompt.values.get("request_id", head["id"])
    return head | {"request_id": request_id, "choices": choices} | _sources(prompt, reply) | _ending(reply)


def events(prompt: Prompt, reply: Reply) -> Events:
    head, sources = _head(prompt, "chat.completion.chunk"), _sources(prompt, reply)
    for delta in _deltas(prompt, reply):
        chunk = delta and head | {"choices": [{"index": 0, "delta": delta}]}
        if chunk and sources and prompt.values.get("web_search.result_sequence") == "before":
            chunk, sources = chunk | sources, {}
        yield chunk
    last = {"index": 0, "finish_reason": reply.finish, "delta": {"role": "assistant", "content": ""}}
    yield head | {"choices": [last]} | sources | _ending(reply)


def _deltas(prompt: Prompt, reply: Reply) -> Events:
    for name, pieces in (("reasoning_content", reply.reasoning), ("content", reply.text)):
        for piece in pieces:
            yield from (None, {"role": "assistant", name: piece})
    for index, call in enumerate(reply.calls):
        first, *rest = call.chunks if prompt.values.get("tool_stream") or call.always_split else [call.arguments]
        yield from (None, {"tool_calls": [_call(index, call, first)]})
        for piece in rest:
            yield from (None, {"tool_calls": [{"index": index, "type": "function", "function": {"arguments": piece}}]})


def _head(prompt: Prompt, kind: str) -> Json:
    return {"id": new_id(), "created": int(time.time()), "object": kind, "model": prompt.target.model.id}


def _call(index: int, call: Call, arguments: str) -> Json:
    function = {"name": call.tool.name, "arguments": arguments}
    return {"id": call.id, "index": index, "type": "function", "function": function}


def _sources(prompt: Prompt, reply: Reply) -> Json:
    page = {"content": "A page that the Demo provider made up.", "media": "example.com", "publish_date": "2026-01-01"}
    found = [page | {"title": s.title, "link": s.url, "refer": f"ref_{n}"} for n, s in enumerate(reply.sources, 1)]
    return {"web_search": found} if found and prompt.values.get("web_search.search_result") else {}


def _ending(reply: Reply) -> Json:
    usage = {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": len(reply.reasoning)},
    }
    filtered = {"content_filter": [{"role": "assistant", "level": 1}]} if reply.finish == "sensitive" else {}
    return {"usage": usage, **filtered}
