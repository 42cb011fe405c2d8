"""Reads YAML 1.2 into plain values with their lines. No file can make it run code, or use much time or memory."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct
from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.reader import ReaderError

from playground.language.phrases import Phrase, UserError
from playground.storage.encodings import decode

from . import wording
from .values import MAX_QUOTED_KEY, FileError, YamlValue

MAX_MEGABYTES = 16
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_VALUES = 100_000
MAX_DEPTH = 100
MAX_NUMBER_LENGTH = 400
# Any other scalar, such as a date, stays text.
TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
TEXT_TAG = "tag:yaml.org,2002:str"
MERGE_KEY = "<<"
# The parser's own words for these do not name the cause.
COMMON_MISTAKES = [
    (re.compile(r" *\t"), wording.INDENTED_WITH_TAB),
    (re.compile(r"```"), wording.MARKDOWN_FENCE),
    (re.compile(r"[ -]*(?:[\w.]+:)?\xa0"), wording.NO_BREAK_SPACE),
]


def read_yaml(path: Path) -> YamlValue:
    """Raise `FileError`."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileError(str(path), None, wording.UNREADABLE(reason=error.strerror or "")) from None
    return parse_yaml(data, str(path))


def parse_yaml(data: bytes, file: str) -> YamlValue:
    """Errors call the file by the name `file`. Raise `FileError`."""
    if len(data) > MAX_BYTES:
        raise FileError(file, None, wording.TOO_LARGE(megabytes=MAX_MEGABYTES))
    try:
        text, _ = decode(data)
    except UserError:
        raise FileError(file, None, wording.NOT_TEXT()) from None
    try:
        return _Builder(file, text).document()
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise FileError(file, line, wording.CONTROL_CHARACTER(code=f"{error.character:04X}")) from None
    except MarkedYAMLError as error:
        raise _syntax_error(file, text, error) from None
    except (AssertionError, OverflowError, ValueError) as error:
        if isinstance(error, FileError):
            raise
        # The parser fails so on an unknown version of YAML, and on an escape past the last character.
        raise FileError(file, None, wording.NOT_YAML(reason=str(error))) from None


def _syntax_error(file: str, text: str, error: MarkedYAMLError) -> FileError:
    line = error.problem_mark.line + 1
    # The parser often notices a mistake only on the next line.
    for number, written in enumerate(text.split("\n", line)[:line][-2:], max(line - 1, 1)):
        for pattern, problem in COMMON_MISTAKES:
            if pattern.match(written):
                return FileError(file, number, problem())
    if error.context_mark and error.context_mark.line + 1 != line:
        return FileError(file, line, wording.NOT_CLOSED(reason=error.problem, line=str(error.context_mark.line + 1)))
    return FileError(file, line, wording.NOT_YAML(reason=error.problem))


class _Anchored(Struct, frozen=True):
    """A value that aliases may repeat, and what each of them adds to the file."""

    value: YamlValue
    values: int
    characters: int
    depth: int


