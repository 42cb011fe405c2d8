"""Finds the first place where two texts differ, in time that is linear in their length."""

import re
from collections.abc import Sequence
from itertools import compress, count
from operator import ne

from msgspec import Struct

# Whole slices compare many times faster than their items do one by one.
BLOCK_ITEMS = 128
MAX_EXCERPT = 80
# An excerpt grows by up to this many characters on each side, to hold whole words, times and ids.
MAX_CONTEXT = 36
WORD_START = re.compile(r"[\w:./+-]*\Z", re.ASCII)
WORD_END = re.compile(r"(?:[:./+-]?\w)*", re.ASCII)


class Difference(Struct, frozen=True):
    line: int
    # One of these is empty if text was only added or removed.
    before: str
    after: str


def equal_length(old: Sequence[object], new: Sequence[object]) -> int:
    """Return how many items are equal at the start. The two sequences must be of one type."""
    start = 0
    shorter_length = min(len(old), len(new))
    while start < shorter_length and old[start : start + BLOCK_ITEMS] == new[start : start + BLOCK_ITEMS]:
        start += BLOCK_ITEMS
    end = start + BLOCK_ITEMS
    differences = compress(count(start), map(ne, old[start:end], new[start:end]))
    return next(differences, shorter_length)


def equal_ends(old: str, new: str) -> tuple[int, int]:
    """Return how many characters are equal at the start, and how many of the others at the end."""
    start = equal_length(old, new)
    return start, equal_length(old[start:][::-1], new[start:][::-1])


def equal_from_next_line(old: str, new: str, position: int) -> int:
    """Return how many characters are equal from the start of the line after this position."""
    return equal_length(old[position:].partition("\n")[2], new[position:].partition("\n")[2])


def first_difference(old: str, new: str) -> Difference:
    old_lines = old.split("\n")
    new_lines = new.split("\n")
    index = equal_length(old_lines, new_lines)
    old_rest = old_lines[index:]
    new_rest = new_lines[index:]
    if _ends_with(old_rest, new_rest):
        return Difference(index + 1, _excerpt("\n".join(old_rest[: len(old_rest) - len(new_rest)]) or "\n"), "")
    if _ends_with(new_rest, old_rest):
        return Difference(index + 1, "", _excerpt("\n".join(new_rest[: len(new_rest) - len(old_rest)]) or "\n"))
    return Difference(index + 1, *_changed_words(old_rest[0], new_rest[0]))


def _ends_with(lines: list[str], end: list[str]) -> bool:
    return len(lines) >= len(end) and lines[len(lines) - len(end) :] == end


def _changed_words(old: str, new: str) -> tuple[str, str]:
    start, end = equal_ends(old, new)
    before = old[start : len(old) - end]
    after = new[start : len(new) - end]
    lead = WORD_START.findall(old[max(0, start - MAX_CONTEXT) : start])[0]
    trail = WORD_END.findall(old[len(old) - end :][:MAX_CONTEXT])[0]
    return _excerpt(lead + before + trail), _excerpt(lead + after + trail)


def _excerpt(text: str) -> str:
    """Return the text's start on one line, with a sign for each space or break that would not be seen."""
    shown = text[:MAX_EXCERPT].replace("\n", "↵").replace("\r", "␍").replace("\t", "⇥").replace("\0", "␀")
    if len(text) > MAX_EXCERPT:
        shown += "…"
    shown = re.sub(r"^ | $|(?<= ) ", "␣", shown)
    return shown.encode(errors="replace").decode()
