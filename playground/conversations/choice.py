"""Which provider, format and model a page is for."""

from dataclasses import dataclass

from playground.catalog.data import FREE
from playground.catalog.target import Target, resolve
from playground.catalog.types import FORMATS
from playground.providers.registry import Connection


@dataclass(frozen=True)
class Choice:
    connection: Connection
    target: Target
    group: str
    # What was asked for and does not exist.
    notes: list[str]

    @property
    def key(self) -> str:
        return f"{self.target.format} {self.target.provider.id} {self.target.model.id}"


def choose(known: dict[str, Connection], provider_id: str, format: str, model: str) -> Choice:
    """The nearest valid choice. A provider that is gone gives way to the free one, never to another that bills."""
    notes = []
    free = known[FREE.id]
    if not provider_id:
        connection = next((connection for connection in known.values() if connection.key), free)
    elif (connection := known.get(provider_id, free)).provider.id != provider_id:
        notes.append(f"There is no provider “{provider_id[:80]}”, so {free.provider.name} is chosen.")
    provider, group = connection.provider, ""
    if provider.default_group:
        model, _, group = model.partition(":")
    if format not in provider.paths:
        asked, format = format, next(iter(provider.paths))
        name = next((label for id, label in FORMATS.items() if id == asked), asked[:80])
        notes += [f"{provider.name} has no {name} format, so {FORMATS[format]} is chosen."] if asked else []
    if model not in provider.models:
        asked, model = model, provider.models[0]
        notes += [f"{provider.name} has no {asked[:80]}, so {model} is chosen."] if asked else []
    return Choice(connection, resolve(provider, format, model), group, notes)
