"""Conversations as an export file. Whatever is written here can be imported again, so the same limits apply."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length
from msgspec.structs import replace

from playground.conversations.models import Conversation, Node, Preset
from playground.runs.models import Picture, Piece, Run, Shelf
from playground.wire.reply import Reply
from playground.wire.request import Request

from .document import (
    FORMAT,
    MAX_BYTES,
    MAX_RECORDS,
    VERSION,
    ConversationRecord,
    Document,
    History,
    MessageRecord,
    PresetRecord,
    Range,
    RequestRecord,
    RunRecord,
    Unusable,
)
from .hidden import Hidden
from .redaction import configured_keys

TOO_MUCH = (
    f"One file holds up to {MAX_BYTES >> 20} MB and {MAX_RECORDS:,} messages, and this is more. "
    "Export conversations one at a time, or use the command glm-playground backup."
)


def export(conversations: QuerySet[Conversation], presets: QuerySet[Preset]) -> bytes:
    """In a constant number of queries. Raises `Unusable`."""
    archives = conversations.values("archive")
    images = Picture.objects.filter(pk__in=Picture.objects.filter(archive__in=archives).values("pk"))
    nodes = Node.objects.filter(conversation__in=conversations).order_by("pk")
    if (images.aggregate(size=Sum(Length("data")))["size"] or 0) > MAX_BYTES or nodes.count() > MAX_RECORDS:
        raise Unusable(TOO_MUCH)
    # Each of these refers only to rows that were written before it, and is read before them.
    found = list(conversations.order_by("updated"))
    trees, pieces = defaultdict[str, list[Node]](list), defaultdict[int, list[Any]](list)
    for node in nodes.select_related("run__entry"):
        trees[node.conversation_id].append(node)
    for archive, data in Piece.objects.filter(archive__in=archives).order_by("number").values_list("archive", "data"):
        pieces[archive].append(msgspec.Raw(bytes(data)))
    keys = configured_keys()
    document = Document(
        format=FORMAT,
        version=VERSION,
        conversations=[_keyless(_conversation(c, trees[c.pk], pieces[c.archive_id]), keys) for c in found],
        presets=[
            PresetRecord(name=keys.remove(p.name)[:60], settings=keys.remove(p.settings))
            for p in presets.order_by("name")
        ],
        images=images_of(images),
    )
    if len(data := msgspec.json.encode(document)) > MAX_BYTES or document.records > MAX_RECORDS:
        raise Unusable(TOO_MUCH)
    return data


def images_of(pictures: QuerySet[Picture]) -> dict[str, bytes]:
    return {digest: bytes(data) for digest, data in pictures.order_by("digest").values_list("digest", "data")}


class Requests:
    """Writes one conversation's requests, in the order of the file."""

    def __init__(self) -> None:
        self.before: list[Range] = []

    def record(self, envelope: Request, shelf: Shelf) -> RequestRecord:
        fields: dict[str, Any] = msgspec.structs.asdict(envelope) | {"body": dict(self._places(shelf))}
        return RequestRecord(**fields)

    def _places(self, shelf: Shelf) -> Iterator[tuple[str, int | History]]:
        for key, place in shelf.items():
            if isinstance(place, int):
                yield key, place
            else:
                yield key, History.after(self.before, place)
                self.before = place


def _keyless(record: ConversationRecord, keys: Hidden) -> ConversationRecord:
    title = keys.remove_from_title(record.title)[:120]
    if keys.is_in(record):
        record = keys.remove(replace(record, pieces=list(map(msgspec.json.decode, record.pieces))))
    return replace(record, title=title)


def _conversation(conversation: Conversation, nodes: list[Node], pieces: list[Any]) -> ConversationRecord:
    """A reply that is still being written is left out, and its parent takes its place."""
    places: dict[int | None, int | None] = {None: None}
    messages: list[MessageRecord] = []
    requests = Requests()
    for node in nodes:
        places[node.pk] = parent = places[node.parent_id]
        if not node.run or node.run.reply:
            places[node.pk] = len(messages)
            run = _run(node.run, node.run.reply, requests) if node.run and node.run.reply else None
            messages.append(MessageRecord(parent=parent, role=node.role, parts=node.parts, run=run))  # type: ignore[arg-type]
    return ConversationRecord(
        title=conversation.title,
        updated=conversation.updated,
        pinned=conversation.pinned,
        settings=conversation.settings,
        head=places.get(conversation.head_id),
        messages=messages,
        pieces=pieces,
    )


def _run(run: Run, reply: Reply, requests: Requests) -> RunRecord:
    entry = run.entry
    return RunRecord(
        created=entry.created,
        provider_name=entry.provider_name,
        priced_model=entry.model,
        effort=entry.effort,
        settings={key: place for key, place in run.settings_shelf.items() if isinstance(place, int)},
        request=requests.record(run.envelope, run.body_shelf),
        reply=reply,
        rates=entry.rates,
        searches=entry.searches,
        free=entry.free,
        continues_stored=run.continues_stored,
        response=run.head,
    )
