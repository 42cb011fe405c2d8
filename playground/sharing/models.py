import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone
from msgspec import Struct

from playground.runs.models import Archive
from playground.storage.fields import StructField

SWITCHES = {"prompt": "System prompt", "reasoning": "Reasoning", "images": "Images"}


class Included(Struct, frozen=True):
    """The switches of a share."""

    prompt: bool = True
    reasoning: bool = True
    images: bool = True

    @property
    def left_out(self) -> list[str]:
        return [label.lower() for name, label in SWITCHES.items() if not getattr(self, name)]


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Share(models.Model):
    """A redacted snapshot at an unguessable address. Revoking deletes the row."""

    class Audience(models.TextChoices):
        ANYONE = "anyone", "Anyone with the link"
        MEMBERS = "members", "Members only"

    token = models.CharField(max_length=32, unique=True, default=new_token)
    archive = models.ForeignKey(Archive, models.CASCADE)
    # Which subject it is of, and that subject's own id for the thing.
    kind = models.CharField(max_length=20)
    key = models.CharField(max_length=40)
    included: "StructField[Included]" = StructField(Included, default=Included)
    audience = models.CharField(max_length=7, choices=Audience, default=Audience.ANYONE)
    expires = models.DateTimeField(null=True)
    created = models.DateTimeField(default=timezone.now)

    taken = models.DateTimeField(default=timezone.now)
    title = models.TextField()
    # The digests of the only images that a reader may fetch.
    pictures = models.JSONField(default=list)
    # The subject's snapshot, as compressed JSON.
    data = models.BinaryField()

    def get_absolute_url(self) -> str:
        return reverse("share", args=[self.token])

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= timezone.now()
