"""Renders a text as it arrives, as patches for static/js/patches.js. They end in the same DOM as render().

("set", i, html) replaces or adds block i, and supersedes every earlier patch for it.
("text", i, text) adds plain text to the end of block i.
("pieces", i, kept, [html, ...]) replaces the last piece of the long open block i with one or more. The first of them
starts with `kept` UTF-16 units of the HTML last sent for that piece, which are not sent again.
"""

import re
from bisect import bisect
from html import unescape

from playground.rendering.blocks import Lines, Splitter, is_blank
from playground.rendering.markdown import Renderer
from playground.rendering.pieces import LONGEST, Pieces
from playground.rendering.references import with_definitions

Patch = tuple[str, int, str] | tuple[str, int, int, list[str]]

_END_TAGS_REVERSED = re.compile(r"(?:>\w+/<)*")


class Growing:
    def __init__(self) -> None:
        self._lines = Lines()
        self._splitter = Splitter()
        self._renderer = Renderer()
        self._sources: list[str] = []
        self._hashes: list[int] = []
        self._open = ""
        self._pieces: Pieces | None = None
        # The HTML that viewers have of the open block or, if that is long, of its last piece.
        self._shown = ""
        self._last_piece_sent = ""

    def feed(self, more_text: str) -> list[Patch]:
        text = self._lines.normalise(more_text)
        patches = self._close(complete := self._splitter.feed(text))
        return patches + self._grow(self._splitter.open_source() if complete else text)

    def finish(self) -> list[Patch]:
        return self._close(self._splitter.finish()) + self._resolve_references()

    def _close(self, sources: list[str]) -> list[Patch]:
        patches = []
        for source in sources:
            if self._pieces:
                self._shown = ""
            html = self._renderer.block(source)
            patches += self._show_block(html)
            self._sources.append(source)
            self._hashes.append(hash(html))
            self._open, self._pieces, self._shown = "", None, ""
        return patches

    def _grow(self, text: str) -> list[Patch]:
        if not text:
            return []
        preview = Renderer(coloured=0, formulas=2 * LONGEST).block
        if self._pieces:
            return self._show_pieces(self._pieces.add(text, preview))
        self._open += text
        if is_blank(self._open):
            self._open = self._open[-LONGEST:]
            return []
        if len(self._open) <= LONGEST:
            return self._show_block(preview(self._open))
        self._pieces, self._shown, self._last_piece_sent = Pieces(self._open), "", ""
        return [("set", len(self._sources), self._pieces.shell()), *self._show_pieces(self._pieces.add("", preview))]

    def _show_block(self, html: str) -> list[Patch]:
        before, self._shown = self._shown, html
        patches = _text_patches(len(self._sources), before, html)
        return [("set", len(self._sources), html)] if patches is None else patches

    def _show_pieces(self, pieces: list[str]) -> list[Patch]:
        before, self._shown = self._shown, pieces[-1]
        first, *others = pieces
        if not others and (patches := _text_patches(len(self._sources), before, first)) is not None:
            return patches
        kept = _common_start(self._last_piece_sent, first)
        self._last_piece_sent = pieces[-1]
        return [("pieces", len(self._sources), len(kept.encode("utf-16-le")) // 2, [first[len(kept) :], *others])]

    def _resolve_references(self) -> list[Patch]:
        linked = with_definitions(self._sources)
        if linked == self._sources:
            return []
        blocks = enumerate(map(Renderer().block, linked))
        return [("set", index, html) for index, html in blocks if hash(html) != self._hashes[index]]


def _text_patches(index: int, before: str, after: str) -> list[Patch] | None:
    """The patches for a change that at most lengthens the last text node; None for any other."""
    if after == before:
        return []
    end_tags = _END_TAGS_REVERSED.match(before[::-1])
    cut = len(before) - (end_tags.end() if end_tags else 0)
    added = after[cut : cut + len(after) - len(before)]
    if not cut or before[cut - 1] == ">" or "<" in added or after != before[:cut] + added + before[cut:]:
        return None
    return [("text", index, unescape(added))]


def _common_start(one: str, other: str) -> str:
    return one[: bisect(range(len(one)), False, key=lambda last: not other.startswith(one[: last + 1]))]
