"""Shows a long open block as a row of small pieces, of which only the last still changes.

This is a preview: when the block ends, it is rendered whole and replaces the pieces.
"""

import re
from collections.abc import Callable
from html import escape

from playground.rendering.blocks import FENCE
from playground.rendering.elements import code_block

SHORTEST = 800
LONGEST = 2400

_ITEM_START = re.compile(r"\n(?=(?:[-+*]|\d{1,9}[.)]) )")
_LINE_START = re.compile(r"\n(?=[^ \t\n])")
_ANY_LINE = re.compile(r"\n(?=.)", re.S)
_SENTENCE = re.compile(r"(?:[.!?] |[。！？])(?=\w)")
_WORD = re.compile(r" (?=\w)")
_FENCE_LINE = re.compile(r"^[ >]*+(?:```|~~~).{0,80}\n", re.M)
_TABLE_HEAD = re.compile(r"^.{1,400}\n(?=[^|\n]*\|)[ >|:]*+-[ |:-]{0,400}\n", re.M)


class Pieces:
    def __init__(self, source: str) -> None:
        first_line, newline, rest = source.lstrip("\n").partition("\n")
        fence = FENCE.match(first_line) if newline else None
        self._label = escape("".join(fence[3].split()[:1])) if fence else None
        self._tail = rest if fence else source
        self._context = ""

    def shell(self) -> str:
        """The block without pieces. They go into the element of class "pieces"."""
        if self._label is None:
            return '<div class="pieces"></div>'
        return code_block(self._label, '<span class="pieces"></span>')

    def add(self, text: str, render: Callable[[str], str]) -> list[str]:
        """The last piece again, followed by any new ones."""
        text, start, pieces = self._tail + text, 0, []
        while end := self._end(text, start):
            source = self._context + text[start:end]
            pieces.append(self._piece(source, render))
            self._context = _context_after(source) if self._label is None else ""
            start = end
        self._tail = text[start:]
        return [*pieces, self._piece(self._context + self._tail, render)]

    def _piece(self, source: str, render: Callable[[str], str]) -> str:
        if self._label is None:
            return f"<div>{render(source)}</div>"
        return f"<span>{escape(source, quote=False)}</span>"

    def _end(self, text: str, start: int) -> int | None:
        """Where the piece ends: at a seam that does not show if there is one, else at the best there is."""
        low, high = start + SHORTEST, start + LONGEST
        if len(text) <= low:
            return None
        hidden = (_ITEM_START, _LINE_START) if self._label is None else (_ANY_LINE,)
        overdue = len(text) > high
        for seam in (*hidden, _ANY_LINE, _SENTENCE, _WORD) if overdue else hidden:
            if match := seam.search(text, low, high):
                return match.end()
        return high if overdue else None


def _context_after(source: str) -> str:
    """The lines that the next piece needs in order to go on with a nested fence or a table."""
    fences: list[str] = _FENCE_LINE.findall(source)
    if len(fences) % 2:
        return fences[-1]
    head = _TABLE_HEAD.search(source)
    return head[0] if head and "\n\n" not in source[head.end() :] else ""
