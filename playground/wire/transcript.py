"""A transcript is a conversation in no format's terms.

A part's `opaque` holds provider data that goes back unchanged and is never read.
"""

from typing import Any, Literal

import msgspec
from msgspec import Struct

Role = Literal["system", "developer", "user", "assistant", "tool"]
Json = dict[str, Any]

# This stands wherever an API key was found in text that is kept.
KEY_REMOVED = "[key removed]"

# An uploaded image is named, not embedded, until the moment of sending.
UPLOAD_SCHEME = "upload:"


class Text(Struct, tag="text", omit_defaults=True):
    text: str
    opaque: Json = {}


class Reasoning(Struct, tag="reasoning", omit_defaults=True):
    text: str
    opaque: Json = {}
    # The server left it in the answer's text, marked by think tags.
    inline: bool = False

    @property
    def redacted(self) -> bool:
        return "data" in self.opaque


class Image(Struct, tag="image", omit_defaults=True):
    url: str

    @property
    def digest(self) -> str | None:
        """Return the digest of an uploaded image, or None for an image that has an address of its own."""
        if self.url.startswith(UPLOAD_SCHEME):
            return self.url.removeprefix(UPLOAD_SCHEME)
        return None


class ToolCall(Struct, tag="tool_call", omit_defaults=True):
    id: str
    name: str
    arguments: str
    # A custom tool takes free text, not JSON.
    custom: bool = False
    opaque: Json = {}

    @property
    def json_arguments(self) -> str:
        """Return the arguments as JSON. Some servers give none for a tool without parameters, but all expect "{}"."""
        if self.arguments.strip():
            return self.arguments
        return "{}"


class ToolResult(Struct, tag="tool_result", omit_defaults=True):
    call_id: str
    text: str
    custom: bool = False
    opaque: Json = {}


class Source(Struct, frozen=True, omit_defaults=True):
    url: str = ""
    title: str = ""
    site: str = ""
    date: str = ""
    excerpt: str = ""
    # The text cites the source by this label, such as "ref_2".
    refer: str = ""


class Sources(Struct, tag="sources", omit_defaults=True):
    items: list[Source]


class Search(Struct, tag="search", omit_defaults=True):
    """A search is one web search by the provider. Its status says how far it has got."""

    status: str
    query: str = ""
    # An imported Chat history may hold a search as a call, which goes back with this id and may have a result.
    call_id: str = ""


Part = Text | Reasoning | Image | ToolCall | ToolResult | Sources | Search


class Message(Struct):
    role: Role
    parts: list[Part]

    @property
    def text(self) -> str:
        return "".join([part.text for part in self.parts if isinstance(part, Text)])

    @property
    def reasoning(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Reasoning))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def call_ids(self) -> list[str]:
        """Return the ids that a result may answer, in order: those of calls and of searches."""
        ids = []
        for part in self.parts:
            if isinstance(part, ToolCall):
                ids.append(part.id)
            elif isinstance(part, Search) and part.call_id:
                ids.append(part.call_id)
        return ids

    @property
    def has_answer(self) -> bool:
        return bool(self.text.strip() or self.call_ids)

    @property
    def results(self) -> list[ToolResult]:
        return [part for part in self.parts if isinstance(part, ToolResult)]

    @property
    def images(self) -> list[Image]:
        return [part for part in self.parts if isinstance(part, Image)]


def json_text(value: Any) -> str:
    """Return a value that a provider may send as text or as JSON, such as a call's arguments, as text."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return msgspec.json.encode(value).decode()


def value_at(value: Any, path: str) -> Any:
    """Return what a dotted path names in JSON of any shape, or None."""
    for key in path.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_of(part: Part) -> str:
    """Return the part's text, or a call's arguments."""
    if isinstance(part, ToolCall):
        return part.arguments
    if isinstance(part, Text | Reasoning | ToolResult):
        return part.text
    return ""


def unanswered_calls(messages: list[Message]) -> list[ToolCall]:
    """Return the calls of the last reply that still lack a result, if nothing but results follows that reply."""
    answered: set[str] = set()
    for message in reversed(messages):
        if message.role != "tool":
            return [call for call in message.calls if call.id not in answered]
        answered.update(result.call_id for result in message.results)
    return []
