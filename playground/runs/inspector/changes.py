"""What changed in a run's request since the request before it, field by field and word by word."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal

import msgspec
from msgspec import Struct

from playground.rendering.alignment import Aligner
from playground.rendering.differences import Span, compare_words, with_context
from playground.runs.archive.request_store import requests_of
from playground.runs.models import Run
from playground.wire.json_text.pasted import pretty
from playground.wire.requests.request import Request
from playground.wire.transcript import Json

MOST_SPANS = 600
LONGEST_PATH = 200
ABSENT = object()


class Change(Struct, frozen=True):
    kind: Literal["address", "added", "removed", "changed", "reordered"]
    # This is a path into the body, such as `messages[0].content`. A removed item has the place that it had.
    path: str
    spans: list[Span]


class Changes(Struct, frozen=True):
    shown: list[Change]
    has_more: bool


def previous_run(run: Run) -> Run | None:
    earlier = Run.objects.filter(archive=run.archive_id, entry__created__lt=run.entry.created)
    return earlier.defer("reply").order_by("entry__created").last()


def between_runs(previous: Run, run: Run) -> Changes:
    requests = requests_of([previous, run])
    return between_requests(requests[previous.pk], requests[run.pk])


def between_requests(before: Request, after: Request) -> Changes:
    return _first_page(RequestComparer().requests(before, after))


def between_objects(before: Json, after: Json) -> Changes:
    return _first_page(RequestComparer().objects("", before, after))


def _first_page(changes: Iterator[Change]) -> Changes:
    """Return as many of the changes as fit on a page, each with the words around it."""
    shown: list[Change] = []
    room = MOST_SPANS
    for change in changes:
        if not room:
            return Changes(shown, has_more=True)
        spans = list(with_context(change.spans))
        shown.append(Change(change.kind, change.path[:LONGEST_PATH], spans[:room]))
        if len(spans) > room:
            return Changes(shown, has_more=True)
        room -= len(spans)
    return Changes(shown, has_more=False)


class RequestComparer:
    def __init__(self) -> None:
        self.aligner = Aligner()

    def requests(self, before: Request, after: Request) -> Iterator[Change]:
        if before.url != after.url:
            yield Change("address", "", compare_words(before.url, after.url, self.aligner))
        yield from self.objects("", before.body, after.body)

    def _values(self, path: str, before: Any, after: Any) -> Iterator[Change]:
        if before is ABSENT:
            yield Change("added", path, [Span("added", pretty(after))])
        elif after is ABSENT:
            yield Change("removed", path, [Span("removed", pretty(before))])
        elif isinstance(before, dict) and isinstance(after, dict):
            yield from self.objects(path, before, after)
        elif isinstance(before, list) and isinstance(after, list):
            yield from self._lists(path, before, after)
        elif isinstance(before, str) and isinstance(after, str):
            if before != after:
                yield Change("changed", path, compare_words(before, after, self.aligner))
        elif pretty(before) != pretty(after):
            yield Change("changed", path, self._other_value(before, after))

    def _other_value(self, before: Any, after: Any) -> list[Span]:
        """A text that has moved into a list of parts may also have been edited. A number is replaced whole."""
        if isinstance(before, list | dict) or isinstance(after, list | dict):
            return compare_words(pretty(before), pretty(after), self.aligner)
        return [Span("removed", pretty(before)), Span("added", pretty(after))]

    def objects(self, path: str, before: Json, after: Json) -> Iterator[Change]:
        for key in before | after:
            inner_path = f"{path}.{key}" if path else key
            yield from self._values(inner_path, before.get(key, ABSENT), after.get(key, ABSENT))
        # The order of a schema's fields is part of the prompt.
        old_order = ", ".join(key for key in before if key in after)
        new_order = ", ".join(key for key in after if key in before)
        if old_order != new_order:
            yield Change("reordered", path, compare_words(old_order, new_order, self.aligner))

    def _lists(self, path: str, before: list[Any], after: list[Any]) -> Iterator[Change]:
        old_items = [msgspec.json.encode(item) for item in before]
        new_items = [msgspec.json.encode(item) for item in after]
        for old, new in self.aligner.gaps(old_items, new_items):
            for offset, (old_item, new_item) in enumerate(zip_longest(before[old], after[new], fillvalue=ABSENT)):
                start = old.start if new_item is ABSENT else new.start
                yield from self._values(f"{path}[{start + offset}]", old_item, new_item)
