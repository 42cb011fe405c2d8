"""The inspector: one tab a request."""

from typing import Any

import msgspec
from django.db.models import Max
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from playground.accounts.access import MemberRequest
from playground.catalog.typed import read_integer
from playground.wire.request import Request

from . import inspector, pictures, raw
from .models import Run
from .pieces import requests_of
from .records import runs_of, show

TABS = {"request": "Sent", "response": "Received", "events": "Events", "changes": "Changes", "code": "Snippets"}


@require_GET
def inspect(request: MemberRequest, id: str, tab: str = "request") -> HttpResponse:
    run = get_object_or_404(runs_of(request.user), pk=id)
    context: dict[str, Any] = {"run": run, "shown": show([run])[id], "tabs": TABS, "tab": tab}
    match tab:
        case "request":
            context["sent"] = requests_of([run])[id]
        case "code":
            context["sent"] = _exact(run)
        case "response":
            context["phases"] = inspector.timeline(run.reply.timing) if run.reply else []
        case "events":
            context |= _events(run, request.GET.get("from", ""), request.GET.get("q", "")[:200])
        case "changes":
            context |= _changes(run)
        case _:
            raise Http404
    return render(request, "runs/inspector.html", context)


@require_GET
def download(request: MemberRequest, id: str, name: str) -> HttpResponse:
    run = get_object_or_404(runs_of(request.user), pk=id)
    match name:
        case "request.json":
            content = msgspec.json.encode(_exact(run).body)
        case "response.txt":
            content = b"".join(block for _, _, block in raw.blocks_of(id))
        case "events.jsonl":
            rows = [{"ms": event.at, "raw": event.data.decode(errors="replace")} for event in inspector.events(id)]
            content = msgspec.json.Encoder().encode_lines(rows)
        case _:
            raise Http404
    return attachment(content, f"{id}-{name}")


def attachment(content: bytes | str, name: str, content_type: str = "application/octet-stream") -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=content_type, headers=headers)


def _exact(run: Run) -> Request:
    return pictures.embedded(requests_of([run])[run.pk], run.entry.user_id)


def _events(run: Run, start: str, search: str) -> dict[str, Any]:
    try:
        first, error = min(max(read_integer(start or "0"), 0), 2**31 - 1), ""
    except ValueError as problem:
        first, error = 0, str(problem)
    page, following = inspector.page_of_events(run.pk, 0 if first == 1 else first, search)
    total = run.checkpoint_set.aggregate(total=Max("events"))["total"] or 0
    earlier = max(first - inspector.EVENTS_A_PAGE, 1) if first > 1 and not search else None
    return {"events": page, "next": following, "earlier": earlier, "total": total, "search": search, "error": error}


def _changes(run: Run) -> dict[str, Any]:
    earlier = Run.objects.filter(archive=run.archive_id, entry__created__lt=run.entry.created).defer("reply")
    if not (previous := earlier.order_by("entry__created").last()):
        return {}
    return {"previous": previous, "lines": inspector.difference(*requests_of([previous, run]).values())}
