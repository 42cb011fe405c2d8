"""The one place that decides what a reader may see. A snapshot holds only what has come through a `Redactor`.

No recorded request is ever copied: a reader's requests are built again from redacted settings and messages.
"""

from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playground.catalog.data import PARAMETERS, PROVIDERS, custom_provider
from playground.catalog.target import Target, resolve
from playground.catalog.types import Provider
from playground.costs.pricing import Cost
from playground.providers.registry import connections
from playground.runs.models import Archive, Run
from playground.runs.pieces import settings_of
from playground.wire.endings import Ending
from playground.wire.reply import Reply
from playground.wire.request import Request, build
from playground.wire.settings import Settings
from playground.wire.transcript import Image, Message, Part, Reasoning, Text, ToolCall, ToolResult

from .hidden import Hidden
from .models import Included

PRIVATE = {parameter.path for parameter in PARAMETERS if parameter.private or parameter.role == "user"}
CUSTOM = "custom"
STAND_IN_ADDRESS = "https://your-server.example/v1"
QUOTE_WITHHELD = "The provider’s own words are left out, because they may quote what was switched off."


class Setup(Struct, omit_defaults=True, dict=True):
    """How a request was made, as a reader may know it."""

    settings: Settings
    provider_name: str
    # The request went to another address than the one shown.
    moved: bool = False
    keyed: bool = False

    @cached_property
    def target(self) -> Target:
        provider = _public_provider(self.settings)
        provider = replace(provider, needs_key=self.keyed) if provider.is_custom else provider
        return resolve(provider, self.settings.format, self.settings.model)

    def request(self, history: list[Message]) -> Request:
        """Raises `Unsendable`."""
        return build(self.target, self.settings, history)


class Redactor:
    """Learns an archive's private texts, on every branch, before it gives anything out."""

    def __init__(self, archive: Archive, included: Included) -> None:
        self.included, self.hidden = included, Hidden()
        # The uploaded images that it has let through.
        self.digests: set[str] = set()
        self.connections = connections()
        self.withheld = False
        for connection in self.connections.values():
            self.hidden.add(connection.key)
        examples: dict[bytes, Run] = {}
        for run in Run.objects.filter(archive=archive).select_related("entry").defer("body_shelf", "head").iterator():
            self.hidden.add_id(run.reply.id if run.reply else "")
            examples.setdefault(_setup_key(run), run)
        recorded = settings_of(examples.values())
        learned = {key: self._learn_run(run, recorded[run.pk]) for key, run in examples.items()}
        self.setups = {key: self._finished(setup) for key, setup in learned.items()}

    def setup(self, run: Run) -> Setup:
        """Runs that were made alike get the same object."""
        key = _setup_key(run)
        if key not in self.setups:
            self.setups[key] = self._finished(self._learn_run(run, settings_of([run])[run.pk]))
        return self.setups[key]

    def unsent(self, settings: Settings) -> Setup:
        """For settings that no run has used."""
        known = self.connections.get(settings.provider)
        if known and known.provider.origin != _public_provider(settings).origin:
            self.hidden.add_address(known.provider.origin)
        return self._finished(Setup(self._learn(settings), known.provider.name if known else "Custom endpoint"))

    def message(self, message: Message) -> Message | None:
        """None for a message that is switched off."""
        if message.role in ("system", "developer") and not self.included.prompt:
            self.withheld = True
            return None
        parts = self._parts(message.parts)
        return Message(message.role, parts or ([Text("[image left out]")] if message.images else []))

    def reply(self, reply: Reply) -> Reply:
        ending = self._ending(reply.ending)
        model, filters = self.hidden.remove_from_error(reply.model), self.hidden.remove(reply.filters)
        return Reply(self._parts(reply.parts), ending, reply.timing, reply.usage, "", model, filters)

    def cost(self, cost: Cost) -> Cost:
        """The price, without anything about budgets."""
        return Cost(self.hidden.remove(cost.rates), cost.usage, cost.searches, cost.free)

    def title(self, title: str) -> str:
        """A title that was cut short may end in the first part of a hidden text."""
        start, _, last = title.removesuffix("…").rpartition(" ")
        cut = title.endswith("…") and self.hidden.begins_in(last)
        return self.hidden.remove(f"{start} …".lstrip() if cut else title)

    def _learn_run(self, run: Run, settings: Settings) -> Setup:
        provider, url = _public_provider(settings), run.envelope.url
        base = url.removesuffix(provider.paths[settings.format])
        if moved := base != provider.origin:
            self.hidden.add_address(base)
        return Setup(self._learn(settings), run.entry.provider_name, moved, run.envelope.key_header is not None)

    def _learn(self, settings: Settings) -> Settings:
        for path in PRIVATE & settings.values.keys():
            self.hidden.add(str(settings.values[path]))
        if not self.included.prompt:
            self.withheld |= bool(settings.system)
            settings = replace(settings, system="", system_opaque={})
        return replace(
            settings,
            provider=_public_provider(settings).id,
            values={path: value for path, value in settings.values.items() if path not in PRIVATE},
            extra=self.hidden.take_from(settings.extra),
            remembered={},
            mocks={},
        )

    def _finished(self, setup: Setup) -> Setup:
        name = self.hidden.remove_from_error(setup.provider_name)
        return Setup(self.hidden.remove(setup.settings), name, setup.moved, setup.keyed)

    def _parts(self, parts: list[Part]) -> list[Part]:
        shown = {Reasoning: self.included.reasoning, Image: self.included.images}
        kept = [self._part(part) for part in parts if shown.get(type(part), True)]
        self.withheld |= len(kept) < len(parts)
        return kept

    def _part(self, part: Part) -> Part:
        match part:
            case Image() if part.digest:
                self.digests.add(part.digest)
                return part
            case Reasoning():
                part = replace(part, opaque={name: value for name, value in part.opaque.items() if name != "id"})
            # A call's id must stay one that a provider accepts.
            case ToolCall():
                part = replace(part, id=self.hidden.remove_from_text(part.id, "removed"))
            case ToolResult():
                part = replace(part, call_id=self.hidden.remove_from_text(part.call_id, "removed"))
        return self.hidden.remove(part)

    def _ending(self, ending: Ending) -> Ending:
        if self.withheld and ending.said:
            ending = replace(ending, said=QUOTE_WITHHELD, suggestion="")
        quoted = ("reason", "said", "param", "suggestion", "retry_after")
        return replace(ending, **{name: self.hidden.remove_from_error(getattr(ending, name)) for name in quoted})


def _setup_key(run: Run) -> bytes:
    return msgspec.json.encode([run.settings_shelf, run.envelope, run.entry.provider_name])


def _public_provider(settings: Settings) -> Provider:
    """A built-in provider at its published address, or else a stand-in."""
    known = PROVIDERS.get(settings.provider)
    if known and settings.format in known.paths:
        return replace(known, models=[settings.model])
    return custom_provider(CUSTOM, "Custom endpoint", STAND_IN_ADDRESS, [settings.format], [settings.model])
