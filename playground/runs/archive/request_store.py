"""Stores settings and request bodies as content-addressed blobs, so that a history is not stored again each turn."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec
from django.db.models import QuerySet
from msgspec.structs import replace

from playground.runs.models import Archive, Blob, BlobRefs, Run
from playground.storage import bulk
from playground.storage.prepared import lock_row, prepared
from playground.wire.formats import CODECS
from playground.wire.requests.request import Request
from playground.wire.requests.settings import Settings
from playground.wire.transcript import Json

from . import blobs
from .blob_kinds import MANY_BLOBS, BlobReader


class RequestStore:
    """Adds requests to one archive. Use it in a transaction, and call `save` before that ends."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        # The lock keeps two writers from giving out the same number.
        lock_row(archive)
        count = max((number + 1 for [number] in _last_number(archive.pk)), default=0)
        self.numbering: blobs.BlobNumbering[bytes] = blobs.BlobNumbering(count)

    def fields(self, settings: Settings, request: Request) -> dict[str, Any]:
        """Return the values of the fields in which a `Run` holds these settings and this request."""
        history_key = CODECS[request.format].history_key
        encoded_settings = self.encoded_settings(settings)
        encoded_fields = {key: blobs.encode(value) for key, value in request.body.items() if key != history_key}
        encoded_history = list(blobs.encode_distinct(request.history))
        self.look_up([*encoded_settings.values(), *encoded_fields.values(), *encoded_history])

        number = self.numbering.number
        settings_refs = {key: number(*encoded) for key, encoded in encoded_settings.items()}
        refs: BlobRefs = {key: number(*encoded) for key, encoded in encoded_fields.items()}
        refs[history_key] = blobs.to_ranges(number(*encoded) for encoded in encoded_history)
        return {
            "settings_refs": settings_refs,
            "envelope": replace(request, body={}),
            "body_refs": {key: refs[key] for key in request.body},
        }

    def save(self) -> None:
        numbers = self.numbering.by_digest
        rows = [(self.archive.pk, numbers[digest], digest, data) for digest, data in self.numbering.added.items()]
        bulk.insert_values(Blob, ["archive_id", "number", "digest", "data"], rows)
        self.numbering.added.clear()

    def encoded_settings(self, settings: Settings) -> dict[str, blobs.Encoded]:
        values = msgspec.to_builtins(replace(settings, remembered={}, mocks={}))
        return {key: blobs.encode(value) for key, value in values.items()}

    def look_up(self, encoded: list[blobs.Encoded]) -> None:
        """Read the numbers of these blobs only, because an experiment's archive holds thousands of others."""
        numbers = self.numbering.by_digest
        has_every_number = len(numbers) >= self.numbering.count
        if has_every_number:
            return
        missing = list({digest for digest, _ in encoded} - numbers.keys())
        for start in range(0, len(missing), MANY_BLOBS):
            numbers.update(_numbers_of(self.archive.pk, missing[start : start + MANY_BLOBS]))


def blobs_in_order(archive: Archive, values: Iterable[Any]) -> Iterator[Blob]:
    """Yield unsaved blobs for an empty archive. Each value's number is its index."""
    for number, (digest, data) in enumerate(blobs.encode_distinct(values)):
        yield Blob(archive_id=archive.pk, number=number, digest=digest, data=data)


def settings_of(runs: Iterable[Run]) -> dict[str, Settings]:
    """Return the settings of runs of one archive, by run id, with one query."""
    runs = list(runs)
    if not runs:
        return {}
    documents = _load(runs[0].archive_id, [run.settings_refs for run in runs])
    return {run.pk: msgspec.convert(document, Settings) for run, document in zip(runs, documents, strict=True)}


def requests_of(runs: Iterable[Run]) -> dict[str, Request]:
    """Return the requests of runs of one archive, by run id, with one query.

    They are exactly as they were sent, except that uploaded images are named and not embedded.
    """
    runs = list(runs)
    if not runs:
        return {}
    bodies = _load(runs[0].archive_id, [run.body_refs for run in runs])
    return {run.pk: replace(run.envelope, body=body) for run, body in zip(runs, bodies, strict=True)}


@prepared
def _last_number(archive_id: int) -> QuerySet[Blob, tuple[int]]:
    return Blob.objects.filter(archive=archive_id).order_by("-number").values_list("number")[:1]


@prepared
def _numbers_of(archive_id: int, digests: list[str]) -> QuerySet[Blob, tuple[str, int]]:
    return Blob.objects.filter(archive=archive_id, digest__in=digests).values_list("digest", "number")


def _load(archive_id: int, documents: list[BlobRefs]) -> list[Json]:
    reader = BlobReader(archive_id)
    numbered = [{key: reader.numbers_in(ref) for key, ref in refs.items()} for refs in documents]
    values = reader.values(chain.from_iterable(numbers for each in numbered for numbers in each.values()))
    return [_resolve(refs, numbers, values) for refs, numbers in zip(documents, numbered, strict=True)]


def _resolve(refs: BlobRefs, numbers: dict[str, list[int]], values: dict[int, Any]) -> Json:
    document = {}
    for key, ref in refs.items():
        if isinstance(ref, int):
            document[key] = values[ref]
        else:
            document[key] = list(map(values.__getitem__, numbers[key]))
    return document
