"""Stores a checked export file: all of it or nothing, under new ids. Its runs are never spend."""

import hashlib
from decimal import Decimal
from itertools import count
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from playground.accounts.models import User
from playground.conversations import bulk, copying, search, tree
from playground.conversations.models import Conversation, Preset
from playground.costs.models import Entry
from playground.runs import pictures
from playground.runs.models import Archive, Run, Shelf
from playground.runs.pieces import Shelver
from playground.wire.request import Request

from .checking import within
from .document import ConversationRecord, Document, History, PresetRecord, Range, RunRecord, Unusable

# The ledger adds money as 64-bit numbers, which made-up costs could overflow.
MAX_IMPORTED = Decimal(100_000)


def store(user: User, document: Document) -> list[Conversation]:
    """Raises `Unusable`."""
    messages = (record.message for conversation in document.conversations for record in conversation.messages)
    images = [_fitted(digest, document.images[digest]) for digest in pictures.digests_in(messages)]
    with transaction.atomic():
        for image in images:
            pictures.store(user, image)
        _store_presets(user, document.presets)
        writer = Writer(user)
        return [writer.conversation(record) for record in document.conversations]


class Writer:
    def __init__(self, user: User) -> None:
        self.user, self.now = user, timezone.now()
        earlier = Entry.objects.filter(user=user, kind=Entry.Kind.IMPORTED).aggregate(sum=Sum("amount"))
        self.imported = earlier["sum"] or Decimal()

    def conversation(self, record: ConversationRecord) -> Conversation:
        conversation = tree.create(self.user, record.settings, [])
        archive = conversation.archive
        Shelver(archive).restock(record.pieces)
        runs = {place: self._run(archive, run, history, record.pieces) for place, run, history in record.runs()}
        bulk.insert([run.entry for run in runs.values()])
        bulk.insert(list(runs.values()))
        turns = [
            tree.Turn(place, each.parent, each.message, runs[place].pk if each.run else None, None)
            for place, each in enumerate(record.messages)
        ]
        added = tree.graft(conversation, turns)
        conversation.head_id = added[-1 if record.head is None else record.head].id if added else None
        conversation.title, conversation.pinned = record.title, record.pinned
        conversation.updated = min(record.updated, self.now)
        conversation.save()
        search.retitle(conversation)
        return conversation

    def _run(self, archive: Archive, run: RunRecord, history: list[Range], pieces: list[Any]) -> Run:
        sent = run.request
        return Run(
            entry=self._entry(run, pieces[run.settings["provider"]]),
            archive_id=archive.pk,
            settings_shelf=Shelf(run.settings),
            envelope=Request(sent.format, sent.url, {}, sent.key_header, sent.key_variable, sent.fallback_url),
            body_shelf={key: history if isinstance(at, History) else at for key, at in sent.body.items()},
            continues_stored=run.continues_stored,
            head=run.response,
            reply=run.reply,
        )

    def _entry(self, run: RunRecord, provider: str) -> Entry:
        entry = Entry(
            user_id=self.user.pk,
            created=min(run.created, self.now),
            provider=provider,
            provider_name=run.provider_name,
            model=run.priced_model,
            format=run.request.format,
            effort=run.effort,
            status=run.reply.ending.status,
            rates=run.rates,
            searches=run.searches,
            free=run.free,
        )
        if usage := run.reply.usage:
            entry.input, entry.output, entry.cached, entry.reasoning, _ = msgspec.structs.astuple(usage)
        entry.amount = entry.cost.amount
        copying.enter_as_copy(entry)
        self.imported += entry.amount or 0
        if self.imported > MAX_IMPORTED:
            raise Unusable(f"With this file, your imported runs would claim to have cost over ${MAX_IMPORTED:,}.")
        return entry


def _fitted(digest: str, data: bytes) -> pictures.Fitted:
    with within(f"image {digest[:8]}"):
        if hashlib.sha256(data).hexdigest() != digest:
            raise ValueError("its bytes do not match its name")
        if (fitted := pictures.fit(data)).note:
            raise ValueError("it is not an upright JPEG or PNG of a size that providers take")
        return fitted


def _store_presets(user: User, records: list[PresetRecord]) -> None:
    """A preset never replaces another of its name."""
    held = dict(Preset.objects.filter(owner=user).values_list("name", "settings"))
    new, numbers = [], count(2)
    for record in records:
        name = record.name
        while held.get(name, record.settings) != record.settings:
            name = f"{record.name[:50]} ({next(numbers)})"
        if name not in held:
            held[name] = record.settings
            new.append(Preset(owner=user, name=name, settings=record.settings))
    Preset.objects.bulk_create(new)
