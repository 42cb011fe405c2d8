"""Splits JSON into records: JSON Lines, a list of objects, or an object that wraps such a list."""

import io
import re
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from playground.language.phrases import Phrase, UserError
from playground.prompts.variables import column_key

from . import wording
from .columns import special_column
from .errors import RowsError
from .limits import MAX_COLUMNS, MAX_ROWS
from .records import Record

JSON_START = re.compile(r'\s*+((#|//).*+\s*+)*+(\[\s*+)?\{\s*+"')
BLANK_OR_COMMENT = re.compile(r"\s*+(#|//|$)")
LEADING_COMMENTS = re.compile(r"(?:\s*+(?:#|//).*+)++")
# Programs such as jq write indented objects one after the other.
NEXT_OBJECT = re.compile(r"(?<=\n\})(?=\s++\{\n)")
LIST_OF_OBJECTS = re.compile(rb'\[\s*+\{\s*+"')
ERROR_POSITION = re.compile(r"\(byte (\d+)\)")
MAX_WRAPPERS = 3
MAX_NAMED_LISTS = 8

Members = dict[str, msgspec.Raw]
# An object's text, with the number of the line on which it starts.
Item = tuple[int, str | msgspec.Raw]


class JsonRecords(Struct, frozen=True):
    # The first is a header, which holds the keys of all the objects.
    records: list[Record]
    read_as: Phrase


def read_json_records(text: str, variables: list[str]) -> JsonRecords:
    """Values stay as they are written, so that 1.10 keeps its zero. Raise `UserError`."""
    # Blank lines take the place of comments at the top, so that the other lines keep their numbers.
    comments = LEADING_COMMENTS.match(text)
    if comments:
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    data = text.encode(errors="replace")
    if text.lstrip().startswith("["):
        return JsonRecords(_records(_list_items(data, data)), wording.JSON_LIST())
    try:
        whole = msgspec.json.decode(data, type=Members)
    except (msgspec.DecodeError, RecursionError) as error:
        if not text.lstrip().startswith("{\n"):
            return JsonRecords(_records(_line_items(text)), wording.JSON_LINES())
        if not NEXT_OBJECT.search(text):
            raise _syntax_error(data, error) from None
        return JsonRecords(_records(_indented_items(text)), wording.JSON_LINES())

    name, wrapped = _wrapped_list(whole, variables)
    if wrapped is None:
        return JsonRecords(_records([(1, text)]), wording.JSON_LINES())
    return JsonRecords(_records(_list_items(data, wrapped)), wording.WRAPPED_LIST(name=name[:60]))


def _wrapped_list(whole: Members, variables: list[str]) -> tuple[str, bytes | None]:
    """Return the name and the text of the list that holds the rows. There is none if the object is itself a row."""
    lists = dict(_lists_in(whole, MAX_WRAPPERS))
    fitting = [name for name, items in lists.items() if _names_a_variable(items, variables)]
    is_a_row = any(column_key(name) in variables or special_column(name) for name in whole)
    if not lists or (is_a_row and not fitting):
        return "", None
    names = fitting or list(lists)
    if len(names) > 1:
        raise UserError(wording.SEVERAL_LISTS(names=[f"“{name[:40]}”" for name in names[:MAX_NAMED_LISTS]]))
    return names[0], lists[names[0]]


def _lists_in(members: Members, depth: int) -> Iterator[tuple[str, bytes]]:
    """Yield each list of objects, other than a list of messages, with its path."""
    for name, raw in members.items():
        value = bytes(raw)
        if LIST_OF_OBJECTS.match(value):
            if not {"role", "from"}.intersection(_first_keys(value)):
                yield name, value
        elif value.startswith(b"{") and depth > 1:
            for inner_name, items in _lists_in(msgspec.json.decode(value, type=Members), depth - 1):
                yield f"{name}.{inner_name}", items


def _first_keys(items: bytes) -> list[str]:
    first = msgspec.json.decode(items, type=list[msgspec.Raw])[0]
    return list(msgspec.json.decode(first, type=Members))


def _names_a_variable(items: bytes, variables: list[str]) -> bool:
    return any(column_key(name) in variables for name in _first_keys(items))


def _line_items(text: str) -> Iterator[Item]:
    for number, line in enumerate(io.StringIO(text), 1):
        if not BLANK_OR_COMMENT.match(line):
            yield number, line


def _indented_items(text: str) -> Iterator[Item]:
    line = 1
    for item in NEXT_OBJECT.split(text):
        yield line + item.count("\n", 0, item.index("{")), item
        line += item.count("\n")


def _list_items(data: bytes, items: bytes) -> Iterator[Item]:
    """Yield the items of a list that stands somewhere in `data`."""
    try:
        values = msgspec.json.decode(items, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise _syntax_error(data, error) from None
    position = data.index(items)
    line = data.count(b"\n", 0, position) + 1
    for value in values:
        written = bytes(value)
        start = data.index(written, position)
        line += data.count(b"\n", position, start)
        yield line, value
        line += written.count(b"\n")
        position = start + len(written)


def _syntax_error(data: bytes, error: Exception) -> RowsError:
    position = ERROR_POSITION.search(str(error))
    end = len(data.rstrip())
    if position:
        end = int(position[1])
    line = data.count(b"\n", 0, end) + 1
    return RowsError(wording.BAD_JSON(line=str(line), detail=str(error)), line)


def _records(items: Iterable[Item]) -> list[Record]:
    # A column has the first spelling of its name. Each spelling's key is worked out once.
    names: dict[str, str] = {}
    keys: dict[str, str] = {}
    objects = []
    for line, item in items:
        values = {}
        for name, value in _values_of(line, item).items():
            if name not in keys:
                keys[name] = column_key(name)
                names.setdefault(keys[name], name)
            if keys[name] in values:
                raise RowsError(wording.DUPLICATE_COLUMN(name=keys[name]), line)
            values[keys[name]] = value
        objects.append((line, values))
        if len(names) > MAX_COLUMNS:
            raise UserError(wording.TOO_MANY_COLUMNS(limit=MAX_COLUMNS))
        if len(objects) > MAX_ROWS:
            raise UserError(wording.TOO_MANY_ROWS(limit=MAX_ROWS))
    records = [(0, list(names.values()))]
    return records + [(line, [values.get(key, "") for key in names]) for line, values in objects]


def _values_of(line: int, item: str | msgspec.Raw) -> dict[str, str]:
    try:
        members = msgspec.json.decode(item, type=Members)
        return {name: _as_written(value) for name, value in members.items()}
    except (msgspec.DecodeError, RecursionError) as error:
        raise RowsError(wording.NOT_AN_OBJECT(line=str(line), detail=str(error)), line) from None


def _as_written(value: msgspec.Raw) -> str:
    text = bytes(value).decode()
    if text.startswith('"'):
        return msgspec.json.decode(text, type=str)
    if text == "null":
        return ""
    if text.startswith(("[", "{")):
        # A file's indentation is no part of a value.
        return msgspec.json.format(text, indent=0)
    return text
