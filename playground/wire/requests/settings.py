"""Settings are everything that a request is made from, besides the transcript."""

import json
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from playground.catalog.data import SINGLE_USE, path_of
from playground.catalog.target import Target
from playground.catalog.types import JSON_MODE, Format, ParameterRole, ToolKind, Value, Values
from playground.language.translation import gettext, gettext_noop
from playground.wire.transcript import Json, Message

MAX_SHORT_TEXT = 40
# These settings are too long to quote, so a change to one only names it.
LONG_FIELD_LABELS = {
    "system": gettext_noop("system prompt changed"),
    "tools": gettext_noop("tools changed"),
    "extra": gettext_noop("extra JSON changed"),
    "template": gettext_noop("template messages changed"),
    "variables": gettext_noop("variables changed"),
}


class Tool(Struct, omit_defaults=True):
    """This is a tool in no format's terms. `extra` holds the keys that pass through, such as `strict`."""

    name: str
    kind: ToolKind = "function"
    description: str | None = None
    parameters: Json | None = None
    tools: list["Tool"] = []
    extra: Json = {}

    def __post_init__(self) -> None:
        # msgspec omits a default only if it is the very same object, and equal tools must encode alike.
        if self.kind == "function":
            self.kind = "function"


class Settings(Struct, omit_defaults=True):
    provider: str
    format: Format
    model: str
    group: str = ""
    system: str = ""
    # This keeps the cache marker on the system prompt of an imported Messages request.
    system_opaque: Json = {}
    values: Values = {}
    tools: list[Tool] = []
    extra: Json = {}

    # The fields from here on are never sent.
    remembered: dict[str, str] = {}
    mocks: dict[str, str] = {}
    answer_schema: Json | None = None
    local_history: bool = False

    # Only a conversation has these. `conversations/prompting` applies them before a request is built.
    template: list[Message] = []
    fills_variables: bool = False
    variables: dict[str, str] = {}
    # This is the key of the prompt's version that was last loaded or saved.
    based_on: str = ""

    @classmethod
    def initial(cls, target: Target) -> "Settings":
        return cls(target.provider.id, target.format, target.model.id, values=target.initial_values)

    def reusable(self) -> "Settings":
        """Return these settings without the values that are meant for one request."""
        return replace(self, values={path: value for path, value in self.values.items() if path not in SINGLE_USE})

    def without_templating(self) -> "Settings":
        """Return these settings without the fields that only a conversation has."""
        return replace(self, template=[], fills_variables=False, variables={}, based_on="")

    @property
    def question(self) -> Message | None:
        """Return the template's last message if it is the user's. It joins the conversation when it is sent."""
        if self.template and self.template[-1].role == "user":
            return self.template[-1]
        return None

    @property
    def examples(self) -> list[Message]:
        """Return the rest of the template, which goes before the history in every request."""
        if self.question:
            return self.template[:-1]
        return self.template

    def value_of(self, role: ParameterRole) -> Value | None:
        """Return the value of the field with this role, or None if it is unset or the format has no such field."""
        path = path_of(role, self.format)
        if path is None:
            return None
        return self.values.get(path)

    @property
    def streams(self) -> bool:
        return self.value_of("stream") is True

    @property
    def stores_response(self) -> bool:
        return bool(self.value_of("store"))

    @property
    def may_search(self) -> bool:
        return self.value_of("web_search") is not None

    @property
    def uses_retrieval(self) -> bool:
        return self.value_of("retrieval") is not None

    @property
    def asks_for_json(self) -> bool:
        return self.value_of("json") == JSON_MODE

    @property
    def sends_reasoning(self) -> bool:
        """Return whether reasoning from before the last user message is sent back. Later reasoning always is.

        A format that has a field for this sends it only when the field is false. The other formats always send it.
        """
        path = path_of("clear_thinking", self.format)
        if path is None:
            return True
        # A custom endpoint gets the field through Extra JSON. A self-hosted server passes it to the chat template.
        parent, _, name = path.partition(".")
        for container in (self.extra.get("chat_template_kwargs"), self.extra.get(parent)):
            if isinstance(container, dict) and name in container:
                return container[name] is False
        return self.values.get(path) is False

    @property
    def wire_model(self) -> str:
        """Return the value of the request's `model` field."""
        if self.group:
            return f"{self.model}:{self.group}"
        return self.model

    @property
    def functions(self) -> list[Tool]:
        """Return every tool that can be called, including those inside namespaces."""
        functions = []
        for tool in self.tools:
            if tool.kind == "namespace":
                functions += tool.tools
            else:
                functions.append(tool)
        return functions


class SettingChange(Struct, frozen=True):
    """A change is one setting that differs between two requests. A value of None means that the field is unset."""

    field: str
    before: Any
    after: Any

    def __str__(self) -> str:
        if self.field in LONG_FIELD_LABELS:
            return gettext(LONG_FIELD_LABELS[self.field])
        return f"{self.field} {short_text(self.before)} → {short_text(self.after)}"


def differences(before: Settings, after: Settings) -> list[SettingChange]:
    """Return what changed among the settings that are sent."""
    old = _short_fields(before)
    new = _short_fields(after)
    changes = [SettingChange(field, old.get(field), new.get(field)) for field in new | old]
    changes += [SettingChange(field, getattr(before, field), getattr(after, field)) for field in LONG_FIELD_LABELS]
    return [change for change in changes if change.before != change.after]


def short_text(value: Value | None) -> str:
    """Return a value as a label of a few words."""
    if value is None:
        return gettext("unset")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if len(text) > MAX_SHORT_TEXT:
        return text[: MAX_SHORT_TEXT - 1] + "…"
    return text


def _short_fields(settings: Settings) -> Values:
    return {"provider": settings.provider, "format": settings.format, "model": settings.wire_model, **settings.values}
