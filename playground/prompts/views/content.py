"""A version's content as its page shows it: whole, or as what differs from another version."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct

from playground.prompts.content import Content
from playground.prompts.files.keys import all_keys
from playground.runs.inspector.changes import Changes, between_objects
from playground.runs.templatetags.roles import role_heading
from playground.wire.json_text.pasted import pretty
from playground.wire.requests.settings import LONG_FIELD_LABELS, SettingChange, differences
from playground.wire.transcript import Image, Json, Part, ToolCall, text_of

# A page shows this much of all the texts together.
MOST_CHARACTERS = 400_000
MOST_SECTIONS = 200
SHORT_KEYS = ("provider", "format", "model", "group", "parameters")
JSON_LABELS = {
    "tools": gettext_lazy("Tools"),
    "mocks": gettext_lazy("Mock results"),
    "answer_schema": gettext_lazy("Answer schema"),
    "extra": gettext_lazy("Extra JSON"),
}


class Section(Struct, frozen=True):
    label: str
    text: str


class ContentView(Struct, frozen=True):
    parameters: dict[str, str]
    sections: list[Section]
    is_shortened: bool


class Difference(Struct, frozen=True):
    # These are the provider, the format, the model and the parameters, each with its values as text.
    settings: list[SettingChange]
    # These are the texts, the messages and the tools.
    changes: Changes


def difference_between(before: Content, after: Content) -> Difference:
    settings = [
        SettingChange(change.field, _on_one_line(change.before), _on_one_line(change.after))
        for change in differences(before.settings, after.settings)
        if change.field not in LONG_FIELD_LABELS
    ]
    return Difference(settings, between_objects(_long_keys(before), _long_keys(after)))


def content_view(content: Content) -> ContentView:
    parameters = {path: _on_one_line(value) for path, value in content.settings.values.items()}
    sections = _sections(content)
    shown = []
    room = MOST_CHARACTERS
    for section in sections[:MOST_SECTIONS]:
        if room > 0:
            shown.append(Section(section.label, section.text[:room]))
        room -= len(section.text)
    return ContentView(parameters, shown, is_shortened=shown != sections)


def _sections(content: Content) -> list[Section]:
    sections = []
    if content.settings.system:
        sections.append(Section(_("System prompt"), content.settings.system))
    for message in content.messages:
        text = "\n\n".join(map(_text_of_part, message.parts))
        sections.append(Section(role_heading(message.role), text))
    keys = all_keys(content)
    sections += [Section(str(label), pretty(keys[key])) for key, label in JSON_LABELS.items() if keys[key]]
    return sections


def _text_of_part(part: Part) -> str:
    if isinstance(part, Image):
        return part.url
    if isinstance(part, ToolCall):
        return f"{part.name}({part.arguments})"
    return text_of(part)


def _on_one_line(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return ", ".join(map(pretty, value))
    if isinstance(value, str):
        return value
    return pretty(value)


def _long_keys(content: Content) -> Json:
    keys = all_keys(content.reusable())
    # The order of the mock results means nothing.
    keys["mocks"] = dict(sorted(keys["mocks"].items()))
    return {key: value for key, value in keys.items() if key not in SHORT_KEYS}
