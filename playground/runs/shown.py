"""A reply as the templates show it. Nothing here reads the database, so shares and exports show theirs the same way."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
from django.utils.safestring import SafeString, mark_safe

from playground.catalog.data import PARAMETERS
from playground.costs.pricing import Cost
from playground.rendering.highlight import highlight
from playground.rendering.markdown import render
from playground.storage.fields import plain_text
from playground.wire.reply import Reply
from playground.wire.settings import Settings
from playground.wire.transcript import Part, Source, Sources, Text, ToolCall
from playground.wire.verdicts import Verdict, check_json

JSON_PATHS = {parameter.path for parameter in PARAMETERS if parameter.role == "json"}


@dataclass(frozen=True)
class ShownPart:
    # Unique on the page.
    prefix: str
    index: int
    part: Part
    settings: Settings | None = None
    # Its text will arrive through the feed.
    live: bool = False
    as_json: bool = False

    @property
    def kind(self) -> str:
        return str(self.part.__struct_config__.tag)

    @property
    def text(self) -> str:
        return plain_text(self.part.arguments if isinstance(self.part, ToolCall) else getattr(self.part, "text", ""))

    @property
    def markdown(self) -> SafeString:
        return mark_safe(render(self.part.text if isinstance(self.part, Text) else ""))

    @cached_property
    def json(self) -> SafeString | None:
        """Indented and coloured, with its numbers and escapes as written; None if it is not JSON."""
        try:
            return mark_safe(highlight(msgspec.json.format(self.text, indent=2), "json"))
        except (msgspec.DecodeError, RecursionError):
            return None

    @property
    def verdict(self) -> Verdict | None:
        """A call's arguments, checked against its tool."""
        if not isinstance(call := self.part, ToolCall) or self.live or call.custom:
            return None
        tools = {tool.name: tool for tool in self.settings.functions} if self.settings else {}
        if self.settings and call.name not in tools:
            return Verdict(False, "The request had no tool of this name.")
        return check_json(call.arguments, tools[call.name].parameters if tools else None)

    @property
    def sources(self) -> list[tuple[Source, bool]]:
        """Each with whether its address is safe to link."""
        items = self.part.items if isinstance(self.part, Sources) else []
        return [(source, source.url.lower().startswith(("https://", "http://"))) for source in items]


@dataclass(frozen=True)
class Shown:
    id: str
    # None while it streams.
    reply: Reply | None
    settings: Settings
    cost: Cost
    provider_name: str
    # A value of `Entry.Kind`.
    kind: str

    @property
    def status(self) -> str:
        return self.reply.ending.status if self.reply else "streaming"

    @property
    def json_mode(self) -> bool:
        return any(self.settings.values.get(path) == "json_object" for path in JSON_PATHS)

    @property
    def parts(self) -> list[ShownPart]:
        parts = enumerate(self.reply.parts if self.reply else ())
        return [ShownPart(self.id, index, part, self.settings, as_json=self.json_mode) for index, part in parts]

    @cached_property
    def verdict(self) -> Verdict | None:
        """A JSON-mode answer, checked by us."""
        text = self.reply.message.text if self.reply and self.json_mode else ""
        return check_json(text, self.settings.answer_schema) if text.strip() else None

    @property
    def other_model(self) -> str:
        """The model that the reply names, when it is not the one asked for."""
        named = self.reply.model if self.reply else ""
        return "" if named in (self.settings.model, self.settings.wire_model) else named
