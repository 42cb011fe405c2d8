"""What holds for every request."""

import sys
from collections.abc import Callable
from typing import Any

from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from . import outages

Handler = Callable[[HttpRequest], HttpResponse]


def guard(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        request.get_host()
        response = get_response(request)
        if reason := request.META.get("playground.outage"):
            response = outages.unavailable(reason)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware


@receiver(got_request_exception)
def note_outage(request: HttpRequest | None, **_: Any) -> None:
    """Unlike `process_exception`, this also hears of a failure while the session is read."""
    if request:
        request.META["playground.outage"] = outages.reason_for(sys.exception())
