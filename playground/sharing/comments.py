"""Members' comments on a share. A thread is one comment and its replies."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from playground.accounts.models import User
from playground.language.refusals import NotFound, Refused
from playground.storage.fields import plain_text
from playground.storage.prepared import prepared

from . import wording
from .models import Comment, Share
from .publishing import SOURCE_IS_HERE

LONGEST_COMMENT = 4000
MAX_COMMENTS = 500


class CommentCounts(NamedTuple):
    total: int = 0
    unread: int = 0


@transaction.atomic
def start_thread(user: User, share: Share, text: str, anchor: str, anchors: Collection[str]) -> Comment:
    """Comment on one of the share's `anchors`, or with an empty one on all of it. Raise `Refused`."""
    _lock(share)
    if anchor and anchor not in anchors:
        raise Refused(wording.ANCHOR_GONE())
    return _add(user, share, text, anchor=anchor)


@transaction.atomic
def reply(user: User, share: Share, thread_id: int, text: str) -> Comment:
    """Add to a thread, which reopens it. Raise `Refused`."""
    _lock(share)
    if not share.comments.filter(pk=thread_id, parent=None).update(resolved_by=None):
        raise Refused(wording.THREAD_GONE())
    return _add(user, share, text, parent_id=thread_id)


def resolve(user: User, share: Share, thread_id: int) -> None:
    share.comments.filter(pk=thread_id, parent=None, resolved_by=None).update(resolved_by=user)


def reopen(share: Share, thread_id: int) -> None:
    share.comments.filter(pk=thread_id).update(resolved_by=None)


@transaction.atomic
def delete(user: User, share: Share, pk: int) -> None:
    """Delete one of the user's own comments, and keep the replies to it. Raise `NotFound` if they have no such one."""
    _lock(share)
    comment = share.comments.filter(pk=pk, author=user).first()
    if comment is None:
        raise NotFound
    if comment.replies.exists():
        share.comments.filter(pk=pk).update(text="", is_unread=False)
        return
    comment.delete()
    if comment.parent_id:
        share.comments.filter(pk=comment.parent_id, text="", replies=None).delete()


def mark_read(user: User, share: Share, last_seen_id: int) -> None:
    """Note that the sharer has seen the comments up to this one. Raise `NotFound` for anyone else."""
    if share.archive.owner_id != user.pk:
        raise NotFound
    share.comments.filter(is_unread=True, pk__lte=last_seen_id).update(is_unread=False)


def unread_count(user: User) -> int:
    """Return how many comments the user has not seen, on those of their links that still open."""
    return sum(count for _share_id, count in _unread_by_share(user.pk, timezone.now()))


@prepared
def _unread_by_share(user_id: int, now: datetime) -> QuerySet[Share, Any]:
    is_unexpired = Q(expires=None) | Q(expires__gt=now)
    shares = Share.objects.filter(SOURCE_IS_HERE, is_unexpired, archive__owner=user_id, comments__is_unread=True)
    return shares.order_by().values_list("pk").annotate(unread=Count("comments"))


def counts_by_share(shares: Iterable[Share]) -> dict[int, CommentCounts]:
    """Return the counts by the share's id, in one query. A share without comments is left out."""
    comments = Comment.objects.filter(share__in=[share.pk for share in shares]).exclude(text="")
    rows = comments.values_list("share").annotate(total=Count("pk"), unread=Count("pk", filter=Q(is_unread=True)))
    return {id: CommentCounts(total, unread) for id, total, unread in rows}


def _lock(share: Share) -> None:
    """Make changes to one share's comments take turns. Raise `NotFound` if it has just been revoked."""
    if not Share.objects.select_for_update().filter(pk=share.pk).values_list("pk"):
        raise NotFound


def _add(user: User, share: Share, text: str, anchor: str = "", parent_id: int | None = None) -> Comment:
    text = plain_text(text.replace("\r\n", "\n")).rstrip().lstrip("\n")
    if not text:
        raise Refused(wording.COMMENT_EMPTY())
    if len(text) > LONGEST_COMMENT:
        raise Refused(wording.COMMENT_TOO_LONG(limit=LONGEST_COMMENT, length=len(text)))
    if share.comments.count() >= MAX_COMMENTS:
        raise Refused(wording.TOO_MANY_COMMENTS(limit=MAX_COMMENTS))
    is_unread = user.pk != share.archive.owner_id
    return share.comments.create(author=user, text=text, anchor=anchor, parent_id=parent_id, is_unread=is_unread)
