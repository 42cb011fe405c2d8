"""One-click starting points. An example is offered where the provider has a model that can run it."""

from pathlib import Path

import msgspec
from django.db import transaction
from msgspec import Struct

from playground.accounts.models import User
from playground.catalog import rules
from playground.catalog.target import Target, resolve
from playground.catalog.types import LOW_EFFORT, Values
from playground.conversations import tree
from playground.conversations.branches import Branch
from playground.language.translation import gettext
from playground.wire.requests.settings import Settings, Tool
from playground.wire.transcript import Message, Text


class Example(Struct, frozen=True, forbid_unknown_fields=True):
    """Its texts are in English here. They are translated when the example is offered."""

    slug: str
    title: str
    summary: str
    message: str = ""
    # This takes the place of `message` where the text must be the same in every language.
    verbatim_message: str = ""
    hint: str = ""
    system: str = ""
    # Each key is a parameter's role or its path.
    values: Values = {}
    tools: list[Tool] = []
    mocks: dict[str, str] = {}
    history: list[Message] = []
    images: bool = False


_FILE = Path(__file__).with_suffix(".toml")
EXAMPLES = msgspec.toml.decode(_FILE.read_bytes(), type=dict[str, list[Example]])["example"]


class OfferedExample(Struct, frozen=True):
    example: Example
    settings: Settings

    @property
    def title(self) -> str:
        return gettext(self.example.title)

    @property
    def summary(self) -> str:
        return gettext(self.example.summary)

    @property
    def hint(self) -> str:
        return gettext(self.example.hint)

    @property
    def message(self) -> str:
        return self.example.verbatim_message or gettext(self.example.message)

    @property
    def history(self) -> list[Message]:
        return [Message(message.role, [Text(gettext(message.text))]) for message in self.example.history]


def examples_for(target: Target) -> list[OfferedExample]:
    """Return each example on the chosen model if that can run it, or else on the provider's first model that can."""
    targets = [target, *_other_models(target)]
    offered = []
    for example in EXAMPLES:
        for candidate in targets:
            settings = _settings_for(example, candidate)
            if settings:
                offered.append(OfferedExample(example, settings))
                break
    return offered


def find_example(target: Target, slug: str) -> OfferedExample | None:
    return next((offered for offered in examples_for(target) if offered.example.slug == slug), None)


def load_example(user: User, offered: OfferedExample) -> Branch:
    """Return a new conversation for the example. It is saved only if the example has a history. Nothing is sent."""
    history = offered.history
    if not history:
        return Branch(user)
    with transaction.atomic():
        conversation = tree.create(user, offered.settings, history)
        tree.extend(conversation, None, history)
    return Branch.shown_in(conversation)


def _other_models(target: Target) -> list[Target]:
    provider = target.provider
    if provider.is_custom:
        return []
    return [resolve(provider, target.format, model) for model in provider.models if model != target.model.id]


def _settings_for(example: Example, target: Target) -> Settings | None:
    """Return None if the target cannot run the example."""
    if example.images and not target.takes_images:
        return None
    settings = Settings.initial(target)
    for name, value in example.values.items():
        parameter = target.with_role(name)
        path = parameter.path if parameter else name
        settings.values[path] = value
    if rules.errors(target, settings.values):
        return None
    asks_for_low_effort = target.value_of("effort", settings.values) == LOW_EFFORT
    if asks_for_low_effort and target.low_effort != LOW_EFFORT:
        return None
    settings.system = gettext(example.system)
    settings.tools = example.tools
    settings.mocks = example.mocks
    return settings
