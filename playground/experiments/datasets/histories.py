"""Reads and writes a row's messages. They may be in any format's shape, and are kept as every format can take them."""

import re
from typing import Any, Literal

import msgspec
from msgspec import Struct

from playground.catalog.data import DEMO_PROVIDER
from playground.catalog.target import resolve
from playground.catalog.types import Format
from playground.language.phrases import Phrase, UserError
from playground.wire.formats import chat
from playground.wire.importing import history
from playground.wire.importing import wording as findings
from playground.wire.importing.findings import Report
from playground.wire.importing.pasting.detection import has_messages_blocks
from playground.wire.importing.readers.objects import JsonObject
from playground.wire.importing.readers.prompt import READERS
from playground.wire.requests.settings import Settings
from playground.wire.transcript import Image, Json, Message, Part, Reasoning, Text, ToolCall, ToolResult, json_text

from . import wording
from .cells import read_cell

JSON_START = re.compile(r"""\s*+(\[\s*+[{\]"']|\{\s*+["'])""")
# Text that has this is damaged JSON, and no question.
ROLE_FIELD = re.compile(r"""["'“]role["'”]\s{0,9}:""")
RESPONSES_ITEMS = (
    *("message", "reasoning", "function_call", "function_call_output"),
    *("custom_tool_call", "custom_tool_call_output"),
)
# Data sets in the ShareGPT and LangChain styles have these roles.
OTHER_ROLES = {"human": "user", "gpt": "assistant", "ai": "assistant", "model": "assistant", "bot": "assistant"}
ROLES = ("system", "developer", "user", "assistant", "tool")
# After these findings, something that the row holds would not be sent.
LOSSES = {
    each.code
    for each in (
        *(findings.UNSUPPORTED_CONTENT, findings.UNSUPPORTED_ITEM, findings.CALL_NOT_TO_FUNCTION, findings.ONLY_TEXT),
        *(findings.MUST_BE_TEXT, findings.MUST_BE_OBJECT, findings.MUST_BE_LIST),
        *(findings.CALL_WITHOUT_RESULT, findings.RESULT_WITHOUT_CALL),
    )
}
# The readers want a target. Their findings about it are ignored here, because a row is for any.
TARGET = resolve(DEMO_PROVIDER, "chat", DEMO_PROVIDER.models[0])
NO_SETTINGS = Settings.initial(TARGET)


class History(Struct, frozen=True):
    messages: list[Message]
    # These name what the messages held and a row cannot.
    notes: list[Phrase]


class PlainTurn(Struct, forbid_unknown_fields=True):
    role: Literal["system", "user", "assistant"]
    content: str


PLAIN_TURNS = msgspec.json.Decoder(list[PlainTurn])


def read_history(text: str) -> History:
    """Read a cell that holds messages as JSON. Any other text is one user message. Raise `UserError`."""
    if not text.strip():
        return History([], [])
    if not JSON_START.match(text) and not ROLE_FIELD.search(text):
        return History([Message("user", [Text(text)])], [])
    plain_messages = _plain_messages(text)
    if plain_messages:
        return History(plain_messages, [])
    items = read_cell(text)
    if not isinstance(items, list):
        items = [items]
    items = [_with_usual_names(item, number) for number, item in enumerate(items, 1)]

    format = _format_of(items)
    report = Report()
    key = "input" if format == "responses" else "messages"
    messages = READERS[format](JsonObject({key: items}, "", report), TARGET)
    for message in messages:
        _check_can_be_sent(message, report)
    history.check_calls_and_results(messages, NO_SETTINGS, report)

    notes = []
    for finding in report.findings:
        place = finding.where_label.replace("input", "messages", 1)
        if finding.code in LOSSES:
            raise UserError(wording.AT_PLACE(place=place, problem=finding.problem))
        if finding.code == findings.FIELD_NOT_SENT.code:
            notes.append(wording.FIELD_LEFT_OUT(field=place.rpartition(".")[2]))
    kept = for_any_format(messages)
    return History(kept.messages, notes + kept.notes)


