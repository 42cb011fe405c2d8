"""Markdown to safe HTML: one top-level element a block. A block past a limit is shown as plain text."""

import re
from html import escape

from playground.rendering.blocks import split
from playground.rendering.elements import Allowance, dress
from playground.rendering.parser import is_too_costly, parse
from playground.rendering.references import with_definitions
from playground.rendering.sanitiser import is_too_deep, sanitise

MAX_COLOURED_CHARACTERS = 200_000
MAX_FORMULA_CHARACTERS = 60_000

_FIRST_TAG = re.compile(r"<(\w+)")


class Renderer:
    """Renders the blocks of one text, in order, within one allowance for colouring and one for formulas."""

    def __init__(self, coloured: int = MAX_COLOURED_CHARACTERS, formulas: int = MAX_FORMULA_CHARACTERS) -> None:
        self._colouring = Allowance(coloured)
        self._formulas = Allowance(formulas)

    def block(self, source: str) -> str:
        if is_too_costly(source):
            return _plain(source)
        html = dress(parse(source), self._colouring, self._formulas)
        return _plain(source) if is_too_deep(html) else sanitise(_one_element(html))


def render(text: str) -> str:
    return "".join(map(Renderer().block, with_definitions(split(text))))


def _plain(source: str) -> str:
    return sanitise(f'<div class="plain">{escape(source.strip())}</div>')


def _one_element(html: str) -> str:
    if first := _FIRST_TAG.match(html):
        end = f"</{first[1]}>"
        if html.find(end) == len(html) - len(end):
            return html
    return f"<div>{html}</div>"
