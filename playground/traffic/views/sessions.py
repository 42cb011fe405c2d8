"""One session: its diagnosis, its costs, its calls and its transcript."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRedirect

from playground.accounts.access import MemberRequest
from playground.costs.ledger import totals
from playground.costs.views.forecast import redirect_to_measured
from playground.traffic.diagnosis import report
from playground.traffic.models import CALLS_A_PAGE, Session, sessions_of
from playground.traffic.pages.call_table import table_rows
from playground.traffic.pages.calls import call_rows, chart_of, entries_of, token_sums
from playground.traffic.pages.passages import CALLS_A_PART, call_views
from playground.traffic.pages.transcript import transcript

from .forms import VolumeForm


@never_cache
@require_GET
def page(request: MemberRequest, id: str) -> HttpResponse:
    """An open page asks again with what it has seen, and is redrawn if there is news."""
    seen = request.headers.get("X-Seen")
    if seen and not sessions_of(request.user).filter(pk=id).exists():
        return HttpResponseClientRedirect(reverse("traffic"))
    session = own_session(request, id)
    if seen is None:
        return render(request, "traffic/session.html", _context(request, session))
    if seen == _stamp(session):
        return HttpResponse(status=204)
    return render(request, "traffic/session_regions.html", _context(request, session))


@require_GET
def forecast(request: MemberRequest, id: str) -> HttpResponse:
    entries = entries_of(own_session(request, id)).order_by("run__call__position")
    return redirect_to_measured(request, list(entries[:CALLS_A_PAGE]))


def own_session(request: MemberRequest, id: str) -> Session:
    return get_object_or_404(sessions_of(request.user).select_related("token"), pk=id)


def _stamp(session: Session) -> str:
    """A call changes the page when it starts, when it ends, and when it has been analysed."""
    recent = session.calls.filter(position__gt=session.call_count - CALLS_A_PAGE)
    calls = recent.aggregate(live=Count("pk", filter=Q(status="streaming")), analysed=Count("analysis"))
    return f"{session.call_count}-{calls['live']}-{calls['analysed']}"


def _context(request: MemberRequest, session: Session) -> dict[str, Any]:
    # This comes first, so that what happens while the page is made is news at the next request.
    stamp = _stamp(session)
    volume_form = VolumeForm(request.GET)
    diagnosis = report.diagnose(session, volume_form.calls)
    session.refresh_from_db(fields=["stored_bytes"])
    page = _page_of(session, CALLS_A_PAGE, request.GET.get("page"))
    part = _page_of(session, CALLS_A_PART, request.GET.get("part"))
    findings = diagnosis.cache_findings
    if page.start_index() < diagnosis.first_position:
        findings = report.cache_findings(session, page.start_index(), page.end_index())
    rows = call_rows(session, _positions(page))
    return {
        "session": session,
        "stamp": stamp,
        "diagnosis": diagnosis,
        "typed_calls": volume_form["monthly_calls"],
        "total": totals.of_entries(entries_of(session)),
        "tokens": token_sums(session),
        "chart": chart_of(rows),
        "page": page,
        "table_rows": table_rows(rows, findings),
        "part": part,
        "call_views": list(call_views(transcript(session, _positions(part)))),
    }


def _page_of(session: Session, size: int, number: str | None) -> Page[int]:
    return Paginator(range(session.call_count), size).get_page(number)


def _positions(page: Page[int]) -> range:
    return range(page.start_index(), page.end_index() + 1)
