"""Carries reference links across blocks: each block is parsed with the one-line definitions that it uses."""

import re

from playground.rendering.parser import is_too_costly, parse

MAX_CHARACTERS = 500_000

_LABEL = re.compile(r"\[([^\[\]]{1,999})\](?!:)")
_DEFINITION = re.compile(r"\s*+(\[([^\[\]\n]{1,999})\]:.{1,2000})\n")


def with_definitions(sources: list[str]) -> list[str]:
    """The same blocks, each led by its definitions, until the links would add too much to the text."""
    definitions = _definitions(sources)
    if not definitions:
        return sources
    room = MAX_CHARACTERS
    linked = []
    for source in sources:
        used = [definitions[key] for key in map(_key, _LABEL.findall(source)) if key in definitions]
        room -= sum(map(len, used))
        linked.append("\n\n".join([*dict.fromkeys(used), source]) if room >= 0 else source)
    return linked


def _definitions(sources: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for source in sources:
        position = 0
        while (match := _DEFINITION.match(source, position)) and not is_too_costly(match[1]) and not parse(match[1]):
            found.setdefault(_key(match[2]), match[1])
            position = match.end()
    return found


def _key(label: str) -> str:
    return " ".join(label.casefold().split())
