"""One-time sign-in links."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from django.utils import timezone

from .models import Link, User

LIFETIME = timedelta(days=7)


def opening_path() -> str:
    """Where the start-up message points: until the owner has a password, a link that signs them in."""
    defaults = {"username": "owner", "password": make_password(None)}
    owner, _ = User.objects.get_or_create(is_owner=True, defaults=defaults)
    return "/" if owner.has_usable_password() else issue(owner)


def recovery_path(username: str | None) -> str:
    """A link for that member, or for the owner."""
    members = User.objects.filter(is_active=True)
    if user := members.filter(
        **{"username": User.normalize_username(username)} if username else {"is_owner": True}
    ).first():
        return issue(user)
    names = ", ".join(members.values_list("username", flat=True)) or "none yet: start the server once"
    raise ImproperlyConfigured(f"There is no such member. The members are: {names}.")


def issue(user: User) -> str:
    token = secrets.token_urlsafe(32)
    Link.objects.create(digest=_digest(token), user=user, expires=timezone.now() + LIFETIME)
    return reverse("enter", args=[token])


def holder(token: str) -> User | None:
    """Whose link it is, if it still works. Looking does not use it up."""
    return User.objects.filter(link=_digest(token), link__expires__gt=timezone.now(), is_active=True).first()


def redeem(token: str) -> User | None:
    """Using one link ends all of that user's links."""
    user = holder(token)
    if user is None or not Link.objects.filter(pk=_digest(token)).delete()[0]:
        return None
    user.link_set.all().delete()
    return user


def remove_expired() -> None:
    Link.objects.filter(expires__lte=timezone.now()).delete()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
