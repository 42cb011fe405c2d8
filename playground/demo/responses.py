"""Responses, in the shapes that Z.ai sends."""

import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, convert

from .prompt import Json, Prompt, Tool, ToolName, Turn, read_settings
from .reply import BROKEN, Call, Events, Reply, new_id

INCOMPLETE_REASONS = {"length": "max_output_tokens", "sensitive": "content_filter"}
SEARCH_STEPS = ("in_progress", "searching", "completed")
# For each kind of call: the stem of its events and the field that they fill.
CALL_FIELDS = {
    "function_call": ("function_call_arguments", "arguments"),
    "custom_tool_call": ("custom_tool_call_input", "input"),
}


class Text(Struct):
    type: Literal["input_text", "output_text", "reasoning_text"]
    text: str


class Message(Struct, tag="message"):
    role: Literal["user", "system", "assistant", "developer"]
    content: str | Text | list[Text]


class Reasoning(Struct, tag="reasoning"):
    content: Text | list[Text] = []


class FunctionCall(Struct, tag="function_call"):
    name: str
    call_id: str
    arguments: str


class CustomCall(Struct, tag="custom_tool_call"):
    name: str
    call_id: str
    input: str


class Output(Struct, tag="function_call_output"):
    call_id: str
    output: str


class CustomOutput(Output, tag="custom_tool_call_output"):
    pass


class SearchCall(Struct, tag="web_search_call"):
    pass


class Function(Struct, tag="function"):
    name: ToolName
    description: str = ""
    parameters: Json = {}


class Custom(Function, tag="custom"):
    pass


class Namespace(Struct, tag="namespace"):
    name: ToolName
    tools: list[Function] = []


class WebSearch(Struct, tag="web_search"):
    pass


class Body(Struct):
    input: list[Message | Reasoning | FunctionCall | CustomCall | Output | CustomOutput | SearchCall]
    instructions: str = ""
    tools: list[Function | Custom | Namespace | WebSearch] = []


def input_items(body: Json) -> list[Json]:
    given = body.get("input", [])
    items = [{"type": "message", "role": "user", "content": given}] if isinstance(given, str) else given
    return convert(items, list[Json])


def read(body: Json, history: list[Turn]) -> Prompt:
    prompt, typed = read_settings("responses", body), convert(body | {"input": input_items(body)}, Body)
    prompt.turns = [Turn("system", typed.instructions)] if typed.instructions else []
    prompt.turns += [*history, *_turns(typed)]
    for tool in typed.tools:
        if isinstance(tool, Namespace):
            prompt.tools += [Tool(inner.name, inner.description, inner.parameters, tool.name) for inner in tool.tools]
        elif isinstance(tool, Function):
            prompt.tools.append(Tool(tool.name, tool.description, tool.parameters, custom=isinstance(tool, Custom)))
    return prompt


def turns_of(items: list[Json]) -> list[Turn]:
    return list(_turns(convert({"input": items}, Body)))


def _turns(body: Body) -> Iterator[Turn]:
    for item in body.input:
        match item:
            case Message():
                yield Turn(item.role, _text(item.content))
            case Reasoning():
                yield Turn("reasoning", _text(item.content))
            case FunctionCall(_, call_id, text) | CustomCall(_, call_id, text):
                yield Turn("call", text, call_id)
            case Output():
                yield Turn("tool", item.output, item.call_id)


def _text(content: str | Text | list[Text]) -> str:
    if isinstance(content, list):
        return "".join(block.text for block in content)
    return content if isinstance(content, str) else content.text


