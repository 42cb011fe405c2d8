"""The list of conversations."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from playground.accounts.access import MemberRequest
from playground.accounts.models import User

from .tree import conversations_of

PAGE = 40


def listing(user: User, current: str) -> dict[str, Any]:
    rows = conversations_of(user).order_by("-updated").only("title", "updated")
    return {"rows": rows[:PAGE], "current": current}


@require_GET
def sidebar(request: MemberRequest) -> HttpResponse:
    return render(request, "conversations/list.html", listing(request.user, request.GET.get("conversation", "")))