class _Builder:
    """Builds values from the parser's events, so that a limit stops the reading as soon as it is passed."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.yaml = YAML(typ="safe", pure=True)
        self.events: Iterator[Any] = self.yaml.parse(text)
        self.anchors: dict[str, _Anchored] = {}
        self.values = 0
        self.characters = 0
        # This is the greatest depth inside the value that is being read.
        self.deepest = 0

    def document(self) -> YamlValue:
        root = None
        for event in self.events:
            if not isinstance(event, events.DocumentStartEvent):
                continue
            value = self._value(next(self.events), depth=0)
            if value.plain is None:
                continue
            if root is not None:
                raise self._error(event, wording.SEVERAL_DOCUMENTS())
            root = value
        if root is None:
            raise FileError(self.file, 1, wording.EMPTY())
        return root

    def _value(self, event: Any, depth: int) -> YamlValue:
        if isinstance(event, events.AliasEvent):
            return self._repeat(event, depth)
        if event.tag not in (None, TEXT_TAG):
            raise self._error(event, wording.HAS_TAG())
        values_before = self.values
        characters_before = self.characters
        deepest_before = self.deepest
        self.deepest = 0
        self._count(event, 1, len(getattr(event, "value", "")), depth)
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._sequence(event, depth)
        else:
            value = self._mapping(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = _Anchored(
                value, self.values - values_before, self.characters - characters_before, self.deepest - depth
            )
        self.deepest = max(self.deepest, deepest_before)
        return value

    def _repeat(self, event: Any, depth: int) -> YamlValue:
        anchored = self.anchors.get(event.anchor)
        if anchored is None:
            raise self._error(event, wording.UNKNOWN_ALIAS(name=event.anchor[:MAX_QUOTED_KEY]))
        self._count(event, anchored.values, anchored.characters, depth + anchored.depth)
        return anchored.value

    def _count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, wording.TOO_DEEP(limit=MAX_DEPTH))
        if self.values > MAX_VALUES or self.characters > MAX_BYTES:
            raise self._error(event, wording.TOO_MANY_VALUES(limit=MAX_VALUES, megabytes=MAX_MEGABYTES))

    def _scalar(self, event: Any) -> YamlValue:
        try:
            # JSON writes some characters as two escapes.
            text = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise self._error(event, wording.HALF_A_CHARACTER()) from None
        is_plain = event.tag is None and not event.style
        plain = text
        if is_plain and len(text) <= MAX_NUMBER_LENGTH:
            plain = self._typed(text)
        return YamlValue(self.file, _line_of(event), plain, text)

    def _typed(self, text: str) -> Any:
        """Return what a scalar without quotation marks stands for, if JSON has such a value, or else its text."""
        tag = str(self.yaml.resolver.resolve(ScalarNode, text, (True, False)))
        if tag not in TYPED_TAGS:
            return text
        try:
            value = self.yaml.constructor.construct_document(ScalarNode(tag, text))
        except (ValueError, IndexError):
            return text
        if isinstance(value, float) and not math.isfinite(value):
            return text
        return value

    def _sequence(self, start: Any, depth: int) -> YamlValue:
        items = [self._value(event, depth + 1) for event in self._events_inside()]
        return YamlValue(self.file, _line_of(start), [item.plain for item in items], children=dict(enumerate(items)))

    def _mapping(self, start: Any, depth: int) -> YamlValue:
        own: dict[str, YamlValue] = {}
        merged: dict[str, YamlValue] = {}
        for event in self._events_inside():
            if isinstance(event, events.CollectionStartEvent):
                raise self._error(event, wording.KEY_NOT_TEXT())
            key = self._value(event, depth + 1).text()
            if key in own:
                raise self._error(event, wording.DUPLICATE_KEY(key=key[:MAX_QUOTED_KEY], line=str(own[key].line)))
            value = replace(self._value(next(self.events), depth + 1), key=key, line=_line_of(event))
            if key == MERGE_KEY and not event.style:
                merged = _keys_to_merge(value) | merged
            else:
                own[key] = value
        children = merged | own
        plain = {key: value.plain for key, value in children.items()}
        return YamlValue(self.file, _line_of(start), plain, children=children)

    def _events_inside(self) -> Iterator[Any]:
        """Yield the first event of each value in the current list or mapping."""
        for event in self.events:
            if isinstance(event, events.CollectionEndEvent):
                return
            yield event

    def _error(self, event: Any, problem: Phrase) -> FileError:
        return FileError(self.file, _line_of(event), problem)


def _keys_to_merge(value: YamlValue) -> dict[str, YamlValue]:
    """Return the keys of a mapping, or of a list of mappings in which the earlier ones win."""
    if not isinstance(value.plain, list):
        return value.mapping()
    return {key: child for source in reversed(value.sequence()) for key, child in source.mapping().items()}


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1
