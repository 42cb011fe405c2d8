"""Deleting hides an archive at once, and removes it when that can no longer be undone. The ledger stays."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from msgspec import Struct

from playground.accounts.models import User
from playground.conversations.models import Conversation
from playground.runs.execution.pipeline import stop_runs
from playground.runs.models import Archive, Run
from playground.runs.runtime import Runtime
from playground.storage.prepared import prepared

from . import purging

UNDO_FOR = timedelta(minutes=2)


class Deletion(Struct, frozen=True):
    """The conversations that were deleted together. The id and the title are each those of one of them."""

    conversation_id: str
    title: str
    count: int
    time_to_undo: timedelta


def delete_archive(runtime: Runtime, archive_id: int) -> None:
    """Hide a conversation, a comparison or an experiment, and stop its live runs."""
    _delete_archives(runtime, Archive.objects.filter(pk=archive_id))


def delete_conversations(runtime: Runtime, conversations: QuerySet[Conversation]) -> None:
    """Hide those that are not deleted yet. They get the same time of deletion, so one Undo restores them all."""
    _delete_archives(runtime, Archive.objects.filter(pk__in=conversations.values("archive")))


def _delete_archives(runtime: Runtime, archives: QuerySet[Archive]) -> None:
    archives.filter(deleted=None).update(deleted=timezone.now())
    # A conversation's comparisons are hidden with it, so nobody could stop their replies later.
    hidden = Archive.objects.filter(Q(pk__in=archives) | Q(comparison__conversation__archive__in=archives))
    stop_runs(runtime, Run.objects.filter(archive__in=hidden))


def undoable(user: User) -> QuerySet[Conversation]:
    """Return the deleted conversations that can still be restored, with the latest deletion first."""
    return _deleted_since(user.pk, timezone.now() - UNDO_FOR)


def _deleted_since(user_id: int, since: datetime) -> QuerySet[Conversation]:
    recent = Archive.objects.filter(deleted__gte=since)
    return Conversation.objects.filter(owner=user_id, archive__in=recent).order_by("-archive__deleted")


def recent_deletions(user: User, open_id: str) -> list[Deletion]:
    """A deletion that includes the open conversation has its id, which tells the page to leave it."""
    now = timezone.now()
    rows = _deletions_since(user.pk, now - UNDO_FOR, open_id)
    return [Deletion(id, title, count, deleted + UNDO_FOR - now) for deleted, id, title, count in rows]


@prepared
def _deletions_since(user_id: int, since: datetime, open_id: str) -> QuerySet[Conversation, Any]:
    named_id = Coalesce(Min("pk", filter=Q(pk=open_id)), Min("pk"))
    times = _deleted_since(user_id, since).values_list("archive__deleted")
    return times.annotate(named=named_id, one=Min("title"), count=Count("pk"))


def restore_conversation(user: User, conversation_id: str) -> Conversation | None:
    """Restore the conversation and those deleted with it. Return None if it has been removed for good."""
    conversation = Conversation.objects.filter(owner=user, pk=conversation_id).select_related("archive").first()
    if conversation is None:
        return None
    deleted = conversation.archive.deleted
    if deleted is None:
        return conversation
    together = Archive.objects.filter(owner=user, deleted=deleted).exclude(deleted=purging.PAST_UNDO)
    if not together.update(deleted=None):
        return None
    return conversation


def remove_past_undo() -> None:
    purging.purge(Archive.objects.filter(deleted__lt=timezone.now() - UNDO_FOR, staging=None))
