"""Two kinds of blob that name other blobs. Only a client's requests have them.

A client rewrites a message when its cache marker moves, and may send one image in several messages. So such a value
is stored *in parts*, with each long text as a blob of its own. Its history is then many short ranges of numbers, so
the early ranges are stored once as a *group*, which later requests name by the empty range at its number.
A system prompt that changes from call to call is stored in parts too, each a few sentences long.
"""

import re
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from django.db.models import QuerySet

from playground.runs.models import Blob
from playground.storage import large_work
from playground.storage.prepared import prepared

from . import blobs

# No JSON starts with this.
IN_PARTS = b"\0"
RANGES_A_GROUP = 16
# A shorter text takes less room in place than in a row of its own.
LONG_TEXT_BYTES = 256
JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
# In JSON, this ends a line or a sentence.
SENTENCE_END = re.compile(rb"\\n|\. |\xe3\x80\x82")
# A passage ends at about one in this many sentences, once it is long enough.
SENTENCES_A_PASSAGE = 8
# No query names more blobs than this.
MANY_BLOBS = 500

_decode_parts = msgspec.msgpack.Decoder(list[bytes | int]).decode
_decode_ranges = msgspec.msgpack.Decoder(list[blobs.Range]).decode


def long_texts(data: bytes) -> list[re.Match[bytes]]:
    """Return the long strings inside a JSON array or object."""
    if len(data) < LONG_TEXT_BYTES or data.startswith(b'"'):
        return []
    return [text for text in JSON_STRING.finditer(data) if text.end() - text.start() >= LONG_TEXT_BYTES]


def in_parts(data: bytes, texts: list[re.Match[bytes]], numbers: Iterable[int]) -> bytes:
    """Return the blob for a value whose long texts are the blobs with these numbers."""
    parts: list[bytes | int] = []
    position = 0
    for text, number in zip(texts, numbers, strict=True):
        parts += [data[position : text.start()], number]
        position = text.end()
    return IN_PARTS + msgspec.msgpack.encode([*parts, data[position:]])


def passages(data: bytes) -> list[bytes]:
    """Cut JSON at places that depend only on the sentence before each, so that an edit changes few of the parts."""
    parts = []
    passage_start = 0
    sentence_start = 0
    for found in SENTENCE_END.finditer(data):
        end = found.end()
        is_long_enough = end - passage_start >= LONG_TEXT_BYTES
        if is_long_enough and zlib.crc32(data[sentence_start:end]) % SENTENCES_A_PASSAGE == 0:
            parts.append(data[passage_start:end])
            passage_start = end
        sentence_start = end
    return [*parts, data[passage_start:]]


def of_passages(numbers: list[int]) -> bytes:
    """Return the blob for a value that is these blobs, one after the other."""
    return IN_PARTS + msgspec.msgpack.encode(numbers)


def grouped(ranges: list[blobs.Range], number_all: Callable[[list[bytes]], list[int]]) -> list[blobs.Range]:
    """Return a few ranges that stand for all of these. `number_all` stores the groups."""
    # The last ranges still change from one request to the next.
    starts = range(0, len(ranges) - 2 * RANGES_A_GROUP + 1, RANGES_A_GROUP)
    if not starts:
        return ranges
    groups = [msgspec.msgpack.encode(ranges[start : start + RANGES_A_GROUP]) for start in starts]
    group_ranges = [(number, number) for number in number_all(groups)]
    return grouped(group_ranges, number_all) + ranges[starts[-1] + RANGES_A_GROUP :]


class BlobReader:
    """Reads the histories and values of one archive."""

    def __init__(self, archive_id: int) -> None:
        self.archive_id = archive_id
        # These are the numbers that each group stands for. The requests of a session share most groups.
        self.groups: dict[int, list[int]] = {}

    def numbers_in(self, ref: int | list[blobs.Range]) -> list[int]:
        """Return the number of a field's value, or of each item of a history."""
        if isinstance(ref, int):
            return [ref]
        unread = {start for start, end in ref if start == end} - self.groups.keys()
        for number, data in self._stored(unread).items():
            self.groups[number] = self.numbers_in(_decode_ranges(data))
        numbers: list[int] = []
        for start, end in ref:
            if start == end:
                numbers += self.groups[start]
            else:
                numbers += range(start, end)
        return numbers

    def json(self, numbers: Iterable[int]) -> dict[int, bytes]:
        """Return each value as JSON, by its number."""
        stored = self._stored(set(numbers))
        split = {number: _decode_parts(data[1:]) for number, data in stored.items() if data.startswith(IN_PARTS)}
        texts = self._stored({part for parts in split.values() for part in parts if isinstance(part, int)})
        large_work.take_turn_if_large(sum(map(len, [*stored.values(), *texts.values()])))
        for number, parts in split.items():
            stored[number] = b"".join(texts[part] if isinstance(part, int) else part for part in parts)
        return stored

    def values(self, numbers: Iterable[int]) -> dict[int, Any]:
        return {number: msgspec.json.decode(data) for number, data in self.json(numbers).items()}

    def _stored(self, numbers: set[int]) -> dict[int, bytes]:
        stored: dict[int, bytes] = {}
        wanted = sorted(numbers)
        for start in range(0, len(wanted), MANY_BLOBS):
            rows = _blobs(self.archive_id, wanted[start : start + MANY_BLOBS])
            stored |= {number: bytes(data) for number, data in rows}
        return stored


@prepared
def _blobs(archive_id: int, numbers: list[int]) -> QuerySet[Blob, tuple[int, bytes | memoryview]]:
    return Blob.objects.filter(archive=archive_id, number__in=numbers).values_list("number", "data")
