"""Keys are encrypted at rest, under a key that lives outside the database."""

import base64
import hashlib
import hmac

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from .addresses import origin_of
from .models import SavedKey


def clean(text: str) -> str:
    """The bare key, whatever white space, quotes or "Bearer" were pasted with it."""
    key = text.strip().strip("\u200b\ufeff\"'").removeprefix("Bearer ").strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise ValueError("A key has no spaces, line breaks or accents inside it. Copy it again.")
    return key


def save(provider: str, url: str, key: str) -> None:
    sealed = _fernet().encrypt(key.encode()).decode()
    SavedKey.objects.update_or_create(provider=provider, defaults={"origin": origin_of(url), "sealed": sealed})


def unseal(saved: SavedKey) -> str:
    """Empty if the encryption key has changed since it was saved."""
    try:
        return _fernet().decrypt(saved.sealed).decode()
    except InvalidToken:
        return ""


def fingerprint(url: str, key: str) -> str:
    """Tells accounts apart without keeping their keys. It does not depend on this installation's secrets."""
    return hmac.new(key.encode(), origin_of(url).encode(), "sha256").hexdigest()[:12]


def _fernet() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(settings.ENCRYPTION_KEY.encode()).digest()))