def whole(prompt: Prompt, reply: Reply) -> Json:
    usage = {
        "input_tokens": reply.input_tokens,
        "input_tokens_details": {"cached_tokens": reply.cached_tokens},
        "output_tokens": reply.output_tokens,
        "output_tokens_details": {"reasoning_tokens": len(reply.reasoning)},
        "total_tokens": reply.input_tokens + reply.output_tokens,
    }
    response = {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "model": prompt.target.model.id,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "previous_response_id": prompt.values.get("previous_response_id", ""),
        "output": [{"id": new_id("item_"), "status": "completed"} | item for item in _output(prompt, reply)],
        "usage": usage,
    }
    if reply.finish == "network_error":
        return response | {"status": "failed", "error": {"code": "network_error", "message": BROKEN}, "usage": None}
    if reply.finish not in ("stop", "tool_calls"):
        reason = INCOMPLETE_REASONS.get(reply.finish, reply.finish)
        return response | {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return response


def _output(prompt: Prompt, reply: Reply) -> Iterator[Json]:
    if reasoning := "".join(reply.reasoning):
        yield {"type": "reasoning", "summary": [], "content": [{"type": "reasoning_text", "text": reasoning}]}
    if reply.sources:
        yield {"type": "web_search_call", "action": {"type": "search", "query": prompt.excerpt[:100]}}
    if text := "".join(reply.text):
        citations = [
            {"type": "url_citation", "url": s.url, "title": s.title, "start_index": at, "end_index": at + len(s.link)}
            for s in reply.sources
            if (at := text.find(s.link)) >= 0
        ]
        part = {"type": "output_text", "text": text, "annotations": citations}
        yield {"type": "message", "role": "assistant", "content": [part]}
    yield from map(_call, reply.calls)


def _call(call: Call) -> Json:
    kind = "custom_tool_call" if call.tool.custom else "function_call"
    item = {"type": kind, "call_id": call.id, "name": call.tool.name, CALL_FIELDS[kind][1]: call.arguments}
    return item | ({"namespace": call.tool.namespace} if call.tool.namespace else {})


def events(response: Json, reply: Reply) -> Events:
    number = 0
    for event in _events(response, reply):
        yield event and event | {"type": f"response.{event['type']}", "sequence_number": number}
        number += event is not None


def _events(response: Json, reply: Reply) -> Events:
    opening = {key: response[key] for key in ("id", "object", "created_at", "model")}
    for kind in ("created", "in_progress"):
        yield {"type": kind, "response": opening | {"output": [], "status": "in_progress"}}
    pieces = {"reasoning": reply.reasoning, "message": reply.text} | {call.id: call.chunks for call in reply.calls}
    for index, item in enumerate(response["output"]):
        blank: Json = {"content": [], "arguments": "", "input": "", "status": "in_progress"}
        started = {key: blank.get(key, value) for key, value in item.items()}
        yield {"type": "output_item.added", "output_index": index, "item": started}
        place = {"item_id": item["id"], "output_index": index}
        yield from _item_events(item, place, pieces.get(item.get("call_id", item["type"]), []))
        yield {"type": "output_item.done", "output_index": index, "item": item}
    yield {"type": response["status"], "response": response}


def _item_events(item: Json, place: Json, pieces: list[str]) -> Events:
    if item["type"] == "web_search_call":
        yield from (place | {"type": f"web_search_call.{step}"} for step in SEARCH_STEPS)
    elif item["type"] in CALL_FIELDS:
        stem, name = CALL_FIELDS[item["type"]]
        yield from _deltas(stem, place, pieces)
        yield place | {"type": f"{stem}.done", "name": item["name"], name: item[name]}
    else:
        part, place = item["content"][0], place | {"content_index": 0}
        blank: Json = {"text": "", **({"annotations": []} if "annotations" in part else {})}
        yield place | {"type": "content_part.added", "part": part | blank}
        yield from _deltas(part["type"], place | ({"logprobs": []} if "annotations" in part else {}), pieces)
        for index, citation in enumerate(part.get("annotations", [])):
            yield place | {"type": "output_text.annotation.added", "annotation_index": index, "annotation": citation}
        yield place | {"type": f"{part['type']}.done", "text": part["text"]}
        yield place | {"type": "content_part.done", "part": part}


def _deltas(stem: str, place: Json, pieces: list[str]) -> Events:
    for piece in pieces:
        yield from (None, place | {"type": f"{stem}.delta", "delta": piece})
