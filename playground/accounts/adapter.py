"""How django-allauth behaves here: no sign-up, no chatter, and a throttle that one visitor cannot trip for everyone."""

import hashlib
from ipaddress import ip_address
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "The username or the password is wrong.",
        "too_many_login_attempts": "Too many wrong attempts. Try again in five minutes, or use a sign-in link.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(self, *args: Any, **options: Any) -> None:
        """The next page is proof enough of having signed in or out."""

    def get_client_ip(self, request: HttpRequest) -> str:
        """Whom the limits by address count against. The limit by username holds whatever this says."""
        if not settings.PUBLIC_URL:
            return str(request.META["REMOTE_ADDR"])
        return _forwarded_for(request) or _by_username(request)


def _forwarded_for(request: HttpRequest) -> str | None:
    """The server speaks no TLS, so an https address proves a proxy. Only the last entry is the proxy's own word."""
    if not settings.PUBLIC_URL.startswith("https://"):
        return None
    try:
        return str(ip_address(request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()))
    except ValueError:
        return None


def _by_username(request: HttpRequest) -> str:
    """The peer may be a proxy, whose address everyone shares."""
    return hashlib.sha256(request.POST.get("login", "").encode()).hexdigest()
