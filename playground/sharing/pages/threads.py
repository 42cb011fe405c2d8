"""A share's comments as a member sees them."""

from dataclasses import dataclass, field
from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from msgspec import Struct

from playground.accounts.models import User
from playground.rendering.markdown import render
from playground.sharing.comments import MAX_COMMENTS
from playground.sharing.models import Comment, Share
from playground.sharing.subjects import Anchor


class CommentView(Struct, frozen=True):
    comment: Comment
    is_new: bool
    is_own: bool

    @property
    def html(self) -> SafeString:
        return _rendered(self.comment.text, get_language())


@dataclass(frozen=True)
class ThreadView:
    first: Comment
    # It is None for a thread about the whole share, and for one whose message an update took out.
    anchor: Anchor | None
    comments: list[CommentView] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(bool(view.comment.text) for view in self.comments)

    @property
    def has_new(self) -> bool:
        return any(view.is_new for view in self.comments)


def thread_views(user: User, share: Share, anchors: dict[str, Anchor]) -> list[ThreadView]:
    """Return the threads, oldest first, with one query."""
    is_sharer = user.pk == share.archive.owner_id
    threads = {}
    for comment in share.comments.select_related("author", "resolved_by").order_by("pk"):
        if comment.parent_id is None:
            threads[comment.pk] = ThreadView(comment, anchors.get(comment.anchor))
        view = CommentView(comment, is_new=is_sharer and comment.is_unread, is_own=comment.author_id == user.pk)
        threads[comment.parent_id or comment.pk].comments.append(view)
    return list(threads.values())


@lru_cache(maxsize=MAX_COMMENTS)
def _rendered(text: str, language: str | None) -> SafeString:
    """`language` is only there to be part of the cache's key, because a code block has a Copy button."""
    return mark_safe(render(text))
