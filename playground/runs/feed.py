"""A reply in the making, as a log of changes to its HTML. It is rendered once, and only while someone looks.

["part", i, html] sets part i. ["text", i, text] adds plain text to it. ["markdown", i, patch] patches its prose.
["meter", text] is the running cost. A change that a later one supersedes is dropped, so the log stays the size of
the reply, and a viewer's whole state is its position in the log.
"""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from django.template.loader import render_to_string

from playground.costs import tokens
from playground.costs.figures import money
from playground.costs.models import Entry
from playground.rendering.growing import Growing
from playground.storage.fields import new_id, plain_text
from playground.wire.reply import Draft, Piece
from playground.wire.transcript import Text

from .shown import ShownPart

Change = list[Any]
METER_SECONDS = 0.5


@dataclass
class Progress:
    """How much of one part is in the log, and where."""

    revision: int
    markdown: Growing | None
    chunks: int = 0
    places: dict[Hashable, list[int]] = field(default_factory=dict)


class Feed:
    def __init__(self, entry: Entry, draft: Draft) -> None:
        self.entry, self.draft = entry, draft
        # A cursor from another feed, as after a restart, says nothing about this log.
        self.name = new_id()
        self.log: list[Change | None] = []
        self.parts: list[Progress] = []
        self.listeners: set[Callable[[bool], None]] = set()
        self.complete = self.saved = False
        self.trouble = ""
        self.seen_at = time.monotonic()
        self.tokens = 0.0
        self.metered_at, self.meter_place = 0.0, -1

    def changed(self, urgent: bool = False) -> None:
        """The first token and the end go out at once; listeners may batch the rest."""
        for listener in self.listeners:
            listener(urgent or not self.log)

    def frame(self, cursor: str) -> dict[str, Any]:
        """What a viewer at `cursor` lacks."""
        self.seen_at = time.monotonic()
        self._advance()
        name, _, place = cursor.partition(":")
        resumed = name == self.name and place.isdecimal()
        changes = [change for change in self.log[int(place) if resumed else 0 :] if change]
        flags = {"reset": bool(cursor) and not resumed, "done": self.saved, "trouble": self.trouble}
        frame = {"run": self.entry.pk, "from": cursor, "cursor": f"{self.name}:{len(self.log)}", "changes": changes}
        return frame | {flag: value for flag, value in flags.items() if value}

    def _advance(self) -> None:
        for index, piece in enumerate(list(self.draft.pieces.values())):
            if index == len(self.parts) or self.parts[index].revision != piece.revision:
                self._begin(index, piece)
            self._extend(index, piece)
        if self.parts and not self.complete and time.monotonic() > self.metered_at + METER_SECONDS:
            self._meter()

    def _begin(self, index: int, piece: Piece) -> None:
        for earlier in self.parts[index : index + 1]:
            for key in list(earlier.places):
                self._drop(earlier, key)
        self.parts[index : index + 1] = [Progress(piece.revision, Growing() if isinstance(piece.part, Text) else None)]
        part = ShownPart(self.entry.pk, index, piece.part, live=True)
        self._add(index, None, ["part", index, render_to_string("runs/part.html", {"shown": part}).strip()])

    def _extend(self, index: int, piece: Piece) -> None:
        progress = self.parts[index]
        new = piece.chunks[progress.chunks :]
        progress.chunks += len(new)
        if text := "".join(new):
            self.tokens += tokens.likely(text)
            if progress.markdown:
                self._patch(index, progress.markdown.feed(text))
            elif not isinstance(piece.part, Text):
                self._add(index, None, ["text", index, plain_text(text)])
        if self.complete and progress.markdown:
            self._patch(index, progress.markdown.finish())
            progress.markdown = None

    def _patch(self, index: int, patches: list[Any]) -> None:
        for patch in patches:
            if patch[0] == "set":
                self._drop(self.parts[index], patch[1])
            self._add(index, patch[1], ["markdown", index, patch])

    def _add(self, index: int, key: Hashable, change: Change) -> None:
        self.parts[index].places.setdefault(key, []).append(len(self.log))
        self.log.append(change)

    def _drop(self, progress: Progress, key: Hashable) -> None:
        for place in progress.places.pop(key, ()):
            self.log[place] = None

    def _meter(self) -> None:
        if self.meter_place >= 0:
            self.log[self.meter_place] = None
        output, rates = round(self.tokens), self.entry.rates
        cost = f" · about {money(rates.of(self.entry.estimated_input, output))} so far" if rates else ""
        self.metered_at, self.meter_place = time.monotonic(), len(self.log)
        self.log.append(["meter", f"about {output:,} out{cost}"])