def write_history(messages: list[Message]) -> list[Json]:
    """Return the messages in the shape of Chat Completions."""
    items: list[Json] = chat.write_transcript(TARGET, NO_SETTINGS, messages)["messages"]
    return items


def for_any_format(messages: list[Message]) -> History:
    """Return the messages without what only one format or provider can read, as they read back once written."""
    notes: list[Phrase] = []
    kept: list[Message] = []
    for message in messages:
        parts = [plain for part in message.parts if (plain := _plain_part(part, notes))]
        plain_message = Message(message.role, parts)
        if not plain_message.images:
            plain_message.parts = _in_order(plain_message)
        if not plain_message.parts:
            continue
        if message.role == "tool" and kept and kept[-1].role == "tool":
            kept[-1].parts += plain_message.parts
        else:
            kept.append(plain_message)
    return History(kept, list(dict.fromkeys(notes)))


def _plain_messages(text: str) -> list[Message]:
    """Return the messages if each is only a role and a text, as most are. That is far faster than a format's reader."""
    try:
        turns = PLAIN_TURNS.decode(text)
    except msgspec.DecodeError:
        return []
    if not all(turn.content.strip() for turn in turns):
        return []
    return [Message(turn.role, [Text(turn.content)]) for turn in turns]


def _with_usual_names(item: Any, number: int) -> Json:
    if not isinstance(item, dict):
        raise UserError(wording.NOT_A_MESSAGE(number=number))
    if "from" in item and "value" in item:
        item["role"] = item.pop("from")
        item["content"] = item.pop("value")
    if "role" not in item and "type" in item:
        return item
    role = str(item.get("role")).strip().lower()
    item["role"] = OTHER_ROLES.get(role, role)
    if item["role"] not in ROLES:
        raise UserError(wording.UNKNOWN_ROLE(number=number, roles=list(ROLES)))
    return item


def _format_of(items: list[Json]) -> Format:
    if any(item.get("type") in RESPONSES_ITEMS or "role" not in item for item in items):
        return "responses"
    is_chat = any(item["role"] == "tool" or "tool_calls" in item for item in items)
    if not is_chat and has_messages_blocks({"messages": items}):
        return "messages"
    return "chat"


def _check_can_be_sent(message: Message, report: Report) -> None:
    problem = None
    if not (message.has_answer or message.images or message.results):
        problem = findings.EMPTY_MESSAGE()
    elif message.images and message.role != "user":
        problem = findings.IMAGE_NOT_FROM_USER()
    elif not all(image.url.startswith(history.IMAGE_SCHEMES) for image in message.images):
        problem = findings.IMAGE_ADDRESS()
    elif not all(call.name for call in message.calls):
        problem = wording.CALL_WITHOUT_NAME()
    if problem:
        place = str(report.place_of(message)).replace("input", "messages", 1)
        raise UserError(wording.AT_PLACE(place=place, problem=problem))


def _plain_part(part: Part, notes: list[Phrase]) -> Part | None:
    if isinstance(part, Image):
        return part
    if not isinstance(part, Text | Reasoning | ToolCall | ToolResult):
        notes.append(wording.SEARCH_LEFT_OUT())
        return None
    notes += [wording.FIELD_LEFT_OUT(field=key) for key in part.opaque]
    if isinstance(part, ToolResult):
        return ToolResult(part.call_id, part.text)
    if isinstance(part, ToolCall) and part.custom:
        notes.append(wording.CUSTOM_CALL_CHANGED(name=part.name))
        return ToolCall(part.id, part.name, json_text({"input": part.arguments}))
    if isinstance(part, ToolCall):
        return ToolCall(part.id, part.name, part.json_arguments)
    return type(part)(part.text)


def _in_order(message: Message) -> list[Part]:
    """Return the reasoning, the text, the calls and the results. Chat holds one reasoning and one text."""
    parts: list[Part] = []
    if message.reasoning:
        parts.append(Reasoning(message.reasoning))
    texts = [part.text for part in message.parts if isinstance(part, Text) and part.text]
    if texts:
        parts.append(Text("\n\n".join(texts)))
    return [*parts, *message.calls, *message.results]
