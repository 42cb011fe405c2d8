"""A base is a variant that is tried with each combination of the listed values.

It is a version of a prompt, which is never edited, or else the draft's own. The page's boxes edit the draft's own.
"""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from playground.conversations.prompting.versions import key_of
from playground.conversations.selection import select
from playground.editor.forms import typed_text
from playground.experiments.datasets.cells import read_mocks
from playground.experiments.suites.variants import Variant
from playground.language.phrases import Phrase, UserError
from playground.prompts.references import VersionRef
from playground.providers.registry import Connection
from playground.wire.json_text.pasted import pretty
from playground.wire.requests.fields import read_field, write_field
from playground.wire.requests.settings import Settings

BOXES = ("system", "tools", "mocks")


class Box(Struct, frozen=True):
    text: str
    error: Phrase | None = None


class Bases:
    """`boxes` has one for each of `BOXES` that the draft's own bases share, so that one box can edit them all."""

    def __init__(self, stored: list[Variant], texts: Mapping[str, str], connections: dict[str, Connection]) -> None:
        self.stored = stored
        self.own = [base for base in stored if not base.prompt_version]
        self.boxes: dict[str, Box] = {}
        self._edits: dict[str, object] = {}
        if not self.own:
            return
        first = self.own[0].settings
        self.target = select(connections, first.provider, first.format, first.model).target
        for name in BOXES:
            if all(getattr(base.settings, name) == getattr(first, name) for base in self.own):
                self.boxes[name] = self._read_box(name, first, texts)

    @cached_property
    def edited(self) -> list[Variant]:
        """Return the bases with what is typed in the boxes."""
        edited = []
        for base in self.stored:
            if not base.prompt_version:
                base = replace(base, settings=replace(base.settings, **self._edits))
            edited.append(base)
        return edited

    @property
    def versions(self) -> dict[str, VersionRef]:
        """Return the versions among the bases, by key."""
        return {key_of(base.prompt_version): base.prompt_version for base in self.stored if base.prompt_version}

    @property
    def own_tool_names(self) -> list[str]:
        own = (base for base in self.edited if not base.prompt_version)
        return list(dict.fromkeys(tool.name for base in own for tool in base.settings.functions))

    @property
    def is_blank(self) -> bool:
        """Return whether there is one base, and it is only a model with parameters, as in a new draft."""
        if len(self.stored) > 1 or not self.own or self.own[0].messages or self.own[0].name:
            return False
        return not any(box.text.strip() for box in self.boxes.values())

    @property
    def error(self) -> Phrase | None:
        return next((box.error for box in self.boxes.values() if box.error), None)

    def _read_box(self, name: str, settings: Settings, texts: Mapping[str, str]) -> Box:
        """A box that was not edited changes nothing, though a browser rewrites its line breaks."""
        if name == "mocks":
            original = pretty(settings.mocks) if settings.mocks else ""
        else:
            original = write_field(self.target, settings, name)
        text = typed_text(texts.get(name, original), original)
        if text == original:
            return Box(text)
        try:
            self._edits[name] = read_mocks(text, None) if name == "mocks" else read_field(self.target, name, text)
        except UserError as error:
            return Box(text, error.phrase)
        return Box(text)
