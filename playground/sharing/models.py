import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct

from playground.redaction.removals import Edits, Removal
from playground.runs.models import Archive
from playground.storage.fields import StructField


class Included(Struct, frozen=True):
    """The switches of a share."""

    prompt: bool = True
    reasoning: bool = True
    images: bool = True
    # It adds each request's ids, times, status and safe headers, for a provider's support.
    support: bool = False

    @property
    def left_out(self) -> list[str]:
        """Return the names of what is switched off, for a list in a sentence."""
        names = []
        if not self.prompt:
            names.append(_("system prompt"))
        if not self.reasoning:
            names.append(_("reasoning"))
        if not self.images:
            names.append(_("images"))
        return names


class Caption(Struct, frozen=True):
    """The title and the note as the sharer typed them. Readers get a snapshot's redacted `title` and `note`."""

    # If it is empty, the snapshot has the title of the thing itself.
    title: str = ""
    note: str = ""


def new_token() -> str:
    return secrets.token_urlsafe(24)


def no_edits() -> Edits:
    return Edits()


class Snapshot(models.Model):
    """A redacted copy of a conversation or an experiment at one moment."""

    token = models.CharField(max_length=32, unique=True, default=new_token)
    archive = models.ForeignKey(Archive, models.CASCADE)
    # These are the subject's kind, and its own id for the thing.
    kind = models.CharField(max_length=20)
    key = models.CharField(max_length=40)

    included: "StructField[Included]" = StructField(Included, default=Included)
    edits: "StructField[Edits]" = StructField(Edits, default=no_edits)
    caption: "StructField[Caption]" = StructField(Caption, default=Caption)

    taken = models.DateTimeField(default=timezone.now)
    title = models.TextField()
    note = models.TextField(default="")
    # The digests of the only images that a reader may fetch.
    image_digests = models.JSONField(db_column="pictures", default=list)
    # The subject's content, as compressed JSON.
    data = models.BinaryField()

    class Meta:
        abstract = True


class Preview(Snapshot):
    """A snapshot that only its owner can open. Publishing copies it, so readers get exactly what was previewed."""

    # It names the part of the thing that was captured, as the last message names a branch.
    head = models.CharField(db_column="place", max_length=20, default="")
    removals: "StructField[list[Removal]]" = StructField(list[Removal], default=list)

    def get_absolute_url(self) -> str:
        return reverse("share-preview", args=[self.pk])


class Share(Snapshot):
    """A snapshot at an unguessable address. Revoking deletes the row."""

    class Audience(models.TextChoices):
        ANYONE = "anyone", gettext_lazy("Anyone with the link")
        MEMBERS = "members", gettext_lazy("Members only")

    audience = models.CharField(max_length=7, choices=Audience, default=Audience.ANYONE)
    expires = models.DateTimeField(null=True)
    created = models.DateTimeField(default=timezone.now)
    # Since this moment it has been on the Team page.
    listed = models.DateTimeField(null=True, db_index=True)
    # A link from 0.1.0 has not been through the text filter. That is done before it is next read.
    filtered = models.BooleanField(default=True)

    class Meta:
        # In a row, the two times follow the snapshot. Without this index, SQLite reads every snapshot to reach them.
        indexes = (
            models.Index(
                fields=["listed", "expires", "archive"], condition=models.Q(listed__isnull=False), name="team_shares"
            ),
        )

    def get_absolute_url(self) -> str:
        return reverse("share", args=[self.token])

    @property
    def version(self) -> str:
        return self.taken.isoformat()

    @property
    def is_public(self) -> bool:
        """Tell whether it can be read without signing in. What a removed member leaves is for members only."""
        return self.audience == self.Audience.ANYONE and self.archive.owner.is_active

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= timezone.now()


class Comment(models.Model):
    """What a member wrote about a share. It is no part of the snapshot, so no file or fork has it."""

    share = models.ForeignKey(Share, models.CASCADE, related_name="comments")
    # A reply names the first comment of its thread.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # It names the message or the answer that a thread is about. It is empty for the whole share.
    anchor = models.CharField(max_length=24, default="")
    # It is empty once the comment has been deleted, if its replies are still there.
    text = models.TextField()
    created = models.DateTimeField(default=timezone.now)
    resolved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # The sharer has not seen it yet.
    is_unread = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["share"], condition=models.Q(is_unread=True), name="unread_comments")]
