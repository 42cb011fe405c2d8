"""Makes, updates and compares links. A link only ever gets the bytes of a preview."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from msgspec import Struct

from playground.accounts.models import User
from playground.language.phrases import UserError
from playground.language.refusals import NotFound
from playground.redaction.removals import Edits

from . import wording
from .models import Caption, Included, Preview, Share, new_token
from .snapshots.capture import content_of, take_snapshot
from .subjects import Subject

# Whoever has a link can make the server read its snapshot, which takes up to eight times this much memory.
MAX_LINK_BYTES = 64 * 2**20
# A member may have the dialog open in several tabs. Older previews are deleted, and are taken again if needed.
PREVIEWS_KEPT = 10
PUBLISHED_FIELDS = ("included", "edits", "caption", "title", "note", "image_digests", "data")
# A comparison is hidden with its conversation, because it holds that history.
SOURCE_IS_HERE = Q(archive__deleted=None, archive__comparison__conversation__archive__deleted=None)


class NotPublished(UserError):
    """A link was neither made nor changed."""


class Access(Struct, frozen=True):
    """Who can open a link, until when, and whether the Team page lists it."""

    audience: str
    expires: datetime | None
    is_listed: bool = False


@dataclass(frozen=True)
class UnappliedChanges:
    """How a preview and its terms differ from what a link publishes now."""

    audience: bool
    expiry: bool
    listing: bool
    caption: bool
    included: bool
    removals: bool
    content: bool
    other_branch: bool

    def __bool__(self) -> bool:
        return any(vars(self).values())


def shares_of(user: User) -> QuerySet[Share]:
    """Return the shares that this user may change, newest first."""
    return Share.objects.filter(SOURCE_IS_HERE, archive__owner=user).defer("data").order_by("-created")


def previews_of(user: User) -> QuerySet[Preview]:
    return Preview.objects.filter(SOURCE_IS_HERE, archive__owner=user)


def live_shares() -> QuerySet[Share]:
    """Return the shares that can be read. Of a removed member's, only those on the Team page stay."""
    is_kept = Q(archive__owner__is_active=True) | Q(listed__isnull=False)
    shares = Share.objects.filter(SOURCE_IS_HERE, is_kept)
    # The database gives the time, because a prepared query starts here.
    return shares.exclude(expires__lte=Now()).select_related("archive__owner").defer("data")


def team_shares() -> QuerySet[Share]:
    """Return the shares that every member may find, without their snapshots. The one that was listed last is first.

    `title` and `note` are redacted, `archive.owner` is the sharer, and `taken` is the time of the last update.
    """
    shares = live_shares().filter(listed__isnull=False)
    return shares.defer("caption", "edits", "image_digests").order_by("-listed")


def save_preview(
    user: User, subject: Subject[Any], key: str, head: str, included: Included, edits: Edits, caption: Caption
) -> Preview:
    """Take and save a snapshot that can be published. Raise `TooLarge` if a link cannot hold it."""
    preview = take_snapshot(user, subject, key, head, included, edits, caption, MAX_LINK_BYTES)
    with transaction.atomic():
        preview.save()
        newest_first = Preview.objects.filter(archive__owner=user).order_by("-pk").values_list("pk", flat=True)
        Preview.objects.filter(pk__in=list(newest_first[PREVIEWS_KEPT:])).delete()
    return preview


@transaction.atomic
def create_link(preview: Preview, access: Access) -> Share:
    """Publish the preview at a new address. The link takes the preview's token, by which `link_made_from` finds it."""
    token = preview.token
    _replace_token(preview)
    fields = _published_fields(preview, access, listed=None)
    return Share.objects.create(token=token, archive=preview.archive, kind=preview.kind, key=preview.key, **fields)


def link_made_from(preview_token: str, links: QuerySet[Share]) -> Share:
    """Return the link that an earlier post made. Raise `NotPublished` if the preview was deleted unpublished."""
    for link in links:
        if link.token == preview_token:
            return link
    raise NotPublished(wording.PREVIEW_OUTDATED())


def check_can_update(link: Share | None) -> Share:
    """Return the link. Raise `NotPublished` if it has been revoked or has expired."""
    if link is None:
        raise NotPublished(wording.LINK_REVOKED())
    if link.expired:
        raise NotPublished(wording.LINK_EXPIRED())
    return link


@transaction.atomic
def update_link(pk: int, version: str, preview: Preview, access: Access) -> None:
    """Publish the preview at the link's address. Raise `NotPublished` unless the link is live and at this version."""
    link = check_can_update(Share.objects.select_for_update().defer("data").filter(pk=pk).first())
    if link.version != version:
        raise NotPublished(wording.LINK_CHANGED())
    _replace_token(preview)
    Share.objects.filter(pk=pk).update(filtered=True, **_published_fields(preview, access, link.listed))


def revoke_link(user: User, pk: int) -> None:
    """End one of the user's links for good, and delete its comments. Raise `NotFound` if they have no such link.

    The workspace's owner may also end one that a removed member has left on the Team page.
    """
    share = shares_of(user).filter(pk=pk).first()
    if share is None and user.is_owner:
        share = team_shares().filter(pk=pk, archive__owner__is_active=False).first()
    if share is None:
        raise NotFound
    share.delete()


def unapplied_changes(subject: Subject[Any], link: Share, preview: Preview, access: Access) -> UnappliedChanges:
    included_differs = link.included != preview.included
    edits_differ = link.edits != preview.edits
    caption_differs = link.caption != preview.caption
    is_renamed = link.title != preview.title and not caption_differs
    content_differs = is_renamed or bytes(link.data) != bytes(preview.data)
    is_other_branch = False
    if content_differs:
        published = content_of(link, subject.content_type)
        is_other_branch = not subject.continues(link.key, subject.head_of(published), preview.head)
    return UnappliedChanges(
        audience=link.audience != access.audience,
        expiry=link.expires != access.expires,
        listing=bool(link.listed) != access.is_listed,
        caption=caption_differs,
        included=included_differs,
        removals=edits_differ,
        content=content_differs and not (included_differs or edits_differ),
        other_branch=is_other_branch,
    )


def _replace_token(preview: Preview) -> None:
    """Give the preview a new token, so that the post that named the old one cannot act twice."""
    token = new_token()
    if not Preview.objects.filter(pk=preview.pk, token=preview.token).update(token=token):
        raise NotPublished(wording.PREVIEW_OUTDATED())
    preview.token = token


def _published_fields(preview: Preview, access: Access, listed: datetime | None) -> dict[str, Any]:
    """A link that is already on the Team page keeps `listed`, the moment when it was put there."""
    fields = {name: getattr(preview, name) for name in PUBLISHED_FIELDS}
    fields["listed"] = None
    if access.is_listed:
        fields["listed"] = listed or timezone.now()
    # The time is also the link's version, so it changes even when only the terms do.
    return fields | {"audience": access.audience, "expires": access.expires, "taken": timezone.now()}
