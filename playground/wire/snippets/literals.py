"""Writes JSON values as source code. Whatever a string holds, it stays data, and nothing in it is invisible."""

import re
from collections.abc import Callable
from json.encoder import encode_basestring
from typing import Any

from msgspec import Struct

from playground.wire.json_text.pasted import pretty

# These are controls, line separators, marks of direction and the BOM. Compilers refuse them or editors hide them.
INVISIBLE = re.compile("[\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]")
MAX_LINE_WIDTH = 88


def string(text: str) -> str:
    """Return a literal that means the same in JSON, Python, JavaScript and Go."""
    return _visible(encode_basestring(text))


def json_source(value: Any) -> str:
    return _visible(pretty(value))


class Notation(Struct, frozen=True):
    """A notation says how one language writes objects, lists and constants."""

    indent: str
    constant: Callable[[Any], str]
    key: Callable[[str], str] = string
    padding: str = ""

    def write(self, value: Any, depth: int = 0) -> str:
        """Write the value on one line if it is short, and otherwise with one item a line."""
        if isinstance(value, dict):
            entries = [f"{self.key(key)}: {self.write(item, depth + 1)}" for key, item in value.items()]
            return self.braced(entries, depth)
        if isinstance(value, list):
            return self._enclosed("[", [self.write(item, depth + 1) for item in value], "]", depth)
        if isinstance(value, str):
            return string(value)
        return self.constant(value)

    def braced(self, entries: list[str], depth: int) -> str:
        return self._enclosed("{", entries, "}", depth, self.padding)

    def lines(self, items: list[str], depth: int = 0) -> str:
        """Return what goes between two brackets, with one item a line."""
        margin = "\n" + self.indent * depth
        return "".join([f"{margin}{self.indent}{item}," for item in items]) + margin

    def _enclosed(self, opening: str, items: list[str], closing: str, depth: int, padding: str = "") -> str:
        if not items:
            return opening + closing
        width = len(self.indent) * depth + sum(map(len, items)) + len(", ") * len(items)
        fits_one_line = width <= MAX_LINE_WIDTH and not any("\n" in item for item in items)
        if fits_one_line:
            return f"{opening}{padding}{', '.join(items)}{padding}{closing}"
        return f"{opening}{self.lines(items, depth)}{closing}"


def _visible(source: str) -> str:
    # This is many times faster than the search, and DEL is the only invisible character left in ASCII.
    if source.isascii() and "\x7f" not in source:
        return source
    return INVISIBLE.sub(lambda found: f"\\u{ord(found[0]):04x}", source)
